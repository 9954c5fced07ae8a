import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import toy_arm
from qual_agent.errors import InputError
from qual_agent.motor.drive import MOST_LEAD, TICK_SECONDS, Drive
from qual_agent.motor.settings import MotorSettings

pytestmark = pytest.mark.needs("pinocchio")

SAG = np.array([0, 0.015, 0.01, 0, 0])


class Arm:
    """The toy jointed arm under a drive. Its joints follow their set-points, but for `sag`."""

    def __init__(self, sag=0, **changes):
        from qual_agent.motor.jointed import JointedArm

        usual = {"interface": "position", "joints": toy_arm.JOINTS, "tip": "tip_link", "start": toy_arm.START}
        self.settings = MotorSettings(**usual | {"workspace": toy_arm.WORKSPACE, "needs_camera": False} | changes)
        self.drive, self.sag, self.now, self.blocked = Drive(self.settings), sag, 0.0, False
        self.drive.arm, self.drive.enabled = JointedArm(self.settings, toy_arm.URDF), True
        self.joints = np.array(list(toy_arm.START.values()))

    @property
    def hand(self):
        return self.drive.arm.hand(self.joints)

    def run(self, seconds, *command):
        sent = []
        for _ in range(round(seconds / TICK_SECONDS)):
            self.now += TICK_SECONDS
            self.drive.joints.update(dict(zip(toy_arm.JOINTS, self.joints, strict=True)), self.now)
            if command:
                self.drive.command(dict(zip(("u_x", "u_y"), command, strict=True)), self.now)
            if (setpoint := self.drive.update(self.now)) is not None:
                sent.append(setpoint)
                if not self.blocked:
                    velocities = self.settings.quantity == "velocity"
                    self.joints = self.joints + setpoint * TICK_SECONDS if velocities else setpoint + self.sag
        return np.array(sent)


@pytest.mark.parametrize("interface", ["position", "velocity"])
def test_the_two_motors_move_the_tip_in_a_level_plane_and_the_gripper_stays(interface):
    arm = Arm(interface=interface)
    start = arm.hand
    arm.run(1, 0, 500)
    assert arm.hand - start == pytest.approx([0, 0.048, 0], abs=0.001)
    arm.run(1, -250, 0)
    assert (arm.hand - start)[[0, 2]] == pytest.approx([-0.024, 0], abs=0.001)
    assert arm.joints[1:4].sum() == pytest.approx(np.pi / 2, abs=0.01), "the tool still points down"
    assert arm.joints[4] == toy_arm.START["gripper"]


@settings(derandomize=True, database=None, deadline=None, max_examples=12)
@given(st.lists(st.tuples(*[st.sampled_from([-1e9, -300, 0, 500])] * 2), min_size=3, max_size=4))
def test_in_a_workspace_beyond_its_reach_no_commands_break_a_joints_limits_or_the_plane(script):
    wide = {"x": (-1, 1), "y": (-1, 1)}
    arm = Arm(workspace=wide, max_speed=0.3, max_joint_speed=1.0, joint_limits={"pan": (-0.3, 0.5)})
    path = np.vstack([arm.joints, *(arm.run(1.2, *command) for command in script)])
    assert np.abs(np.diff(path, axis=0)).max() <= TICK_SECONDS * (1 + 1e-6)
    assert np.abs(path).max() <= 2
    assert -0.3 <= path[:, 0].min() <= path[:, 0].max() <= 0.5
    hands = np.array([arm.drive.arm.hand(joints) for joints in path])
    assert np.abs(hands[:, 2] - arm.drive.arm.height).max() < 0.004
    assert np.linalg.norm(np.diff(hands, axis=0), axis=1).max() <= 0.3 * TICK_SECONDS * 1.05


def test_sagging_joints_do_not_sink_to_the_table_however_often_the_arm_stops():
    arm = Arm(sag=SAG)
    arm.run(0.1, 0, 0)
    height = arm.hand[2]
    for turn in range(30):
        arm.run(0.04, 100 * (-1) ** turn, 0)
        arm.run(0.3)
    assert arm.hand[2] == pytest.approx(height, abs=0.001)


def test_a_joint_that_reads_past_its_limit_does_not_jump_or_freeze_the_arm():
    arm = Arm(joint_limits={"pan": (-1, -0.01)})
    sent = arm.run(0.5, 0, -500)
    assert -0.003 < sent[0, 0] <= 0
    assert arm.hand[1] < -0.02


def test_a_blocked_arm_is_not_wound_up():
    arm = Arm()
    arm.blocked = True
    target = arm.drive.arm.hand(arm.run(3, 0, 500)[-1])
    assert np.linalg.norm(target - arm.hand) < MOST_LEAD + 0.002


def test_velocities_do_not_run_away_with_an_arm_whose_readings_have_stuck():
    arm = Arm(output="twist")
    arm.blocked = True
    assert arm.run(5, 0, 500).sum(axis=0)[1] * TICK_SECONDS == pytest.approx(MOST_LEAD, abs=0.002)
    assert arm.run(0.1, 0, -500)[-1, 1] < 0, "it can still back away"


def test_joint_states_that_repeat_under_one_stamp_are_stale():
    arm = Arm()
    for now in np.arange(0, 0.24, TICK_SECONDS):
        arm.drive.joints.update(toy_arm.START, now, stamp=7.0)
    assert "no fresh position" in arm.drive.obstacle(now)
    arm.drive.joints.update(toy_arm.START, now, stamp=7.1)
    assert not arm.drive.obstacle(now)


def test_a_second_publisher_of_joint_states_cannot_swing_the_arm_to_its_pose():
    arm = Arm()
    arm.run(0.1)
    for turn in range(10):
        arm.joints[4] = 0.9 * (1 - turn % 2)
        assert len(arm.run(0.1, 500, 0)) == 0
    assert "two nodes" in arm.drive.obstacle(arm.now)
    assert len(arm.run(0.2, 500, 0))


def test_after_other_software_has_moved_the_arm_it_goes_on_from_there():
    arm = Arm()
    arm.run(0.5, 500, 0)
    arm.drive.enabled = False
    assert len(arm.run(0.5)) == 1
    arm.joints = moved = arm.joints + np.array([0.03, 0, 0, 0, 0.5])
    arm.run(0.5)
    arm.drive.enabled = True
    assert arm.run(0.02, 0, 0)[0] == pytest.approx(moved, abs=0.001)


@pytest.mark.parametrize(("offset", "why"), [([0, -0.4, 0, 0, 0], "working height"), ([1, 0, 0, 0, 0], "workspace")])
def test_an_arm_that_is_far_from_its_start_pose_is_not_moved_there(offset, why):
    arm = Arm()
    arm.joints += offset
    assert len(arm.run(0.2, 500, 0)) == 0
    assert why in arm.drive.obstacle(arm.now)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tip": "tip_lnk"}, 'Did you mean "tip_link"'),
        ({"joints": ["pan", "lift", "elbow_joint"]}, 'Did you mean "elbow"'),
        ({"joints": ["pan", "lift", "elbow"]}, '"wrist" moves the tip'),
        ({"start": {}}, "start pose lacks"),
        ({"base": "lift_link"}, "no joint moves"),
    ],
)
def test_settings_that_do_not_fit_the_description_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        Arm(**changes)
