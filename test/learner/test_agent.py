import math
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

from qual_agent import Agent, InputError
from qual_agent.experiment.families import score, train
from qual_agent.experiment.loop import explore
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

PUSHES = ("b_x decreasing", "b_x increasing", "b_y increasing")


def test_it_finds_the_dead_bands_within_ten_percent(pusher):
    for motor in pusher.motors:
        assert [float(mark) for mark in pusher.landmarks(motor)] == pytest.approx([-300, 0, 300], rel=0.1)


def test_it_finds_contact_and_the_limits_of_its_reach(pusher):
    assert any(0 <= float(mark) < 0.005 for mark in pusher.landmarks("d"))
    limits = [float(mark) for mark in pusher.landmarks("h_x")]
    assert [limits[0], limits[-1]] == pytest.approx([-0.2, 0.2], abs=0.005)


@pytest.mark.parametrize("goal", PUSHES)
def test_each_push_has_a_rule_from_contact_whose_context_is_where_the_hand_is(pusher, goal):
    rule = next(rule for rule in pusher.rules() if str(rule.effect) == goal)
    assert (rule.cause.variable, rule.context) == ("d", ("c_x", "c_y"))
    assert str(rule).startswith("d below ")
    assert goal in [skill.goal for skill in pusher.skills()]


def test_one_seed_gives_one_agent_and_another_seed_another(tmp_path):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        train(PushingWorld(Physics()), 800, seed).save(tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "again").read_bytes() != (tmp_path / "other").read_bytes()


def test_watching_another_agent_is_enough_to_learn_to_push():
    world = PushingWorld(Physics())
    watcher = Agent(world.motors, world.continuous, world.nominal)

    class Teacher(Agent):
        def step(self, observation):
            command = super().step(observation)
            watcher.watch(observation, command)
            return command

        def interrupt(self):
            super().interrupt()
            watcher.interrupt()

    train(world, 4_000, 3, Teacher(world.motors, world.continuous, world.nominal, seed=3))
    assert score(watcher, world, 15, seed=0) >= 0.8


def test_practice_leaves_the_block_where_it_is_asked_to_keep_it(pusher, scene):
    pusher.keep = "-0.08 < b_x < 0.08 and 0.09 < b_y < 0.21"
    seen = list(islice(explore(pusher, scene(), seed=0), 1_500))
    assert np.ptp([each["b_x"] for each in seen]) > 0.02
    beyond = [max(abs(each["b_x"]) - 0.08, abs(each["b_y"] - 0.15) - 0.06) for each in seen]
    assert np.median(beyond) < 0
    assert max(beyond) < 0.05


def test_a_motor_that_does_not_rest_at_zero_is_learned_and_rests_where_it_should():
    agent, level = Agent({"valve": (1000, 2000, 1500)}, ["level"]), 0.0
    for _ in range(600):
        level += (agent.step({"level": level})["valve"] - 1500) / 5000
    assert agent.rest() == {"valve": 1500}
    assert agent.attempt("level decreasing").step({"level": level})["valve"] < 1500


def test_wild_readings_neither_move_a_command_out_of_range_nor_spoil_what_is_learned_or_saved(tmp_path):
    world, random = PushingWorld(Physics()), np.random.default_rng(0)

    class Misled(Agent):
        def step(self, observation):
            name = random.choice(list(observation))
            wild = [math.nan, math.inf, 1e9, -1e9, 1e99, *[1e-9] * (name in self.continuous)]
            command = super().step(observation | {name: random.choice(wild)} if random.random() < 0.03 else observation)
            assert all(-500 <= value <= 500 for value in command.values())
            return command

    train(world, 4_000, 0, Misled(world.motors, world.continuous, world.nominal)).save(tmp_path / "agent.json")
    assert score(Agent.load(tmp_path / "agent.json"), world, 15, seed=0) >= 0.9


def test_a_long_idle_spell_costs_no_skill(pusher):
    world = PushingWorld(Physics())
    for _ in range(7_500):
        pusher.watch(world.observe(), pusher.rest())
    assert score(pusher, world, 15, seed=0) >= 0.9


def test_events_name_what_just_happened(pusher):
    for x in (0.19, 0.19, 0.19, 0.25):
        pusher.watch({"h_x": x, "b_a": x < 0.2}, pusher.rest())
    events = [str(event) for event in pusher.events]
    assert {"h_x increasing", "b_a is false", "h_x at 0.2"} <= set(events)
    pusher.interrupt()
    pusher.watch({"h_x": 0.0, "b_a": True}, pusher.rest())
    assert pusher.events == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"motors": {}}, "1 to 16 motors"),
        ({"motors": {"u": (1, 2)}}, r"\(low, high, rest\)"),
        ({"motors": {"u": (1, -1)}}, "low below high"),
        ({"motors": {"u": 5}}, r"needs \(low, high\)"),
        ({"continuous": ["u"]}, "more than one variable"),
        ({"continuous": "xy"}, "lists of names"),
        ({"continuous": [f"v{n}" for n in range(501)]}, "1 to 500"),
        ({"profile": "papre"}, 'Did you mean "paper"'),
        ({"period": 0}, "period"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Agent(**{"motors": {"u": (-1, 1)}, "continuous": ["x"]} | arguments)


@pytest.mark.parametrize(
    ("observation", "cause"),
    [({"x": "far"}, "must be a number"), ({"on": 0.5}, "whole number"), ({"X": 1}, "expected names"), ([1], "list")],
)
def test_a_bad_observation_is_refused_and_not_counted(observation, cause):
    agent = Agent({"u": (-1, 1)}, ["x"], ["on"])
    with pytest.raises(InputError, match=cause):
        agent.step(observation)
    assert agent.steps == 0


def test_the_agent_loads_no_ros_simulator_camera_or_plotting_library():
    heavy = "{'rclpy', 'gz', 'mujoco', 'cv2', 'matplotlib'}"
    code = f"import sys; from qual_agent import Agent; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
