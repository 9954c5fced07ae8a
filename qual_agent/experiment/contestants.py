"""The kinds of learner that a study compares: a profile of the agent, or the tile-coding baseline."""

import math
from itertools import islice
from pathlib import Path
from typing import Protocol

from qual_agent.errors import InputError
from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.baseline import TILE_WIDTH, Baseline
from qual_agent.experiment.loop import Player, attempts, explore
from qual_agent.learner.agent import Agent
from qual_agent.worlds.mujoco import MujocoWorld

TILES = "tiles"
"""The baseline's kind. "tiles=0.1" sets its tile width."""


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
    name, _, width = kind.partition("=")
    if name == TILES:
        return Baseline.load(snapshot) if snapshot else Baseline(_metres(width) if width else TILE_WIDTH)
    return SelfTaught(Agent.load(snapshot) if snapshot else new_agent(MujocoWorld(), seed, profile=kind))


def _metres(text: str) -> float:
    try:
        if 0 < (width := float(text)) < math.inf:
            return width
    except ValueError:
        pass
    raise InputError(f'A tile width is a number of metres above 0, as in {TILES}={TILE_WIDTH}, unlike "{text}"')
