from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from qual_agent.learner.acting.backchain import Aim, Backchainer
from qual_agent.learner.acting.body import Body, StuckError
from qual_agent.learner.acting.invoking import SarsaPolicy
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.reach import Option
from qual_agent.learner.acting.weights import weight
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Episode, Try
from qual_agent.learner.knowledge.rules import Region, Rule, Tally
from qual_agent.learner.qualitative.conditions import Change, Interval, Value
from qual_agent.learner.qualitative.landmarks import Landmark
from qual_agent.learner.qualitative.senses import Sense, Senses
from qual_agent.learner.qualitative.variables import Variables

VARIABLES = Variables({"u": (-1, 1), "button": (-1, 1)}, ["x", "y"], ["lamp"])
SENSES = Senses(dict.fromkeys("xy", Sense(0.0, 1e-6, 1, -9.0, 9.0)), {"lamp": {0: 0.5, 1: 0.5}})
ZERO, ONE = Landmark(0, 0), Landmark(1, 1)
MOVE = Rule(Interval("u", above=ZERO), Change("x", 1), (Region((), Tally(9, 10)),))
PRESS, FAR, LOW = Interval("button", above=ZERO), Interval("x", above=ONE), Interval("y", below=ONE)


def lamp_rule(*conditions, cause=PRESS, successes=9):
    return Rule(cause, Value("lamp", 1), (Region(conditions, Tally(successes, 10)),), Tally(0, 8))


def invoke(rule, *others, x=0.0, gain=1.0):
    """The records of one try, where u moves x, and the button lights the lamp beyond x = 1."""
    known, records = Knowledge(VARIABLES, SENSES, (rule, *others)), []
    body = Body(known)
    backchainer = Backchainer(Actor(body, np.random.default_rng(0), records), SarsaPolicy())
    body.observe(np.array([x, 0.0, 0.0]))
    option = Option(rule, rule.regions[0], Plan.of(rule, rule.regions[0], known))
    with suppress(StuckError):
        for command in backchainer.invoke(option, Aim(lambda: body.holds(rule.effect))):
            body.answer(command)
            x += gain * max(command[0], 0)
            body.observe(np.array([x, 0.0, x > 1 and command[1] > 0]))
    return records


def test_a_satisfied_context_leads_straight_to_the_cause():
    rule = lamp_rule(FAR, LOW)
    assert invoke(rule, MOVE, x=2.0) == [Try(rule.key, True, (2.0, 0.0, 0.0))]


def test_a_context_of_one_variable_is_reached_by_backchaining():
    rule = lamp_rule(FAR)
    assert [(each.rule, each.worked) for each in invoke(rule, MOVE)] == [(MOVE.key, True), (rule.key, True)]


def test_a_context_of_two_variables_is_reached_by_the_learned_policy():
    episode, tried = invoke(lamp_rule(FAR, LOW), MOVE)
    assert episode.arrived
    assert tried.worked


def test_an_episode_ends_after_twenty_actions_and_the_cause_is_not_tried():
    episode, tried = invoke(lamp_rule(FAR, LOW), MOVE, gain=0.0)
    assert (len(episode.moves), episode.arrived, tried.start) == (20, False, ())


def test_a_context_with_no_good_cell_is_ignored():
    assert not any(isinstance(each, Episode) for each in invoke(lamp_rule(FAR, LOW, successes=6), MOVE))


def test_a_rule_fails_when_the_plan_for_its_cause_fails():
    rule = lamp_rule(cause=FAR)
    assert invoke(rule, MOVE, gain=0.0)[-1] == Try(rule.key, False, (0.0, 0.0, 0.0))


@pytest.mark.parametrize(
    ("x", "tries", "expected"),
    [(2.0, "0011", 0.9 * 0.8), (0.0, "0011", 0.1 * 0.8), (2.0, "1111", 0.001), (2.0, "1100", 0.001)],
)
def test_a_rules_weight_is_its_chance_here_times_its_rise(x, tries, expected):
    rule = replace(lamp_rule(), regions=(Region((FAR,), Tally(899, 998)),), tries=tuple(c == "1" for c in tries))
    body = Body(Knowledge(VARIABLES, SENSES, (rule,)))
    body.observe(np.array([x, 0.0, 0.0]))
    assert weight(rule, body) == pytest.approx(expected)
