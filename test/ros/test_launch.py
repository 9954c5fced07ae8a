"""The colcon build, the bridge's config and gazebo.launch.py."""

import importlib
import json
import os
import shutil
import signal
import subprocess

import pytest
import yaml

from qual_agent import Agent
from qual_agent.share import share_path
from qual_agent.worlds.description import WORLD_NAME, write_gazebo_world

pytestmark = pytest.mark.needs("rclpy", "colcon_core")


@pytest.mark.needs("mujoco")
@pytest.mark.parametrize("options", [(), ("--symlink-install",)])
def test_a_colcon_build_runs_outside_the_checkout(ros, build_workspace, tmp_path, options):
    from sensor_msgs.msg import JointState

    workspace = build_workspace(*options)
    world = ros.run(workspace.program("qual-agent"), "world", tmp_path / "world", **workspace.environment)
    learn = ros.run(workspace.program("qual-agent"), "learn", "--steps=20", "--trials=1", **workspace.environment)
    ros.run(workspace.program("learner"), "--ros-args", "-r", f"__ns:={ros.namespace}", **workspace.environment)
    assert world.wait() == 0, world.output
    assert learn.wait() == 0, learn.output
    assert Agent.load(tmp_path / "runs" / "learn-1" / "agent.json").steps == 20
    assert (tmp_path / "world" / "world.sdf").exists()
    assert (workspace.folder / "install/qual_agent/share/qual_agent/launch/gazebo.launch.py").exists()
    commands, observations = ros.listen(JointState, "command"), ros.publisher(JointState, "observation")
    ros.wait_for(lambda: commands, repeat=lambda: observations.publish(JointState(name=["h_x"], position=[0.0])))
    assert commands[0].name == ["u_x", "u_y"]


@pytest.mark.needs("gz")
def test_each_bridged_topic_has_gazebo_at_one_end_and_a_node_at_the_other(ros, tmp_path):
    def gz(*arguments):
        return subprocess.run(["gz", *arguments], capture_output=True, text=True).stdout

    ros.run("gz", "sim", "-r", "-s", "--headless-rendering", write_gazebo_world(tmp_path / "world"))
    ros.start("perception")
    ros.start("motor", output="joints", use_sim_time=True)
    ros.start("experimenter")
    for entry in yaml.safe_load(share_path("config", "bridge.yaml").read_text()):
        to_ros = {"GZ_TO_ROS": True, "ROS_TO_GZ": False}[entry["direction"]]

        def gazebo_end(entry=entry, to_ros=to_ros):
            publishers, _, subscribers = gz("topic", "--info", "--topic", entry["gz_topic_name"]).partition(
                "ubscribers"
            )
            return entry["gz_type_name"] in (publishers if to_ros else subscribers).split()

        def node_end(entry=entry, to_ros=to_ros):
            look_up = ros.node.get_subscriptions_info_by_topic if to_ros else ros.node.get_publishers_info_by_topic
            ends = look_up(ros.node.resolve_topic_name(entry["ros_topic_name"]))
            return {end.topic_type for end in ends} == {entry["ros_type_name"]}

        ros.wait_for(gazebo_end, f"Gazebo's end of {entry}")
        ros.wait_for(node_end, f"a node's end of {entry}")
    service = f"/world/{WORLD_NAME}/set_pose"
    assert service in share_path("launch", "gazebo.launch.py").read_text()
    ros.wait_for(lambda: "gz.msgs.Pose" in gz("service", "--info", "--service", service), service)


@pytest.fixture
def launch(ros, build_workspace, tmp_path):
    for module in ("ros2launch", "ros_gz_interfaces"):
        pytest.importorskip(module)
    if (
        not shutil.which("gz")
        or "ros_gz_bridge" not in importlib.import_module("ament_index_python").get_packages_with_prefixes()
    ):
        pytest.skip("Gazebo or ros_gz_bridge is not installed")
    command = ["ros2", "launch", "qual_agent", "gazebo.launch.py", "gui:=false", f"out:={tmp_path / 'mon été'}"]
    return lambda *more: ros.run(*command, f"namespace:={ros.namespace}", *more, **build_workspace().environment)


def test_the_launch_file_learns_runs_trials_and_ends(launch, tmp_path, processes_of_the_test):
    run = launch("steps:=100", "trials:=1")
    assert run.wait(400) == 0
    result = json.loads((tmp_path / "mon été" / "result.json").read_text())
    assert (result["world"], result["trials"]) == ("gazebo", 1)
    assert result["steps"] == Agent.load(tmp_path / "mon été" / "agent.json").steps >= 100
    assert (tmp_path / "mon été" / "report.html").exists()
    assert not processes_of_the_test()
    assert launch().wait() == 1


@pytest.mark.parametrize("victim", ["ros2 launch", "world.sdf"])
def test_when_the_launch_or_gazebo_is_ended_all_ends_and_the_agent_is_saved(
    ros, launch, tmp_path, processes_of_the_test, victim
):
    from sensor_msgs.msg import JointState

    launch()
    commands = ros.listen(JointState, "command")
    ros.wait_for(lambda: any(any(command.effort) for command in commands))
    os.kill(max(pid for pid, command in processes_of_the_test() if victim in command), signal.SIGTERM)
    ros.wait_for(lambda: not processes_of_the_test(), "every process to end")
    assert Agent.load(tmp_path / "mon été" / "agent.json").steps > 0
