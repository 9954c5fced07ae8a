import numpy as np
import pytest

from qual_agent.ros.learning.pacing import Pacer
from qual_agent.ros.learning.watching import Watched

PERIOD = 0.05


def beats(stamps):
    pacer = Pacer(PERIOD)
    return [beat for stamp in stamps if (beat := pacer.take(stamp))]


@pytest.mark.parametrize(("rate", "taken"), [(15, 150), (20, 200), (25, 200), (30, 200), (40, 200), (500, 200)])
def test_an_uneven_camera_of_any_rate_is_thinned_to_the_period(rate, taken):
    stamps = 1.7e9 + (np.arange(10 * rate) + np.random.default_rng(0).uniform(-0.15, 0.15, 10 * rate)) / rate
    found = beats(stamps)
    assert len(found) == pytest.approx(taken, abs=1)
    assert not any(beat.broken for beat in found[1:])


def test_a_repeated_frame_is_not_taken():
    assert len(beats([1.0, 1.0, 1.05, 1.05])) == 2


@pytest.mark.parametrize("jump", [-100, -0.01, 3, 1e9])
def test_a_jump_in_time_is_one_break(jump):
    stamps = [200.0, 200.05, 200.05 + jump, 200.1 + jump]
    assert [beat.broken for beat in beats(stamps)] == [True, False, True, False]


def test_an_interrupt_holds_from_its_stamp():
    pacer = Pacer(PERIOD)
    pacer.take(1.0)
    pacer.interrupt(1.08)
    assert [pacer.take(stamp).broken for stamp in (1.05, 1.1, 1.15)] == [False, True, False]


def test_a_watched_command_goes_with_the_observation_that_it_answers_even_if_it_comes_first():
    watched = Watched({"u": 0.0})
    watched.pair(1.0, {"x": 1}, PERIOD)
    watched.hear(1.0, {"u": 10.0})
    watched.hear(1.05, {"u": 20.0})
    assert watched.pair(1.05, {"x": 2}, PERIOD) == ({"x": 1}, {"u": 10.0})
    assert watched.pair(1.1, {"x": 3}, PERIOD) == ({"x": 2}, {"u": 20.0})


def test_a_teleoperators_last_command_holds_until_it_goes_stale():
    watched = Watched({"u": 0.0})
    watched.pair(1.0, {"x": 0}, PERIOD)
    watched.hear(900.0, {"u": 5.0})
    watched.hear(900.01, {"u": 7.0, "other": 1.0})
    commands = [watched.pair(1.0 + step / 16, {"x": 0}, 1 / 16)[1] for step in range(1, 7)]
    assert commands == 4 * [{"u": 7.0}] + 2 * [{"u": 0.0}]
