"""`qual-agent setup --moves` as a program, against a toy jointed arm that lives in the test."""

import subprocess
import sys

import pytest
import yaml

from benchmarks import toy_arm
from qual_agent.config import load_config
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception import Tracker

pytestmark = pytest.mark.needs("rclpy", "pinocchio")

ATTEMPTS = 5  # A machine that stalls is rightly told that its frames are late, so then it is asked again.
MOTOR = {"output": "trajectory", "joints": toy_arm.JOINTS, "tip": "tip_link", "urdf": "toy.urdf", "max_speed": 0.2}
START = toy_arm.pose(*toy_arm.MIDDLE, 0.015)


def play_the_arm(ros):
    """Gives the list of what it is told."""
    from sensor_msgs.msg import Image, JointState
    from std_msgs.msg import Header
    from trajectory_msgs.msg import JointTrajectory

    from qual_agent.motor.jointed import Kinematics
    from qual_agent.ros.images import image_message

    told, arm = [], Kinematics(MotorSettings(**MOTOR), toy_arm.URDF)
    camera, joints = (
        ros.node.create_publisher(*each, 10) for each in ((Image, "image"), (JointState, "/joint_states"))
    )
    ros.node.create_subscription(JointTrajectory, "arm/joint_trajectory", told.append, 10)

    def tick():
        positions = told[-1].points[0].positions if told else START
        joints.publish(JointState(name=toy_arm.JOINTS, position=positions))
        camera.publish(image_message(toy_arm.picture(arm.hand(positions)[:2]), Header()))

    ros.node.create_timer(0.04, tick)
    return told


def test_slow_moves_fit_the_camera_to_the_base_and_the_hand_then_comes_from_the_joints(ros, tmp_path):
    told = play_the_arm(ros)
    (tmp_path / "toy.urdf").write_text(toy_arm.URDF)
    (tmp_path / "toy.yaml").write_text(yaml.safe_dump({"motor": MOTOR, "perception": {"hand": {"radius": 0.01}}}))
    poses = [toy_arm.pose(0.2, -0.06, 0.05), toy_arm.pose(0.32, 0.06, 0.05), START]
    flags = [("block", toy_arm.pixel(toy_arm.BLOCK)), ("hand", toy_arm.pixel(toy_arm.MIDDLE))]
    command = [sys.executable, "-m", "qual_agent.cli", "setup", "image", "--arm=toy.yaml", "--moves"]
    command += [f"--{name}={','.join(map(str, values))}" for name, values in flags + [("pose", p) for p in poses]]
    command += ["--block-height=0.03", "--namespace", ros.namespace]
    for _ in range(ATTEMPTS):
        with subprocess.Popen(command, cwd=tmp_path, stdin=-1, stdout=-1, stderr=subprocess.STDOUT, text=True) as setup:
            print("y", file=setup.stdin, flush=True)
            ros.wait_for(lambda: setup.poll() is not None, "setup to end")
            output = setup.stdout.read()
        if "lost or slow" not in output:
            break
    assert setup.returncode == 0, output
    assert "Move the tip slowly" in output
    assert {message.points[0].positions[-1] for message in told} == {START[-1]}, "the gripper stays"
    perception = load_config(tmp_path / "my_arm.yaml").perception
    seen = Tracker(perception).track(toy_arm.picture(None, (0.23, -0.03)), hand=(0.27, -0.03))
    assert (seen["b_x"], seen["b_y"], seen["d"]) == pytest.approx((0.23, -0.03, 0.01), abs=0.002)
