"""Both simulators hold the same task."""

import math
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.world import Pose


def tour(module, name):
    """Put a world through its paces, and return what was seen at each stop."""
    seen = {}
    with getattr(import_module(module), name)() as world:

        def hold(stop, steps, **command):
            for _ in range(steps):
                world.step(command)
            seen[stop] = world.observe() | {"frame": world.frame(), "yaw": getattr(world.poses().blocks["b"], "yaw", 0)}

        hold("start", 0)
        hold("inside the dead band", 10, u_x=-295, u_y=-295)
        hold("outside the dead band", 10, u_x=-325, u_y=-325)
        hold("up to speed", 10, u_x=-500)
        hold("a step on", 1, u_x=-500)
        hold("near left", 25, u_x=-500, u_y=-500)
        world.place("b", Pose(-0.1, 0.01))
        hold("pushing", 10, u_x=500)
        world.place("b", Pose(0.2, 0.15, 0.3))
        hold("put down while sliding", 2)
        world.place("b", Pose(0.31, 0.1))
        hold("fallen", 5)
        world.place("b", Pose(0.2, 0.1))
        hold("far", 30, u_y=500)
        hold("far right", 30, u_x=500)
    return seen


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(("qual_agent.worlds.mujoco", "MujocoWorld"), id="mujoco", marks=pytest.mark.needs("mujoco")),
        pytest.param(("qual_agent.worlds.gazebo", "GazeboWorld"), id="gazebo", marks=pytest.mark.needs("gz")),
    ],
)
def seen(request, tmp_path_factory):
    # A process of its own, since Gazebo allows one world in each and takes over its signals. It starts in the
    # root folder, as in a container.
    file = tmp_path_factory.mktemp("tour") / "seen.npy"
    subprocess.run([sys.executable, "-P", __file__, file, *request.param], cwd="/", check=True)
    return np.load(file, allow_pickle=True).item()


def at(stop, thing):
    return stop[f"{thing}_x"], stop[f"{thing}_y"]


def coloured(frame, channel):
    """The columns and rows of the pixels that are mainly of one channel."""
    return np.argwhere(frame[..., channel].astype(int) - np.median(frame, axis=2) > 60)[:, ::-1]


def test_the_hand_moves_only_above_about_300_newtons(seen):
    assert at(seen["inside the dead band"], "h") == pytest.approx(DIMENSIONS.hand_start, abs=1e-5)
    assert all(np.subtract(at(seen["outside the dead band"], "h"), DIMENSIONS.hand_start) < -0.004)


def test_the_hand_moves_at_up_to_about_a_quarter_of_a_metre_a_second(seen):
    assert (seen["up to speed"]["h_x"] - seen["a step on"]["h_x"]) / 0.05 == pytest.approx(0.24, abs=0.015)


def test_the_hand_reaches_40_by_30_cm(seen):
    assert np.subtract(at(seen["far right"], "h"), at(seen["near left"], "h")) == pytest.approx((0.4, 0.3), abs=0.001)


def test_the_block_goes_before_the_hand_with_no_gap(seen):
    pushing = seen["pushing"]
    assert pushing["b_x"] > -0.07
    assert (pushing["d"], pushing["c_x"]) == pytest.approx((0, -0.055), abs=0.001)


def test_a_block_that_is_put_down_stays_there_whatever_it_was_doing(seen):
    stop = seen["put down while sliding"]
    assert (*at(stop, "b"), stop["yaw"]) == pytest.approx((0.2, 0.15, 0.3), abs=1e-4)


def test_a_block_that_has_fallen_is_not_seen(seen):
    fallen = seen["fallen"]
    assert fallen["h_a"]
    assert not fallen["b_a"]
    assert all(math.isnan(fallen[name]) for name in ("b_x", "b_y", "c_x", "c_y", "d"))


@pytest.mark.parametrize("stop", ["start", "up to speed", "pushing"])
def test_each_frame_shows_a_red_hand_and_a_blue_block_where_they_are_now(seen, stop):
    for thing, channel in (("h", 2), ("b", 0)):
        centre = coloured(seen[stop]["frame"], channel).mean(axis=0)
        assert centre == pytest.approx(DIMENSIONS.pixel(*at(seen[stop], thing)), abs=1.5)


def test_the_boom_hides_part_of_the_block_and_does_not_move_it(seen):
    assert at(seen["far right"], "b") == pytest.approx((0.2, 0.1), abs=1e-4)
    shown, whole = (len(coloured(seen[stop]["frame"], 0)) for stop in ("far right", "start"))
    assert shown / whole == pytest.approx(0.5, abs=0.1)


@pytest.mark.needs("mujoco")
def test_on_a_smaller_tray_the_hand_can_push_the_block_off():
    from qual_agent.worlds.mujoco import MujocoWorld

    world = MujocoWorld(margin=0.03)
    world.place("b", Pose(0.1, 0.15))
    for _ in range(30):
        world.step({"u_x": 500})
    assert world.poses().blocks["b"] is None


if __name__ == "__main__":
    np.save(sys.argv[1], tour(*sys.argv[2:]))
