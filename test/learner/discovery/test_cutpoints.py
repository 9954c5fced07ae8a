import numpy as np
import pytest

from qual_agent.learner.discovery.cutpoints import best_boundary, standing_out

FORCES = np.random.default_rng(0).uniform(0, 500, 200)


def test_a_cut_lies_between_the_last_failure_and_the_first_success():
    cut = best_boundary(FORCES, FORCES > 300)
    assert (cut.low, cut.high) == (FORCES[FORCES < 300].max(), FORCES[FORCES > 300].min())


@pytest.mark.parametrize("chance", [0, 0.1, 0.5, 1])
def test_outcomes_that_owe_nothing_to_a_variable_give_it_no_landmark(chance):
    assert best_boundary(FORCES, np.random.default_rng(1).random(len(FORCES)) < chance) is None


def test_an_event_suggests_the_bucket_in_which_it_occurs():
    landmark, far = standing_out(np.full(10, 123.0), FORCES)
    assert far
    assert landmark.low <= 123 <= landmark.high < landmark.low + 5.1


def test_an_event_that_occurs_anywhere_does_not_stand_out():
    assert not standing_out(FORCES[:50], FORCES)[1]
