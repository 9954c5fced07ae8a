"""The kinds of learner that a study compares: a profile of the agent, or the tile-coding baseline."""

import math
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Protocol

from qual_agent.errors import InputError
from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.baseline import Baseline
from qual_agent.experiment.loop import Player, attempts, explore
from qual_agent.learner.agent import Agent
from qual_agent.worlds.mujoco import MujocoWorld

TILES = "tiles"
"""The baseline's kind. "tiles=0.6" sets its tile width, and "tiles=0.6,0.5" its step size α as well."""


class Contestant(Protocol):
    def learn(self, steps: int, seed: int) -> None:
        """Go on learning, in a fresh MuJoCo world."""

    def player(self, seed: int) -> Player: ...

    def save(self, path: Path) -> None: ...


class SelfTaught:
    """An agent, which explores and is never told of the task."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._world = agent, MujocoWorld()

    def learn(self, steps: int, seed: int) -> None:
        self._agent.interrupt()
        for _ in islice(explore(self._agent, MujocoWorld(), seed), steps):
            pass

    def player(self, seed: int) -> Player:
        return attempts(self._agent, self._world)

    def save(self, path: Path) -> None:
        self._agent.save(path)


def contestant(kind: str, seed: int, snapshot: Path | None = None) -> Contestant:
    """A new learner of a kind, or the one that was saved in `snapshot`."""
    name, _, settings = kind.partition("=")
    if name == TILES:
        return Baseline.load(snapshot) if snapshot else Baseline(*_numbers(settings))
    return SelfTaught(Agent.load(snapshot) if snapshot else new_agent(MujocoWorld(), seed, profile=kind))


def _numbers(settings: str) -> list[float]:
    with suppress(ValueError):
        numbers = [float(part) for part in settings.split(",")] if settings else []
        if len(numbers) <= 2 and all(0 < number < math.inf for number in numbers):
            return numbers
    raise InputError(f'Give {TILES}=WIDTH or {TILES}=WIDTH,ALPHA with numbers above 0, unlike "{settings}"')
