import numpy as np
import pytest

from qual_agent.pacing import Pacer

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
