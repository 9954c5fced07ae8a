import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qual_agent.errors import InputError
from qual_agent.motor.guard import Guard
from qual_agent.motor.settings import MotorSettings

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
TICK = 0.02
numbers = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([-500.0, 500.0])
commands = st.fixed_dictionaries({"u_x": numbers}, optional={"u_y": numbers, "other": numbers})


def limits(**changes):
    return MotorSettings(interface="velocity", joints=["x", "y"], workspace={"x": (0, 0.1), "y": (-0.3, 0)}, **changes)


@seeded
@given(st.lists(commands, max_size=8), st.floats(0.01, 1), st.floats(0.05, 20), st.integers(0, 8))
def test_no_commands_take_a_late_arm_past_its_speed_or_workspace(script, speed, acceleration, late_ticks):
    guard = Guard(limits(max_speed=speed, max_acceleration=acceleration))
    places, velocity = [np.array([0.05, -0.15])] * (late_ticks + 1), np.zeros(2)
    for command in script:
        for _ in range(25):
            velocity = guard.velocity(guard.clamp(command), velocity, places[-1 - late_ticks], TICK)
            places.append(places[-1] + velocity * TICK)
            assert np.linalg.norm(velocity) <= speed * (1 + 1e-9)
            # Twenty times the usual acceleration, seen 0.16 s late, overshoots a little.
            assert limits().workspace.holds(*places[-1], margin=0.02 if late_ticks > 3 else 1e-4)


@seeded
@given(st.lists(commands, max_size=8), st.floats(0.01, 1), st.floats(0.05, 20))
def test_no_commands_speed_the_hand_up_faster_than_its_acceleration(script, speed, acceleration):
    guard = Guard(limits(max_speed=speed, max_acceleration=acceleration))
    place, velocity = np.array([0.05, -0.15]), np.zeros(2)
    for command in script:
        for _ in range(25):
            before, velocity = velocity, guard.velocity(guard.clamp(command), velocity, place, TICK)
            place += velocity * TICK
            assert np.linalg.norm(np.maximum(np.abs(velocity) - np.abs(before), 0)) <= acceleration * TICK * (1 + 1e-9)


@seeded
@given(commands, st.floats(0.1, 1000), st.floats(-1, 1), st.floats(-1, 1))
def test_an_effort_is_bounded_never_amplified_and_never_adds_to_too_much_speed(command, most, speed, x):
    guard = Guard(limits(max_effort=most))
    effort = guard.effort(guard.clamp(command), np.array([speed, 0]), np.array([x, -0.1]))
    assert abs(effort[0]) <= min(most, 500, abs(command["u_x"])) * (1 + 1e-9)
    assert not (effort[0] > 0 and (speed >= 0.05 or x >= 0.1))
    assert not (effort[0] < 0 and (speed <= -0.05 or x <= 0))


@pytest.mark.parametrize("command", [{"u_x": math.nan}, {"u_x": 1, "u_y": -math.inf}, {}, {"ux": 1}])
def test_a_command_that_is_not_finite_or_is_for_other_motors_is_refused(command):
    with pytest.raises(InputError):
        Guard(limits()).clamp(command)


def test_joint_limits_narrow_the_workspace_and_the_way_back_in_is_open():
    guard, place = Guard(limits(joint_limits={"x": (0, 0.04)})), np.array([0.05, -0.1])
    assert guard.velocity(guard.clamp({"u_x": 500}), np.zeros(2), place, 1)[0] == 0
    assert guard.velocity(guard.clamp({"u_x": -500}), np.zeros(2), place, 1)[0] < 0
