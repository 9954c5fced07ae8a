"""`qual-agent setup`, `qual-agent check` and arm.launch.py as programs, against a toy gantry that lives in the test."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import yaml

from benchmarks import toy_arm
from qual_agent import Agent
from qual_agent.config import load_config

pytestmark = pytest.mark.needs("rclpy")

PROGRAM = (sys.executable, "-m", "qual_agent.cli")
ATTEMPTS = 5  # A machine that stalls is rightly told that its frames are late, so then it is asked again.


class Gantry:
    """Takes positions. Its camera is best-effort and has a lens. One axis can be stuck."""

    def __init__(self, ros, stuck_axis=None):
        from rclpy.qos import qos_profile_sensor_data
        from sensor_msgs.msg import CameraInfo, Image, JointState
        from std_msgs.msg import Float64MultiArray

        self.positions, self.stuck_axis = np.array([*toy_arm.MIDDLE, 0.4]), stuck_axis
        self.told = []
        self.camera = ros.node.create_publisher(Image, "image", qos_profile_sensor_data)
        self.info = ros.node.create_publisher(CameraInfo, "camera_info", qos_profile_sensor_data)
        self.joints = ros.node.create_publisher(JointState, "/joint_states", 10)
        ros.node.create_subscription(Float64MultiArray, "arm/commands", self.told.append, 10)
        ros.node.create_timer(0.03, self.tick)

    def tick(self):
        from sensor_msgs.msg import CameraInfo, JointState
        from std_msgs.msg import Header

        from qual_agent.ros.images import image_message

        if self.told:
            self.positions = np.where(np.arange(3) == self.stuck_axis, self.positions, self.told[-1].data)
        self.joints.publish(JointState(name=toy_arm.GANTRY_JOINTS, position=self.positions.tolist()))
        self.camera.publish(image_message(toy_arm.picture(self.positions[:2]), Header()))
        self.info.publish(
            CameraInfo(k=[400.0, 0, 160, 0, 400, 120, 0, 0, 1], d=[-0.1, 0, 0, 0, 0], distortion_model="plumb_bob")
        )


def check(ros, config):
    for _ in range(ATTEMPTS):
        program = ros.run(*PROGRAM, "check", config, "--yes", "--namespace", ros.namespace)
        ros.wait_for(lambda program=program: not program.running, "check to end")
        if not any(late in program.output for late in ("lost or slow", "Too much delay", "holds still")):
            break
        time.sleep(1)
    return program


def test_a_config_from_a_live_topic_and_shown_corners_passes_the_check(ros, tmp_path):
    gantry = Gantry(ros)
    arm, config = tmp_path / "gantry.yaml", tmp_path / "mon bras é.yaml"
    arm.write_text(yaml.safe_dump({"motor": {"interface": "position", "joints": toy_arm.GANTRY_JOINTS}}))
    flags = [("--block", toy_arm.BLOCK), ("--hand", toy_arm.MIDDLE), *(("--corner", mark) for mark in toy_arm.MARKS)]
    picks = [f"{flag}={x},{y}" for flag, place in flags for x, y in [toy_arm.pixel(place)]]
    command = [
        *PROGRAM,
        "setup",
        "image",
        "--arm",
        arm,
        "--out",
        config,
        "--tray=0.16,0.2",
        "--namespace",
        ros.namespace,
    ]
    log = tmp_path / "setup.log"
    with (
        log.open("w") as file,
        subprocess.Popen([*command, *picks], stdin=subprocess.PIPE, stdout=file, bufsize=0) as setup,
    ):
        for question, corner in (("one corner", (0.34, -0.1)), ("opposite corner", (0.18, 0.1))):
            ros.wait_for(lambda question=question: question in log.read_text(), question)
            gantry.positions[:2] = corner
            setup.stdin.write(b"\n")
        ros.wait_for(lambda: setup.poll() is not None, "setup to end")
    assert setup.returncode == 0
    written = load_config(config)
    assert written.motor.workspace.model_dump(mode="json") == toy_arm.WORKSPACE
    assert written.perception.camera.distortion[0] == -0.1
    assert not gantry.told, "setup never moves the arm"

    gantry.positions[:2] = toy_arm.MIDDLE
    program = check(ros, config)
    assert "All is well" in program.output
    assert program.wait() == 0
    farthest = np.abs(np.array([message.data for message in gantry.told]) - (*toy_arm.MIDDLE, 0.4)).max(axis=0)
    assert (farthest <= (0.05, 0.05, 0)).all()


def test_a_motor_that_moves_nothing_is_named(ros, tmp_path):
    Gantry(ros, stuck_axis=1)
    program = check(ros, toy_arm.write_config(tmp_path, interface="position"))
    assert "The motor u_x moved the hand" in program.output
    assert "The motor u_y moves nothing" in program.output
    assert program.wait() == 1


def test_ending_the_check_during_a_move_stops_the_arm(ros, tmp_path):
    gantry = Gantry(ros)
    gantry.stuck_axis = np.arange(3)  # All of them, since this toy would take the velocities for positions.
    config = toy_arm.write_config(tmp_path, interface="velocity")
    for _ in range(ATTEMPTS):
        program = ros.run(*PROGRAM, "check", config, "--yes", "--namespace", ros.namespace)
        ros.wait_for(lambda program=program: gantry.told or not program.running, "a move")
        if gantry.told:
            break
    assert any(gantry.told[0].data)
    assert program.end(signal.SIGTERM) != 0
    ros.wait_for(lambda: not any(gantry.told[-1].data), "the stop")
    assert "Traceback" not in program.output


def test_wrong_names_are_answered_with_the_right_ones_and_nothing_moves(ros, tmp_path):
    gantry = Gantry(ros)
    config = toy_arm.write_config(tmp_path, interface="position", topic="arm/command", joints=["x_axis", "y-axis"])
    config.write_text(config.read_text().replace("perception:\n", "perception:\n  topic: imag\n"))
    output = check(ros, config).output
    for right in (f"{ros.namespace}/image", "y_axis", f"{ros.namespace}/arm/commands"):
        assert f'Did you mean "{right}"?' in output
    assert "The arm was not moved" in output
    assert not gantry.told


def test_a_controller_that_would_take_the_velocities_for_positions_is_found_before_any_move(ros, tmp_path):
    gantry = Gantry(ros)
    ros.node.declare_parameters("", [("interface_name", "position"), ("joints", ["y_axis", "x_axis"])])
    output = check(ros, toy_arm.write_config(tmp_path, interface="velocity")).output
    assert "takes position commands, not velocity" in output
    assert "controls the joints [y_axis, x_axis]" in output
    assert not gantry.told


def test_the_launch_file_learns_once_enabled_and_refuses_the_agent_under_another_set_up(
    ros, tmp_path, build_workspace, processes_of_the_test
):
    pytest.importorskip("ros2launch")
    from std_srvs.srv import SetBool

    def launch(**motor):
        config = toy_arm.write_config(tmp_path, interface="position", **motor)
        command = ["ros2", "launch", "qual_agent", "arm.launch.py", f"config:={config}", f"namespace:={ros.namespace}"]
        return ros.run(*command, **build_workspace().environment)

    gantry, first = Gantry(ros), launch()
    ros.wait_for(lambda: "Starting with a new agent" in first.output and "not enabled" in first.output)
    assert not gantry.told
    ros.call(SetBool, "enable", data=True)
    ros.wait_for(lambda: np.abs(gantry.positions[:2] - toy_arm.MIDDLE).max() > 0.01, "the arm to move")
    first.end(signal.SIGTERM)
    ros.wait_for(lambda: not processes_of_the_test(), "every process to end")
    assert Agent.load(tmp_path / "my arm é.agent.json").steps > 0

    second = launch(axes=["y_axis", "x_axis"])
    ros.wait_for(lambda: not second.running, "the launch to end")
    assert "another set-up, which differs in motor.axes" in second.output
