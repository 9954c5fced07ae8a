import numpy as np
import pytest

from qual_agent.config import simulated_config
from qual_agent.perception.attendant import Attendant
from qual_agent.perception.outline import Outline, Pose
from qual_agent.settings import Area

FAR = Pose(-0.3, 0)


class Watch:
    def __init__(self, hertz):
        settings = simulated_config().perception.model_copy(update={"reach": Area(x=(-0.2, 0.2), y=(-0.2, 0.2))})
        self.attendant = Attendant(settings, dict.fromkeys("hb", Outline.disc(0.02)))
        self.now, self.hertz = 0.0, hertz

    def __call__(self, seconds, block, hand=FAR):
        for _ in np.arange(0, seconds, 1 / self.hertz):
            self.now += 1 / self.hertz
            self.attendant.watch({"h": hand, "b": block}, self.now)
        return self.attendant.request


@pytest.fixture(params=[10, 60], ids="{} Hz".format)
def watch(request):
    return Watch(request.param)


@pytest.mark.parametrize("way", [0.02, 0.15])
def test_a_block_hidden_during_a_push_is_the_arms_doing(watch, way):
    assert not watch(3, Pose(0, 0))
    for x in np.arange(0, way, 0.01):
        assert not watch(0.3, None, hand=Pose(x - 0.04, 0))
    assert not watch(2, None)
    assert not watch(0.1, Pose(way, 0))


@pytest.mark.parametrize("hidden_seconds", [0, 3])
def test_a_block_that_is_taken_from_beside_the_hand_was_moved_by_a_person(watch, hidden_seconds):
    beside = Pose(-0.04, 0)
    watch(3, Pose(0, 0), beside)
    watch(hidden_seconds, None, beside)
    assert "Someone is moving" in watch(0.01, Pose(0.1, 0.1), beside)


@pytest.mark.parametrize(
    ("x", "radius", "asked"), [(0.19, 0.15, True), (0.13, 0.15, True), (0, 0.15, False), (0.19, 0, False)]
)
def test_a_block_that_the_hand_cannot_get_behind_is_asked_for_once_it_has_long_been_left_alone(watch, x, radius, asked):
    circuit = [Pose(radius * np.cos(turn), radius * np.sin(turn)) for turn in np.arange(0, 24, 0.2)]
    requests = [watch(0.1, Pose(x, 0), hand) for hand in circuit]
    assert not any(requests[:90])
    assert ("cannot get behind it" in watch(5, Pose(x, 0), circuit[-1])) == asked
    assert not watch(2.2, Pose(0, 0))


@pytest.mark.parametrize(("gone", "seconds", "words"), [(None, 21, "out of sight"), (Pose(0.25, 0), 2, "out of reach")])
def test_a_block_that_is_gone_is_asked_for_until_it_has_been_back_and_at_rest(watch, gone, seconds, words):
    watch(3, Pose(0, 0))
    assert words in watch(seconds, gone)
    assert words in watch(5, gone)
    for x in (0.15, 0.1, 0.05):
        assert watch(1, Pose(x, 0))
    assert not watch(1.2, Pose(0.05, 0))


def test_a_block_that_moves_with_the_hand_far_away_was_moved_by_a_person(watch):
    watch(3, Pose(0, 0))
    assert "Someone is moving" in watch(0.01, Pose(0.03, 0))
    assert not watch(2.2, Pose(0.03, 0))


def test_a_block_that_is_put_down_half_behind_the_arm_does_not_hold_it_for_ever(watch):
    watch(3, Pose(0, 0))
    requests = [watch(0.3, block) for block in [Pose(0.1, 0), None] * 5]
    assert requests[0]
    assert not requests[-1]


def test_a_person_who_puts_the_block_down_behind_the_held_arm_is_soon_told(watch):
    assert "out of reach" in watch(2, Pose(0.25, 0))
    assert "out of sight" in watch(6, None)


def test_a_block_on_the_very_edge_is_not_put_out_of_reach_by_the_cameras_error(watch):
    assert not watch(5, Pose(0.203, 0))
