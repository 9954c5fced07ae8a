from itertools import islice
from statistics import median

import pytest

from qual_agent import Agent
from qual_agent.experiment.families import score, train
from qual_agent.experiment.loop import explore
from qual_agent.worlds.toy.pushing import Physics, PushingWorld


def test_most_agents_can_push_after_forty_seconds():
    worlds = [PushingWorld(Physics()) for _ in range(5)]
    assert median(score(train(world, 800, seed), world, 10, seed) for seed, world in enumerate(worlds)) >= 0.9


def test_the_limits_are_found_in_the_hands_own_place_not_in_its_place_beside_the_block():
    world = PushingWorld(Physics())
    agent = train(world, 1_000, seed=1, agent=Agent(world.motors, world.continuous[::-1], world.nominal, seed=1))
    limits = {str(each) for rule in agent.knowledge.steering.rules for each in rule.context}
    assert limits == {"h_x", "h_y"}
    assert [float(mark) for mark in agent.landmarks("h_x")] == pytest.approx([-0.2, 0.2], abs=0.005)


def test_practice_leaves_the_block_about_where_it_is_to_be_kept():
    world = PushingWorld(Physics())
    agent = Agent(world.motors, world.continuous, world.nominal, keep="-0.08 < b_x < 0.08 and 0.1 < b_y < 0.2")
    later = list(islice(explore(agent, world, seed=0), 2_000, 4_000))
    assert len({round(seen["b_x"], 3) for seen in later}) > 20
    assert all(abs(seen["b_x"]) < 0.13 and 0.05 < seen["b_y"] < 0.25 for seen in later)
