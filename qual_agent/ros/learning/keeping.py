"""Which agent the node starts with, and where it is kept."""

import os
import time
from pathlib import Path

from qual_agent import Agent
from qual_agent.config import Config
from qual_agent.errors import FileError
from qual_agent.ros.learning.settings import AgentSettings, LearnerSettings
from qual_agent.worlds.tray import SimulatedTray

VARIABLES = ("continuous", "nominal")


class KeptAgent:
    """An agent with its file. An existing file is resumed, and never replaced by another agent."""

    def __init__(self, settings: LearnerSettings, config: Config, *, has_config_file: bool) -> None:
        self.file = (settings.agent or _new_file()).expanduser()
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


def _new_file() -> Path:
    home = Path(os.environ.get("ROS_HOME") or "~/.ros")
    return home / "qual_agent" / f"agent-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.json"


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
    asked = _create(settings)
    for name in ("motors", *VARIABLES, "period"):
        has, wanted = (_comparable(getattr(one, name)) for one in (agent, asked))
        if name in settings.model_fields_set and has != wanted:
            raise FileError(f"{file} is for another robot: it has {name} {has}, and the parameters say {wanted}")
    return agent


def _comparable(value: object) -> object:
    return sorted(value) if isinstance(value, tuple) else value
