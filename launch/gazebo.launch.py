"""The tray in `gz sim`, in real time, joined to the nodes by ros_gz_bridge.

It imports nothing of qual_agent, because `ros2 launch` runs under the system's Python and the nodes may not.
"""

import os
import secrets
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ament_index_python import get_package_prefix, get_package_share_path
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

HAS_DISPLAY = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
SET_POSE = "/world/tray/set_pose"
WORLD_FOLDER = TemporaryDirectory(prefix="qual_agent_")


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "gui", default_value=str(HAS_DISPLAY).lower(), choices=["true", "false"], description="Show Gazebo."
            ),
            DeclareLaunchArgument("seed", default_value="0", description="Of the agent, and of the block's places."),
            DeclareLaunchArgument("out", default_value="", description="The run folder. Default: a new one in runs/."),
            DeclareLaunchArgument("steps", default_value="", description="Learn this long, run the trials, and end."),
            DeclareLaunchArgument("trials", default_value="50", description="How many of each regime."),
            DeclareLaunchArgument("start_from", default_value="", description="A saved agent. It is only read."),
            DeclareLaunchArgument(
                "mode", default_value="learn", choices=["learn", "act"], description="The learner's."
            ),
            DeclareLaunchArgument("namespace", default_value="qual_agent", description="Of every node and topic."),
            DeclareLaunchArgument(
                "discovery",
                default_value="LOCALHOST",
                choices=["LOCALHOST", "SUBNET"],
                description="Who can find the nodes: this machine, or the local network.",
            ),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    given = context.launch_configurations
    seed, trials = int(given["seed"]), int(given["trials"])
    new_folder = f"runs/{given['namespace'].strip('/')}-{time.strftime('%Y%m%d-%H%M%S')}"
    out = Path(given["out"] or new_folder).expanduser().absolute()
    if (out / "result.json").exists():
        raise RuntimeError(f"{out} holds a finished run. Choose another folder with out:=DIR")
    if given["gui"] == "true" and not HAS_DISPLAY:
        raise RuntimeError("gui:=true needs a display, and there is none")
    program = Path(get_package_prefix("qual_agent"), "lib", "qual_agent", "qual-agent")
    world = subprocess.check_output([program, "world", WORLD_FOLDER.name], text=True).strip()

    # For these processes alone, so that a launch file can include this one, or include it twice.
    environment = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": given["discovery"],
        "GZ_IP": os.environ.get("GZ_IP", "127.0.0.1"),
        "GZ_PARTITION": os.environ.get("GZ_PARTITION", f"qual_agent_{secrets.token_hex(4)}"),
    }

    def gazebo(name, *arguments):
        """Not through gz_sim.launch.py, whose shell swallows SIGINT and leaves the server behind."""
        return ExecuteProcess(cmd=["gz", "sim", *arguments], name=name, additional_env=environment, **tethered(name))

    def node(executable, package="qual_agent", arguments=None, **parameters):
        # Unless it is typed, text such as a folder named 2027 is read as YAML.
        typed = {key: ParameterValue(value, value_type=type(value)) for key, value in parameters.items() if value != ""}
        return Node(
            package=package,
            executable=executable,
            exec_name=executable,
            namespace=given["namespace"],
            arguments=arguments,
            parameters=[typed] if typed else None,
            remappings=[(SET_POSE, "set_pose")],
            additional_env=environment,
            **tethered(executable),
        )

    return [
        gazebo("gazebo", "-r", "-s", *([] if HAS_DISPLAY else ["--headless-rendering"]), world),
        *([gazebo("gazebo_window", "-g")] if given["gui"] == "true" else []),
        node(
            "parameter_bridge",
            package="ros_gz_bridge",
            arguments=[f"{SET_POSE}@ros_gz_interfaces/srv/SetEntityPose"],
            config_file=str(get_package_share_path("qual_agent") / "config" / "bridge.yaml"),
        ),
        node("perception"),
        node(
            "learner",
            seed=seed,
            agent=str(out / "agent.json"),
            start_from=given["start_from"],
            mode=given["mode"],
            needs_motor=True,
        ),
        node("motor", enabled=True, output="joints"),
        node("markers"),
        node(
            "experimenter",
            simulator="bridge",
            seed=seed,
            out=str(out),
            trials=trials,
            steps=given["steps"] and int(given["steps"]),
        ),
    ]


def tethered(name):
    """Each process ends the launch, and ends with it. SIGTERM to `ros2 launch` would otherwise leave them running."""

    def end_the_launch(_, context):
        return None if context.is_shutdown else Shutdown(reason=f"{name} ended")

    return {"prefix": "setpriv --pdeathsig INT", "on_exit": end_the_launch, "output": "screen"}
