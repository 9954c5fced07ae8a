import pytest

from qual_agent.learner.discovery.sarsa import learn_from
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Episode
from qual_agent.learner.qualitative.variables import Variables

NOTHING = Knowledge(Variables({"u": (-1, 1)}, ["x"], []))


def test_arriving_rewards_each_earlier_move_by_its_trace():
    table = learn_from(Episode("rule", (("far", "on"), ("near", "on")), arrived=True), NOTHING).policies["rule"]
    assert (table["near"]["on"][0], table["far"]["on"][0]) == pytest.approx((1.0, 0.9 * 0.9))


def test_the_step_size_is_one_over_the_visits():
    known = NOTHING
    for arrived in (True, False, False, True):
        known = learn_from(Episode("rule", (("near", "on"),), arrived), known)
    assert known.policies["rule"]["near"]["on"] == pytest.approx((0.5, 4))


def test_only_the_last_action_taken_in_a_cell_earns_credit():
    table = learn_from(Episode("rule", (("near", "wait"), ("near", "on")), arrived=True), NOTHING).policies["rule"]
    assert table["near"] == {"wait": (0.0, 1), "on": (0.5, 1)}
