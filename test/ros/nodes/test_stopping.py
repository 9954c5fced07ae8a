"""Each way of stopping, for each output, on the real nodes. The test owns the clock, so load cannot change a result."""

import math
import signal

import numpy as np
import pytest

from benchmarks import toy_arm

pytestmark = pytest.mark.needs("rclpy", "pinocchio")

STEP_SECONDS, PROMISED_SECONDS = 0.04, 0.24
OUTPUTS = {
    "forward effort": {"interface": "effort"},
    "forward velocity": {"interface": "velocity", "jointed": True},
    "forward position": {"interface": "position"},
    "one topic a joint": {"output": "joints", "interface": "velocity"},
    "trajectory": {"output": "trajectory", "jointed": True},
    "twist": {"output": "twist", "jointed": True},
}


class Rig:
    """Plays the clock, the camera, the joints and the learner. The arm is still, and what it is told is kept."""

    def __init__(self, ros, folder, settings):
        from rosgraph_msgs.msg import Clock
        from sensor_msgs.msg import Image, JointState
        from std_msgs.msg import Bool, String

        from qual_agent.config import load_config
        from qual_agent.ros.arm_output import MESSAGE_TYPES, output_topics
        from qual_agent.ros.topics import LATCHED

        self.ros, self.now = ros, 100.0
        config = toy_arm.write_config(folder, max_speed=0.002, **settings)
        self.settings = load_config(config).motor
        self.motor = ros.start("motor", config=str(config), use_sim_time=True)
        ros.start("perception", config=str(config), use_sim_time=True)
        self.description = ros.node.create_publisher(String, "/robot_description", LATCHED)
        self.description.publish(String(data=toy_arm.URDF))
        self.clock = ros.publisher(Clock, "/clock", listeners=2)
        self.camera, self.joints = ros.publisher(Image, "image"), ros.publisher(JointState, "/joint_states")
        self.commands, self.stops = ros.publisher(JointState, "command"), ros.publisher(Bool, "stop")
        self.sent = ros.listen(MESSAGE_TYPES[self.settings.output], output_topics(self.settings)[0])
        self.statuses, self.ready = (
            ros.listen(String, "motor_status", LATCHED),
            ros.listen(Bool, "motor_ready", LATCHED),
        )
        self.frame = None

    def step(
        self, command=500.0, joints=True, hand=toy_arm.MIDDLE, block=toy_arm.BLOCK, camera="live", seconds=STEP_SECONDS
    ):
        from rosgraph_msgs.msg import Clock
        from sensor_msgs.msg import JointState
        from std_msgs.msg import Header

        from qual_agent.ros.images import image_message
        from qual_agent.ros.named_values import command_message, to_stamp

        self.now += seconds
        stamp = to_stamp(self.now)
        self.clock.publish(Clock(clock=stamp))
        self.catch_up("perception", "motor")
        positions = {**toy_arm.START, "x_axis": 0.26, "y_axis": 0.0}
        for names in (["y_axis", "wrist", "gripper", "pan"], ["elbow", "x_axis", "lift"])[: 2 if joints else 1]:
            self.joints.publish(JointState(name=names, position=[positions[name] for name in names]))
        if camera == "live":
            self.frame = toy_arm.picture(hand, block)
        if camera != "dead":
            self.camera.publish(image_message(self.frame, Header(stamp=stamp)))
        if command is not None:
            self.commands.publish(command_message({"u_x": command, "u_y": 0}, stamp))
        self.catch_up("perception", "motor", "motor")  # The joints come in two messages.

    def catch_up(self, *nodes):
        for node in nodes:
            self.ros.catch_up(node)

    def enable(self, on=True):
        from std_srvs.srv import SetBool

        assert self.ros.call(SetBool, "enable", data=on).success

    def stop(self, on=True):
        from std_msgs.msg import Bool

        self.stops.publish(Bool(data=on))

    def values(self, index=-1):
        message = self.sent[index]
        if self.settings.output == "twist":
            return [message.twist.linear.x, message.twist.linear.y, message.twist.linear.z]
        return np.atleast_1d(
            message.points[0].positions if self.settings.output == "trajectory" else message.data
        ).tolist()

    def at_rest(self):
        """For positions, that is holding: no jump from the last set-point, and the gripper as it was."""
        if self.settings.quantity == "position":
            return (
                np.allclose(self.values(), self.values(-2), atol=0.01) and self.values()[-1] == toy_arm.START["gripper"]
            )
        return not any(self.values())

    def get_moving(self):
        count = len(self.sent)
        self.ros.wait_for(lambda: self.step() or len(self.sent) > count + 2, "the arm to move")
        for _ in range(2):
            self.step()
        assert any(self.values())
        assert self.settings.quantity != "position" or self.values() != self.values(count)

    def assert_stops(self, why, **trouble):
        for _ in range(round(PROMISED_SECONDS / STEP_SECONDS)):
            self.step(**trouble)
        assert self.at_rest(), why
        count = len(self.sent)
        for _ in range(3):
            self.step(**trouble)
        assert len(self.sent) == count, "at rest, it falls silent"
        assert why in self.statuses[-1].data
        assert self.ready[-1].data == (not why)


@pytest.mark.parametrize(("output", "ending"), list(zip(OUTPUTS, [signal.SIGINT, signal.SIGTERM] * 3, strict=True)))
def test_each_trouble_stops_the_arm_within_a_quarter_second_and_has_a_way_back(ros, tmp_path, output, ending):
    rig = Rig(ros, tmp_path, OUTPUTS[output])
    for _ in range(8):
        rig.step()
    assert not rig.sent, "nothing moves until it is enabled"
    rig.enable()

    for why, trouble in [
        ("", {"command": None}),
        ("", {"command": math.nan}),
        ("camera", {"camera": "dead"}),
        ("frozen", {"camera": "frozen"}),
        ("hand is not seen", {"hand": None}),
        ("no fresh position", {"joints": False}),
    ]:
        rig.get_moving()
        rig.assert_stops(why, **trouble)
    for why, switch in [("told to stop", rig.stop), ("not enabled", lambda on: rig.enable(not on))]:
        rig.get_moving()
        switch(True)
        rig.assert_stops(why)
        switch(False)

    rig.get_moving()
    assert rig.motor.end(ending) == 0
    ros.wait_for(lambda: rig.at_rest() and not rig.ready[-1].data, "the last stop")
    assert rig.motor.output.count("not finite") == 1

    last = rig.sent[-1]
    if output == "trajectory":
        assert last.joint_names == toy_arm.JOINTS
        assert not last.points[-1].velocities
    if output == "twist":
        assert last.header.frame_id == "base_link"
        assert last.header.stamp.sec + last.header.stamp.nanosec / 1e9 == pytest.approx(rig.now)


def test_a_lost_block_is_asked_for_and_the_arm_holds_until_it_has_been_back_and_at_rest(ros, tmp_path):
    from std_msgs.msg import Header

    rig = Rig(ros, tmp_path, {"interface": "position"})
    interrupts = ros.listen(Header, "interrupt")
    rig.enable()
    rig.get_moving()
    rig.step(block=None, seconds=30)
    rig.assert_stops("Please put it back", block=None)
    rig.assert_stops("Please put it back", block=(0.2, -0.05))
    assert "Please put it back" in rig.motor.output
    rig.get_moving()
    assert len(interrupts) >= 2, "neither the going nor the coming back is learned from"


def test_after_simulated_time_jumps_back_the_arm_still_obeys_and_still_stops(ros, tmp_path):
    rig = Rig(ros, tmp_path, {"interface": "velocity"})
    rig.enable()
    rig.get_moving()
    rig.now = 5.0
    rig.get_moving()
    rig.assert_stops("", command=None)
