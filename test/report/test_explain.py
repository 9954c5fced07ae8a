import json
import subprocess
import sys
from dataclasses import replace

import pytest

from qual_agent import Agent, FileError, GoalError
from qual_agent.config import simulated_config
from qual_agent.report.glossary import Glossary
from qual_agent.report.subject import Subject
from qual_agent.report.text import overview, wrapped


def test_one_screen_says_what_force_moves_the_arm_and_where_the_hand_must_be(pusher, saved):
    screen = "\n".join(wrapped(line, 80) for line in overview(Subject.read(saved(pusher))))
    assert len(screen.splitlines()) <= 24
    assert max(map(len, screen.splitlines())) <= 80
    words = " ".join(screen.split())
    assert "The hand moves right: u_x above 300 N makes h_x increase, 100% of 30 times" in words
    left = "The block moves left: d below 0.002 m makes b_x decrease, 95% of 20 times, when c_x is between 0.05 and"
    assert f"{left} 0.06 m (hand right of the block)" in words


def test_without_a_config_every_rule_reads_as_the_agent_prints_it(panel, saved, qual_agent):
    agent = panel()
    lines = [line.strip() for line in qual_agent("explain", saved(agent), "--all").splitlines()]
    assert {str(rule) for rule in agent.rules()} <= set(lines)
    assert lines[2] == str(agent.rules()[0])
    assert "mx: -0.2, 0, 0.2" in lines


def test_an_agent_that_knows_nothing_says_so(saved, qual_agent):
    file = saved(Agent({"u": (-1, 1)}, ["x"]))
    assert qual_agent("explain", file.parent) == "In 0 steps (0 s) it has found no rules yet.\n"
    assert "Missing: x is not seen" in qual_agent("explain", file, "--goal", "x > 1")


def test_json_has_every_rule_and_landmark(pusher, saved, qual_agent):
    agent, data = pusher, json.loads(qual_agent("explain", saved(pusher), "--json"))
    told = [(rule["effect"]["text"], rule["reliability"], rule["trials"]) for rule in data["rules"]]
    assert told == [(str(rule.effect), rule.reliability, rule.trials) for rule in agent.rules()]
    assert [mark["value"] for mark in data["landmarks"]["u_x"]] == list(map(float, agent.landmarks("u_x")))
    assert (data["units"]["u_x"], data["units"]["c_y"]) == ("N", "m")


def test_a_chain_ends_in_the_motors(pusher, saved, qual_agent):
    lines = qual_agent("explain", saved(pusher), "--goal", "b_x decreasing").splitlines()
    assert lines[0] == "Goal: b_x decreasing (the block moves left)"
    assert lines[2] == "  Policy: steering c_x and c_y reaches the place where d makes b_x decrease, untried"
    assert lines[3] == "  Reach: c_x is between 0.05 and 0.06 m (hand right of the block)"
    assert lines[-1].startswith("  Then: u_x below -300 N makes c_x decrease")


@pytest.mark.parametrize(
    ("goal", "reachable"),
    [("b_y increasing", True), ("b_y decreasing", False), ("b_y < -0.1", False), ("d steady", True)],
)
def test_a_goal_is_called_reachable_just_when_an_attempt_would_set_out(pusher, saved, qual_agent, goal, reachable):
    answer = json.loads(qual_agent("explain", saved(pusher), "--goal", goal, "--json"))
    attempt = pusher.attempt(goal)
    attempt.step({"h_x": 0.2, "h_y": 0, "b_x": 0, "b_y": 0, "c_x": 0.2, "c_y": 0, "d": 0.15, "h_a": 1, "b_a": 1})
    assert answer["reachable"] == reachable == (not attempt.unreachable)
    assert reachable or answer["missing"] in attempt.reason


def test_a_touch_is_reached_by_going_to_where_touches_happen(pusher, saved, qual_agent):
    chain = qual_agent("explain", saved(pusher), "--goal", "d < 0.003")
    assert "Reach: c_" in chain
    assert "Missing" not in chain


def test_a_missing_link_is_named_however_deep_it_lies(panel, saved, qual_agent):
    agent = panel()
    rules = tuple(rule for rule in agent.knowledge.rules if rule.effect.variable != "one")
    agent.knowledge = replace(agent.knowledge, rules=rules)
    lines = qual_agent("explain", saved(agent), "--goal", "three is true").splitlines()
    assert lines[lines.index("    First: one is true") + 1].startswith("      Missing: no rule makes one true")


def test_rules_that_need_each_other_make_a_chain_with_an_end(panel, saved, qual_agent):
    agent = panel()
    *others, one, two, three = agent.knowledge.rules
    one = replace(one, regions=(replace(one.regions[0], conditions=(three.effect,)),))
    agent.knowledge = replace(agent.knowledge, rules=(*others, one, two, three))
    chain = qual_agent("explain", saved(agent), "--goal", "three is true")
    assert "would be needed to bring itself about" in chain
    assert "Rule: as above" in chain


def test_mistakes_are_named(pusher, saved, qual_agent, tmp_path):
    with pytest.raises(FileError, match=r"agent\.json: No such file"):
        qual_agent("explain", tmp_path)
    with pytest.raises(GoalError, match='Did you mean "b_x"'):
        qual_agent("explain", saved(pusher), "--goal", "bx decreasing")


def test_units_are_claimed_only_where_the_config_gives_them():
    config = simulated_config()
    setup = config.setup()
    assert Glossary.of(setup).terms.keys() == {*config.perception.continuous, *config.perception.nominal, "u_x", "u_y"}
    assert Glossary.of(setup | {"motor.max_effort": 5.0})["u_x"].unit == ""
    assert Glossary.of(setup | {"motor.interface": "position"})["u_x"].unit == ""
    assert Glossary.of(setup | {"perception.camera": {"points": []}})["h_x"].unit == "px"
    assert not Glossary.of({"perception.camera": "someone else's"}).terms


def test_explaining_loads_no_slow_library(pusher, saved):
    command = [sys.executable, "-X", "importtime", "-m", "qual_agent.cli", "explain", saved(pusher)]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"cv2", "scipy", "matplotlib", "jinja2"}
