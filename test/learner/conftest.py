import json

import pytest

from qual_agent import Agent
from qual_agent.experiment.families import train
from qual_agent.worlds.toy.pushing import Physics, PushingWorld
from qual_agent.worlds.world import Pose


@pytest.fixture(scope="session")
def saved_pusher(tmp_path_factory):
    path = tmp_path_factory.mktemp("learner") / "agent.json"
    train(PushingWorld(Physics()), 4_000, seed=0).save(path)
    return path


@pytest.fixture
def pusher(saved_pusher):
    """An agent that has learned to push. Each test gets its own copy."""
    return Agent.load(saved_pusher)


@pytest.fixture
def edited(saved_pusher, tmp_path):
    """Loads that agent after a function has changed its file's JSON."""

    def load(edit):
        document = json.loads(saved_pusher.read_text())
        edit(document)
        (tmp_path / "edited.json").write_text(json.dumps(document))
        return Agent.load(tmp_path / "edited.json")

    return load


@pytest.fixture
def scene():
    """Makes a world with the hand at the left, and the block in the middle."""

    def make(**physics):
        world = PushingWorld(Physics(start=(-0.15, 0.15), **physics))
        world.place("b", Pose(0.0, 0.15))
        return world

    return make


@pytest.fixture
def pursue():
    """Runs an attempt to its end, and gives it with every observation that it saw."""

    def run(agent, world, goal, max_steps=300):
        attempt, seen = agent.attempt(goal, max_steps), []
        while attempt.status == "running":
            seen.append(world.observe())
            world.step(attempt.step(seen[-1]))
        return attempt, seen

    return run
