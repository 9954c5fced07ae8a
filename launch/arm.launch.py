"""Perception, learner and motor on a real camera and controller. The arm is still until `enable` is called.

It imports nothing of qual_agent, because `ros2 launch` runs under the system's Python and the nodes may not.
"""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", description="The file that `qual-agent setup` wrote."),
            DeclareLaunchArgument(
                "agent", default_value="", description="Resumed from and saved to. By default CONFIG.agent.json."
            ),
            DeclareLaunchArgument(
                "mode", default_value="learn", choices=["learn", "act"], description="The learner's."
            ),
            DeclareLaunchArgument(
                "accept_setup",
                default_value="false",
                choices=["true", "false"],
                description="Go on with an agent that was saved under another set-up.",
            ),
            DeclareLaunchArgument("namespace", default_value="qual_agent", description="Of every node and topic."),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    given = context.launch_configurations
    config = Path(given["config"]).expanduser().absolute()
    agent = Path(given["agent"] or config.with_suffix(".agent.json")).expanduser().absolute()
    enable = Path("/", given["namespace"], "enable")

    def node(executable, **parameters):
        values = {"config": str(config), **parameters}
        return Node(
            package="qual_agent",
            executable=executable,
            exec_name=executable,
            namespace=given["namespace"],
            parameters=[{key: ParameterValue(value, value_type=type(value)) for key, value in values.items()}],
            output="screen",
            # SIGTERM to `ros2 launch` would otherwise leave the nodes driving the arm.
            prefix="setpriv --pdeathsig INT",
            on_exit=lambda _, context: None if context.is_shutdown else Shutdown(reason=f"{executable} ended"),
        )

    return [
        node("perception"),
        node("learner", agent=str(agent), mode=given["mode"], accept_setup=given["accept_setup"] == "true"),
        node("motor"),
        LogInfo(msg=f'To let the arm move: ros2 service call {enable} std_srvs/srv/SetBool "{{data: true}}"'),
    ]
