from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from qual_agent import Agent
from qual_agent.experiment.families import train
from qual_agent.learner.discovery.evidence import Evidence
from qual_agent.learner.discovery.published import revise
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Region, Rule, Tally
from qual_agent.learner.qualitative.conditions import Change, Interval
from qual_agent.learner.qualitative.history import Trace
from qual_agent.learner.qualitative.landmarks import Landmark
from qual_agent.learner.qualitative.senses import Sense, Senses
from qual_agent.learner.qualitative.variables import Variables
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

VARIABLES = Variables({"u": (-1, 1)}, ["x", "y", "z"], [])
SENSES = Senses(dict.fromkeys(VARIABLES.continuous, Sense(0.0, 0.001, 1, 0.0, 1.0)))
RULE = Rule(Interval("u", above=Landmark(0, 0)), Change("x", 1), (Region((), Tally(1, 2)),))
PLACES = np.random.default_rng(0).random((600, 3))
X, Y, Z = PLACES.T


@pytest.fixture(scope="module")
def published():
    world = PushingWorld(Physics())
    return train(world, 15_000, 0, Agent(world.motors, world.continuous, world.nominal, profile="paper"))


def climbed(succeeded, known=None, places=PLACES):
    """The knowledge after a few reviews of these activations."""
    activations = tuple(zip(map(tuple, places.tolist()), succeeded.tolist(), strict=True))
    known = replace(known or Knowledge(VARIABLES, SENSES, (RULE,)), activations={RULE.key: activations})
    evidence = Evidence(Trace(VARIABLES, np.zeros((20, 4)), np.arange(20)), SENSES, RULE.effect)

    def reviews():
        nonlocal known
        for _ in range(6):
            known = (yield from revise(evidence, known)).known

    deque(reviews())
    return known


def test_a_context_grows_by_the_variables_and_landmarks_that_make_a_rule_reliable():
    known = climbed((X > 0.6) & (Y < 0.5))
    (rule,) = known.rules
    assert set(rule.context) == {"x", "y"}
    assert [float(mark) for name in "xy" for mark in known.space(name).landmarks] == pytest.approx([0.6, 0.5], abs=0.03)
    assert rule.reliability > 0.9 > 0.05 > rule.elsewhere.rate


def test_a_context_has_two_variables_at_most():
    assert len(climbed((X > 0.3) & (Y > 0.3) & (Z > 0.3)).rules[0].context) == 2


def test_luck_gives_no_context():
    assert not climbed(np.random.default_rng(1).random(len(X)) < 0.5).rules[0].context


def test_landmarks_come_from_the_last_200_activations_alone():
    assert not climbed((X > 0.5) & (np.arange(len(X)) < 400)).kept


def test_a_good_cell_that_practice_has_left_stays_good():
    known = climbed(X > 0.5)
    split = replace(known, kept=known.kept | {("x", Landmark(0.8, 0.8))})
    later = climbed(X[X < 0.8] > 0.5, split, PLACES[X < 0.8])
    assert later.rules[0].regions[0].conditions == known.rules[0].regions[0].conditions


def test_a_saved_agent_keeps_its_landmarks_activations_and_policies(published, tmp_path):
    published.save(tmp_path / "again.json")
    loaded = Agent.load(tmp_path / "again.json")
    assert published.knowledge.kept
    assert any(published.knowledge.activations.values())
    for part in ("rules", "kept", "activations", "policies"):
        assert getattr(loaded.knowledge, part) == getattr(published.knowledge, part)


def test_it_finds_the_dead_bands_and_where_its_travel_ends(published):
    for motor in published.motors:
        assert [float(mark) for mark in published.landmarks(motor)] == pytest.approx([-300, 0, 300], rel=0.15)
    ends = {"h_x": (-0.2, 0.2), "h_y": (0.0, 0.3)}
    assert any(
        abs(float(mark) - end) < 0.01 for name in ends for mark in published.landmarks(name) for end in ends[name]
    )


def test_it_moves_away_from_the_block(published, scene, pursue):
    attempt, seen = pursue(published, scene(), "d increasing")
    assert attempt.status == "succeeded"
    assert seen[-1]["d"] > seen[0]["d"]
