"""What a run folder's files hold, apart from the agent. docs/experiments.md describes them for other programs."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

from qual_agent.experiment.trials import Outcome, success_rate
from qual_agent.worlds.world import Layout, Pose

CLIP_DECIMALS = 4
"""A tenth of a millimetre, which is finer than any film of a trial shows."""


class Result(BaseModel):
    """How a run ended. The rates are None where there were no trials, as after a recording."""

    steps: int
    trials: int
    """Of each regime."""
    hard: float | None
    uniform: float | None
    world: str
    wall_seconds: float
    seed: int

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], *, steps: int, world: str, wall_seconds: float, seed: int) -> Self:
        return cls(
            steps=steps,
            trials=sum(outcome.trial.regime == "hard" for outcome in outcomes),
            hard=success_rate(outcomes, "hard"),
            uniform=success_rate(outcomes, "uniform"),
            world=world,
            wall_seconds=round(wall_seconds, 2),
            seed=seed,
        )


class LoggedDiscovery(BaseModel):
    step: int
    kind: str
    text: str


class CurvePoint(BaseModel):
    """What the agent knew at a step, and how it did in hard trials, if any were run then."""

    step: int
    landmarks: int
    rules: int
    trials: int = 0
    hard: float | None = None


class Clip(BaseModel):
    """A trial's true poses, one a step, by an agent that was `step` steps old."""

    step: int
    block: str
    direction: str
    won: bool
    reason: str
    hand: list[Pose]
    blocks: dict[str, list[Pose | None]]

    @classmethod
    def of(cls, outcome: Outcome, step: int) -> Self:
        trial, trace = outcome.trial, outcome.trace
        return cls(
            step=step,
            block=trial.block,
            direction=trial.direction.name.lower(),
            won=outcome.won,
            reason=outcome.reason,
            hand=[_rounded(poses.hand) for poses in trace],
            blocks={name: [(at := poses.blocks[name]) and _rounded(at) for poses in trace] for name in trial.places},
        )


class Clips(BaseModel):
    layout: Layout
    clips: list[Clip]


def _rounded(pose: Pose) -> Pose:
    return Pose(*(round(value, CLIP_DECIMALS) for value in pose))
