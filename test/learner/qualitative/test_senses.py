import numpy as np
import pytest

from qual_agent.learner.qualitative.history import History
from qual_agent.learner.qualitative.senses import MeasuredChange, with_stillness
from qual_agent.learner.qualitative.variables import Variables

RANDOM = np.random.default_rng(0)
PUSHES = np.cumsum((np.arange(2_000) % 200 < 5) * 0.01)  # still, but for five steps in each 200


def trace_of(values, interruptions=()):
    history = History(Variables({"u": (-1, 1)}, ["x"], []), capacity=len(values))
    for step, value in enumerate(values):
        if step in interruptions:
            history.interrupt()
        history.observe(np.array([value]))
    return history.trace()


@pytest.mark.parametrize(("noise", "rounding"), [(0.002, 1e-9), (0.0005, 0.003), (0.0, 0.003)])
def test_noise_and_rounding_are_no_change_and_a_push_is(noise, rounding):
    trace = trace_of(np.round((PUSHES + RANDOM.normal(0, noise, len(PUSHES))) / rounding) * rounding)
    directions = MeasuredChange().measure(trace, "x").directions(trace, "x").reshape(-1, 200)
    assert (directions[:, 4] == 1).all()
    assert np.abs(directions[:, 15:]).sum() <= 1


@pytest.mark.parametrize(
    ("values", "still"),
    [(PUSHES, True), (np.cumsum(RANDOM.normal(size=2_000)), False), (np.sin(np.arange(2_000) / 40), False)],
)
def test_what_drifts_or_swings_is_not_taken_for_a_thing_at_rest(values, still):
    trace = trace_of(values)
    assert with_stillness(MeasuredChange().measure(trace, "x"), trace, "x").mostly_still == still


def test_a_short_gap_is_bridged_and_a_long_one_is_not():
    values = trace_of([0, np.nan, np.nan, 3, *[np.nan] * 5, 9]).series("x")
    assert values[:4].tolist() == [0, 1, 2, 3]
    assert np.isnan(values[4:9]).all()


def test_no_change_spans_an_interruption():
    assert trace_of([0, 0, 5, 5], interruptions={2}).change("x", 2).tolist() == [0, 0, 0, 0]
