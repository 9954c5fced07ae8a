"""The ring of nodes around the simulator, each started by itself."""

import json
import math
import shutil
import signal
import subprocess
import sys

import pytest

from qual_agent import Agent

pytestmark = pytest.mark.needs("rclpy", "gz")


def hand_places(truth):
    places = [message.transform.translation for message in truth if message.child_frame_id == "hand"]
    return [(place.x, place.y) for place in places]


def test_ctrl_c_leaves_a_moving_arm_at_rest(ros):
    from geometry_msgs.msg import TransformStamped
    from std_msgs.msg import Float64MultiArray

    ros.start("simulator", lockstep=False)
    nodes = [ros.start("perception"), ros.start("learner"), ros.start("motor", enabled=True)]
    truth, forces = ros.listen(TransformStamped, "truth"), ros.listen(Float64MultiArray, "arm/commands")
    ros.wait_for(lambda: len(places := hand_places(truth[-4:])) == 2 and math.dist(*places) > 0.004, "the arm to move")
    for node in nodes:
        node.process.send_signal(signal.SIGINT)
    ros.wait_for(lambda: not any(node.running for node in nodes))
    assert [node.wait() for node in nodes] == [0, 0, 0]
    ros.catch_up("simulator")
    truth.clear()
    places = ros.wait_for(lambda: len(truth) >= 60 and hand_places(truth))
    assert math.dist(places[-10], places[-1]) < 1e-5
    assert not any(forces[-1].data)


def test_a_run_goes_on_to_its_end_though_every_node_is_killed_and_comes_back(ros, tmp_path):
    from std_msgs.msg import String

    from qual_agent.ros.progress import read_progress

    out = tmp_path / "run"
    parameters = {
        "experimenter": {"out": str(out), "trials": 0},
        "learner": {"agent": str(out / "agent.json"), "needs_motor": True, "save_interval": 1},
        "perception": {},
        "motor": {"enabled": True, "use_sim_time": True},
        "simulator": {"wait_for_experimenter": True, "patience": 0.5},
    }
    nodes = {name: ros.start(name, **given) for name, given in parameters.items()}
    progress = ros.listen(String, "progress")

    def learns():
        return len(progress) > 20 and read_progress(progress[-1]).steps == read_progress(progress[-21]).steps + 20

    ros.wait_for(learns, "learning")
    for name, given in parameters.items():
        nodes[name].end(signal.SIGKILL)
        ros.spin(0.2)
        progress.clear()
        nodes[name] = ros.start(name, **given)
        ros.wait_for(learns, f"learning with a new {name}")
    nodes["experimenter"].end()
    last_step = read_progress(progress[-1]).steps + 50
    assert ros.start("experimenter", steps=last_step, **parameters["experimenter"]).wait() == 0
    assert json.loads((out / "result.json").read_text())["steps"] == Agent.load(out / "agent.json").steps >= last_step
    assert (out / "report.html").exists()


def test_perception_and_the_learner_work_from_two_computers(ros, tmp_path):
    if not shutil.which("ip") or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        pytest.skip("network namespaces cannot be made here")
    # Each has its own network and shared memory, and one cable, which leads to the other.
    hold = "mount -t tmpfs none /dev/shm && ip link set lo up && echo up && exec sleep 600"
    computers = [ros.run("unshare", "--net", "--mount", "sh", "-c", hold) for _ in range(2)]
    ros.wait_for(lambda: all("up" in computer.output for computer in computers))
    camera, brain = (["nsenter", f"--target={each.process.pid}", "--net", "--mount", "--wd"] for each in computers)
    cable = ["type", "veth", "peer", "name", "cable", "netns", str(computers[1].process.pid)]
    subprocess.run([*camera, "ip", "link", "add", "name", "cable", *cable], check=True)
    for number, computer in enumerate((camera, brain), start=1):
        subprocess.run([*computer, "ip", "address", "add", f"192.0.2.{number}/24", "dev", "cable"], check=True)
        subprocess.run([*computer, "ip", "link", "set", "cable", "up"], check=True)
    # A link takes up to a second to run, and a node that starts sooner never looks at it again.
    states = [[*computer, "ip", "link", "show", "cable"] for computer in (camera, brain)]
    ros.wait_for(lambda: all(b"state UP" in subprocess.check_output(state) for state in states), "the cable")

    file = tmp_path / "agent.json"
    for computer, node, *parameters in (
        (camera, "simulator"),
        (camera, "perception"),
        (camera, "motor", "-p", "enabled:=true", "-p", "use_sim_time:=true"),
        (brain, "learner", "-p", f"agent:={file}", "-p", "save_interval:=1", "-p", "needs_motor:=true"),
    ):
        command = [sys.executable, "-m", f"qual_agent.ros.nodes.{node}", "--ros-args", *parameters]
        ros.run(*computer, *command, ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET")
    ros.wait_for(lambda: ros.spin(0.5) or (file.exists() and Agent.load(file).rules()), "a first rule", seconds=120)
