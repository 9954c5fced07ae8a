import math

import cv2
import numpy as np
import pytest

from qual_agent.errors import InputError
from qual_agent.worlds.tray import gap, goal_text, joint_forces
from qual_agent.worlds.world import Direction, Pose


def outline(pose, size):
    corners = cv2.boxPoints(((pose.x, pose.y), (size, size), math.degrees(pose.yaw)))
    return np.concatenate([np.linspace(a, b, 100) for a, b in zip(corners, np.roll(corners, 1, axis=0), strict=True)])


def test_the_gap_is_the_least_distance_between_two_outlines_however_they_are_turned():
    random = np.random.default_rng(0)
    for _ in range(20):
        first, second = Pose(0, 0, random.uniform(-4, 4)), Pose(*random.uniform(0.06, 0.1, 2), random.uniform(-4, 4))
        apart = np.linalg.norm(outline(first, 0.05)[:, None] - outline(second, 0.06), axis=2).min()
        assert gap(first, 0.05, second, 0.06) == pytest.approx(apart, abs=2e-4)


@pytest.mark.parametrize("x", [0.055, 0.05, 0.0])
def test_squares_that_touch_or_overlap_have_no_gap(x):
    assert gap(Pose(0, 0), 0.05, Pose(x, 0.001), 0.06) == pytest.approx(0, abs=1e-12)


def test_each_direction_is_a_goal_over_the_named_block():
    assert [goal_text("red", way) for way in Direction] == ["red_x decreasing", "red_x increasing", "red_y increasing"]


def test_forces_are_clamped_and_a_motor_that_is_left_out_rests():
    assert joint_forces({"u_y": -9000}) == [0, -500]


@pytest.mark.parametrize("command", [{"u_x": math.nan}, {"ux": 400}])
def test_a_command_that_is_no_force_is_refused(command):
    with pytest.raises(InputError, match="finite forces for u_x and u_y"):
        joint_forces(command)
