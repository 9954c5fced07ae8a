import math

import numpy as np
import pytest

from qual_agent.learner.discovery.hidden import unveiled
from qual_agent.learner.qualitative.history import History


def filled(pusher, hand, block):
    """Memory of these places along x, with the block unseen in all but the first and the last."""
    variables = pusher.knowledge.variables
    history = History(variables, 100)
    for step, (h, b) in enumerate(zip(hand, block, strict=True)):
        b_x, b_y = (b, 0.15) if step in (0, len(hand) - 1) else (math.nan, math.nan)
        history.observe(
            variables.read({"h_x": h, "h_y": 0.15, "b_x": b_x, "b_y": b_y, "c_x": h - b_x, "c_y": 0.15 - b_y})
        )
    slices = unveiled(history.trace(), pusher.knowledge)
    while True:
        try:
            next(slices)
        except StopIteration as done:
            return done.value.series("b_x")


THERE_AND_BACK = np.concatenate([np.linspace(0.1, 0.02, 9), np.linspace(0.03, 0.1, 8)])


def test_a_hidden_push_is_placed_at_the_steps_in_which_it_happened(pusher):
    block = np.minimum(np.minimum.accumulate(THERE_AND_BACK) - 0.055, 0)
    assert filled(pusher, THERE_AND_BACK, block) == pytest.approx(block, abs=0.002)


def test_a_block_that_is_where_it_was_has_not_moved(pusher):
    assert filled(pusher, THERE_AND_BACK, 0 * THERE_AND_BACK) == pytest.approx(0)


@pytest.mark.parametrize("shift", [0.04, -0.2], ids=["towards the hand", "further than the hand went"])
def test_a_move_that_the_hand_cannot_have_made_is_not_put_down_to_it(pusher, shift):
    block = np.append(np.zeros(len(THERE_AND_BACK) - 1), shift)
    assert np.isnan(filled(pusher, THERE_AND_BACK, block)[1:-1]).all()
