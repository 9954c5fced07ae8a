"""A policy as a rule of its own."""

import json

import numpy as np
import pytest

from qual_agent import Agent
from qual_agent.experiment.families import train
from qual_agent.learner.discovery.experience import Experience
from qual_agent.learner.knowledge.records import Run
from qual_agent.learner.knowledge.rules import PolicyRule
from qual_agent.report.chain import chain
from qual_agent.worlds.toy.faulty import GatedPanel

LAMP = "lamp is true"


@pytest.fixture(scope="module")
def gated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("gated") / "agent.json"
    train(GatedPanel(seed=2), 8_000, seed=2).save(path)
    return path


@pytest.fixture
def gated(gated_file, tmp_path):
    """Loads the agent that learned beside the wall, after a function has changed its file's JSON."""

    def load(edit=lambda file: None):
        document = json.loads(gated_file.read_text())
        edit(document)
        (tmp_path / "edited.json").write_text(json.dumps(document))
        return Agent.load(tmp_path / "edited.json")

    return load


def test_a_policy_gets_a_context_that_no_other_rule_has(gated):
    rules = gated().rules()
    policy = next(rule for rule in rules if isinstance(rule, PolicyRule) and str(rule.effect.purpose) == LAMP)
    assert str(policy).startswith("steering x0 reaches the place where m1 makes lamp true, ")
    assert str(policy).endswith(" times, when gate is true")
    assert policy.reliability > 0.9 > 0.2 > policy.elsewhere.rate
    assert [rule for rule in rules if "gate" in rule.context and "gate" not in str(rule.effect)] == [policy]


def test_backchaining_brings_a_policys_context_about_first(gated, pursue):
    agent, world = gated(), GatedPanel(seed=2)
    attempt = agent.attempt(LAMP)
    attempt.step(world.observe())
    effects = [str(rule.effect) for rule in attempt.chain]
    assert effects[:3] == [LAMP, "the place where m1 makes lamp true", "gate is true"]
    assert pursue(agent, world, LAMP, max_steps=50)[0].status == "succeeded"
    assert str(chain(LAMP, agent.knowledge)[0].links[0].condition) == "gate is true"


def test_without_that_context_it_first_walks_into_the_wall(gated, pursue):
    def furthest_while_shut(agent):
        return max(seen["x0"] for seen in pursue(agent, GatedPanel(seed=2), LAMP)[1] if not seen["gate"])

    forgetful = gated(lambda file: [rule.update(when=[]) for rule in file["policy_rules"]])
    assert furthest_while_shut(forgetful) > 0.44 > furthest_while_shut(gated())


def test_it_does_not_set_out_where_the_policy_is_known_to_fail(gated, pursue):
    agent = gated(lambda file: file.update(rules=[rule for rule in file["rules"] if rule["effect"] != "gate is true"]))
    attempt, seen = pursue(agent, GatedPanel(seed=2), LAMP)
    assert (attempt.unreachable, len(seen)) == (True, 1)
    assert "only when gate is true, and no rule makes gate true" in attempt.reason


def test_deleting_a_policys_rule_takes_the_way_there_and_leaves_the_rule_that_it_served(edited, scene, pursue):
    agent = edited(lambda file: file.update(policy_rules=[r for r in file["policy_rules"] if "b_y" in r["to"]]))
    assert "no rule reaches the place where d makes b_x decrease" in pursue(agent, scene(), "b_x decreasing")[0].reason
    assert pursue(agent, scene(), "b_y increasing")[0].status == "succeeded"
    assert pursue(agent, scene(), "b_x increasing")[0].status == "succeeded"  # The hand is in line already.


def after_runs(agent, starts_and_arrivals):
    known, experience = agent.knowledge, Experience()
    key = next(iter(known.policy_rules))
    for start, arrived in starts_and_arrivals:
        known = experience.revise(Run(key, start, arrived), known)
    return known, known.policy_rules[key]


def test_a_policy_that_fails_beyond_a_value_gives_a_landmark_there(pusher):
    starts = [{"b_x": x, "b_y": y} for x, y in np.random.default_rng(0).random((60, 2))]
    known, rule = after_runs(pusher, [(start, start["b_x"] < 0.6) for start in starts])
    assert (rule.context, rule.reliability, rule.elsewhere.successes) == (("b_x",), 1, 0)
    assert float(known.space("b_x").landmarks[-1]) == pytest.approx(0.6, abs=0.03)


def test_neither_chance_nor_one_bad_spell_makes_a_context(pusher):
    random = np.random.default_rng(0)
    by_chance = [({name: random.random() for name in pusher.continuous}, random.random() < 0.7) for _ in range(80)]
    while_drifting = [({"b_x": float(run)}, run < 40) for run in range(80)]
    assert after_runs(pusher, by_chance)[1].context == after_runs(pusher, while_drifting)[1].context == ()
