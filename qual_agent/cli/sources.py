"""Where the steps of `learn` come from. Each source imports its own optional library."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qual_agent.config import simulated_config
from qual_agent.errors import FileError
from qual_agent.experiment.agents import load_agent, new_agent
from qual_agent.experiment.loop import explore, explore_episodes, watch
from qual_agent.experiment.trials import TRIALS
from qual_agent.learner.agent import Agent
from qual_agent.recordings.recording import Recording
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.world import Observation, Robot, TrayWorld

PERIOD_TOLERANCE = 0.1
"""A share. Recorded periods jitter, and speeds that are off by this much still steer well."""


@dataclass(frozen=True)
class Source:
    name: str
    """What result.json calls the world."""
    robot: Robot
    period: float
    experience: Callable[[Agent], Iterator[Observation]]
    """Gives the agent a step for each item taken."""
    length: int | None = None
    """How many steps there are, if they end."""
    arena: TrayWorld | None = None
    """Where trials are run. It is not the world that the agent learns in, which they would disturb."""
    trials: int = 0
    setup: dict[str, Any] = field(default_factory=dict)
    """What the variables and commands mean, where that is known. It keeps a simulator's agent off a real arm."""

    def agent(self, seed: int, profile: str) -> Agent:
        """A new agent for this source."""
        agent = new_agent(self.robot, seed, profile, self.period)
        agent.setup = self.setup
        return agent

    def resumed(self, path: Path) -> Agent:
        """A saved agent, provided that its steps and commands mean the same here."""
        agent = load_agent(path, self.robot)
        if not math.isclose(agent.period, self.period, rel_tol=PERIOD_TOLERANCE):
            advice = f". Give --period {agent.period:g}" if self.length else ""
            raise FileError(f"{path} takes steps of {agent.period:g} s, but here they are {self.period:g} s{advice}")
        for name, (low, high, *_) in self.robot.motors.items():
            its = agent.motors[name]
            if low < its.low or high > its.high:
                raise FileError(
                    f'{path} knows "{name}" from {its.low:g} to {its.high:g}, but here it goes from {low:g} to '
                    f"{high:g}. Learn afresh, and give a recording's whole range with --motor {name}=LOW:HIGH"
                )
        return agent


def from_tray(seed: int, trials: int | None) -> Source:
    from qual_agent.worlds.mujoco import MujocoWorld

    world = MujocoWorld()
    return Source(
        "mujoco",
        world,
        DIMENSIONS.period,
        lambda agent: explore(agent, world, seed),
        arena=MujocoWorld(),
        trials=TRIALS if trials is None else trials,
        setup=simulated_config().setup(),
    )


def from_gym(name: str, seed: int, names: Sequence[str]) -> Source:
    from qual_agent.worlds.gym import GymWorld

    world = GymWorld(name, seed, names)
    return Source(name, world, world.period or DIMENSIONS.period, lambda agent: explore_episodes(agent, world))


def from_recording(recording: Recording) -> Source:
    return Source(
        "recording", recording, recording.period, lambda agent: watch(agent, recording.steps()), recording.length
    )
