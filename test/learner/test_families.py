"""One quick case of each row of benchmarks/families.py."""

from dataclasses import replace

import pytest

from qual_agent import Agent
from qual_agent.experiment.families import FAMILIES, score, train
from qual_agent.worlds.toy.panel import Device, PanelWorld
from qual_agent.worlds.toy.pushing import Physics, PushingWorld


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.needs("mujoco") if name == "paper" else ()) for name in FAMILIES]
)
def test_default_settings_master_a_world_of_each_family(name):
    family = FAMILIES[name]
    world = family.draw(3)
    agent = train(world, family.steps, seed=3)
    assert score(agent, world, 20, seed=3) >= family.worst
    assert len(agent.rules()) < 50
    assert not any("extra_" in str(rule) for rule in agent.rules())


@pytest.mark.parametrize("change", [{"dead_bands": (0.8, 0.3)}, {"signs": (-1, 1)}, {"block_size": 0.09}], ids=str)
def test_it_adapts_when_the_robot_or_the_block_changes(pusher, change):
    world = PushingWorld(replace(Physics(), **change))
    assert score(train(world, 3_000, 1, pusher), world, 20, seed=1) >= 0.9


def test_it_learns_to_push_with_no_sense_of_contact():
    world = PushingWorld(Physics())
    agent = Agent(world.motors, [name for name in world.continuous if name != "d"], world.nominal)
    assert score(train(world, 5_000, 0, agent), world, 20, seed=0) >= 0.9


def test_it_chains_three_rules_one_of_which_works_in_two_separate_places():
    devices = [
        Device("power", "toggle", places=(((0.1, 0.25),), ((0.75, 0.9),)), press=("m1", 0.5)),
        Device("unlocked", "latch", places=(((0.4, 0.55),),), press=("m1", -0.5), needs="power"),
        Device("door", "latch", places=(((0.6, 0.7),),), needs="unlocked"),
    ]
    world = PanelWorld(axes=1, motors=2, devices=devices, seed=0)
    agent = train(world, 10_000, seed=0)
    assert score(agent, world, 30, seed=0) == 1
    assert [len(rule.regions) for rule in agent.rules() if str(rule.effect) == "power is true"] == [2]
    world.reset()
    attempt = agent.attempt("door is true")
    attempt.step(world.observe())
    assert [rule.effect.variable for rule in attempt.chain][:3] == ["door", "unlocked", "power"]


def test_a_motor_that_works_only_once_something_is_unlocked_is_unlocked_first():
    agent = Agent({"u": (-1, 1), "key": (0, 1), "w": (-1, 1)}, ["x", "door"], ["unlocked"], seed=1)

    def after(state, command):
        x, door = state["x"] + 0.04 * command["u"], state["door"] + 0.04 * command["w"] * state["unlocked"]
        unlocked = state["unlocked"] or (0.2 < x < 0.3 and command["key"] > 0.5)
        return {"x": min(max(x, 0), 1), "door": min(max(door, 0), 1), "unlocked": unlocked}

    start = {"x": 0.0, "door": 0.0, "unlocked": False}
    for _ in range(20):
        state = start
        agent.interrupt()
        for _ in range(300):
            state = after(state, agent.step(state))
    attempt, state = agent.attempt("door > 0.5"), start
    while attempt.status == "running":
        state = after(state, attempt.step(state))
    assert attempt.status == "succeeded"


def test_a_context_takes_as_many_variables_as_the_evidence_asks_for():
    devices = [
        Device("armed", "toggle", press=("m2", -0.5)),
        Device("lamp", "momentary", places=(((0.2, 0.5), (0.5, 0.8)),), press=("m2", 0.5), needs="armed"),
    ]
    agent = train(PanelWorld(axes=2, motors=3, devices=devices, seed=0), 6_000, seed=0)
    assert [rule.context for rule in agent.rules() if str(rule.effect) == "lamp is true"] == [("x0", "x1", "armed")]


@pytest.mark.needs("mujoco")
@pytest.mark.parametrize(("name", "seed"), [("shapes", 1_002), ("paper", 2_002)], ids=["late", "early"])
def test_much_pushing_does_not_cost_it_the_variables_that_its_skills_rest_on(name, seed):
    world = FAMILIES[name].draw(seed)
    assert score(train(world, FAMILIES[name].steps, seed), world, 10, seed=0) >= 0.9


def test_a_slow_swing_is_not_put_down_to_the_habits_of_practice():
    family = FAMILIES["cluttered"]
    assert not any("extra_" in str(rule) for rule in train(family.draw(4_003), family.steps, seed=4_003).rules())


@pytest.mark.parametrize("seed", [5_001, 115], ids=["a longer lag", "regions that overlap"])
def test_a_sound_rule_is_not_given_up_for_one_that_only_fits_the_habits_of_practice(seed):
    world = PanelWorld.draw(seed)
    assert score(train(world, 10_000, seed), world, 10, seed=0) == 1
