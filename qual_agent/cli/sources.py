"""Where the steps of `learn` come from. Each source imports its own optional library."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qual_agent.config import simulated_config
from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.loop import explore, explore_episodes, watch
from qual_agent.experiment.trials import TRIALS
from qual_agent.learner.agent import Agent
from qual_agent.recordings.recording import Recording
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.world import Observation, Robot, TrayWorld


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


def from_recording(
    path: Path,
    motors: Sequence[str],
    nominal: Sequence[str],
    ignore: Sequence[str],
    period: float | None,
    namespace: str | None,
) -> Source:
    recording = Recording(path, motors=motors, nominal=nominal, ignore=ignore, period=period, namespace=namespace)
    return Source(
        "recording", recording, recording.period, lambda agent: watch(agent, recording.steps()), recording.length
    )
