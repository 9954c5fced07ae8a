"""Which agent the node starts with, and where it is kept."""

import os
import time
from dataclasses import astuple
from pathlib import Path

from qual_agent import Agent
from qual_agent.config import Config
from qual_agent.errors import FileError
from qual_agent.learner.qualitative.variables import Motor
from qual_agent.ros.learning.settings import AgentSettings, LearnerSettings
from qual_agent.worlds.tray import SimulatedTray

VARIABLES = ("continuous", "nominal")


class KeptAgent:
    """An agent with its file. An existing file is resumed, and never replaced by another agent."""

    def __init__(self, settings: LearnerSettings, config: Config, *, has_config_file: bool) -> None:
        self.file = (settings.agent or new_file("agent")).expanduser()
        self.source = self.file if self.file.exists() else settings.start_from
        self.agent = _load(self.source.expanduser(), settings) if self.source else _create(settings)
        if self.source and not settings.accept_setup:
            config.check_setup(self.agent.setup, self.source)
        elif has_config_file or _is_on_the_tray(self.agent):
            self.agent.setup = config.setup()
        self._saved_steps = self.agent.steps
        if settings.agent and self.source != self.file:
            self.save()  # A folder that cannot be written must show now, not after an hour of learning.

    @property
    def unsaved(self) -> bool:
        return self.agent.steps != self._saved_steps

    def save(self) -> None:
        self.agent.save(self.file)
        self._saved_steps = self.agent.steps


def new_file(kind: str) -> Path:
    """Where a node that was given no file keeps what it learns."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros")
    return home / "qual_agent" / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.json"


def _is_on_the_tray(agent: Agent) -> bool:
    return set(agent.continuous) == set(SimulatedTray.continuous)


def _create(settings: LearnerSettings) -> Agent:
    values = {name: getattr(settings, name) for name in AgentSettings.model_fields}
    if settings.model_fields_set & set(VARIABLES):
        # The paper's variables are a default only together, and a parameter file cannot hold an empty list.
        values.update({kind: [] for kind in VARIABLES if kind not in settings.model_fields_set})
    return Agent(**values)


def _load(file: Path, settings: LearnerSettings) -> Agent:
    agent = Agent.load(file)
    has = {
        "motors": {name: astuple(motor) for name, motor in agent.motors.items()},
        "period": agent.period,
        **{kind: sorted(getattr(agent, kind)) for kind in VARIABLES},
    }
    wanted = {
        "motors": {name: astuple(Motor(*ends)) for name, ends in settings.motors.items()},
        "period": settings.period,
        **{kind: sorted(getattr(settings, kind)) for kind in VARIABLES},
    }
    for name in has:
        if name in settings.model_fields_set and has[name] != wanted[name]:
            raise FileError(f"{file} is for another robot: it has {name} {has[name]}, and this one {wanted[name]}")
    if "keep" in settings.model_fields_set:
        agent.keep = settings.keep
    return agent
