"""The learner node's parameters."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from qual_agent.config import Config
from qual_agent.worlds.tray import SimulatedTray

Mode = Literal["learn", "act", "watch"]


class AgentSettings(BaseModel, extra="forbid", allow_inf_nan=False):
    """What a new agent is made from. A loaded agent brings its own."""

    motors: dict[str, tuple[float, float] | tuple[float, float, float]] = Field(
        dict(SimulatedTray.motors), description="For each motor, [low, high] or [low, high, rest]."
    )
    continuous: list[str] = Field(list(SimulatedTray.continuous), description="The variables that are numbers.")
    nominal: list[str] = Field(
        list(SimulatedTray.nominal), description="The variables that are booleans or small integers."
    )
    period: float = Field(0.05, ge=0.001, le=60, description="Seconds between the observations that are taken.")
    seed: int = Field(0, ge=0, description="Of the agent's random numbers.")
    profile: str = Field("default", description="`default`, or `paper` for the method as published.")
    keep: str = Field("", description="A goal that the agent keeps true while it explores.")


class LearnerSettings(AgentSettings):
    mode: Mode = Field("learn", description="`learn`, `act` (rest, but for goals) or `watch` (learn from `command`).")
    agent: Path | None = Field(
        None, description="Where the agent is saved, and resumed from. Default: a new file in ~/.ros/qual_agent."
    )
    start_from: Path | None = Field(None, description="An agent to begin with, until `agent` exists. It is only read.")
    save_interval: float = Field(30.0, ge=1, description="Seconds between saves.")
    time_limit: float = Field(60.0, gt=0, le=86_400, description="Seconds for a goal that brings no limit of its own.")
    observation_timeout: float = Field(
        2.0, ge=0, description="Seconds without an observation after which a goal fails. 0 waits for ever."
    )
    needs_motor: bool = Field(False, description="Learn nothing until `motor_ready` has been heard.")
    accept_setup: bool = Field(False, description="Use an agent that learned with another camera or arm set-up.")


def settings_for_arm(config: Config) -> dict[str, object]:
    """What an arm's config file says about its learner."""
    return {
        "motors": config.motor.motors,
        "continuous": config.perception.continuous,
        "nominal": config.perception.nominal,
        "keep": config.keep or "",
        "needs_motor": True,
    }
