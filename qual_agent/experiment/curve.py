"""The learning curve: when it gets a point, and what the point says."""

from collections.abc import Sequence

from qual_agent.experiment.records import CurvePoint
from qual_agent.experiment.trials import Outcome, success_rate
from qual_agent.learner.agent import Agent

CURVE_TRIALS = 20
"""Enough to show the curve's shape, and few enough not to slow the run. The last point rests on all the trials."""
FIRST_SPACING = 500
"""Steps between points. It doubles each time that there have been `POINTS_PER_SPACING` of its length."""
POINTS_PER_SPACING = 8


def is_checkpoint(step: int) -> bool:
    """Every 500 steps up to 4,000, every 1,000 up to 8,000, and so on, so that a long run has few points."""
    doublings = (step // (FIRST_SPACING * POINTS_PER_SPACING)).bit_length()
    return step % (FIRST_SPACING << doublings) == 0


def curve_point(agent: Agent, outcomes: Sequence[Outcome] = ()) -> CurvePoint:
    return CurvePoint(
        step=agent.steps,
        landmarks=sum(len(agent.landmarks(name)) for name in (*agent.motors, *agent.continuous)),
        rules=len(agent.rules()),
        trials=sum(outcome.trial.regime == "hard" for outcome in outcomes),
        hard=success_rate(outcomes, "hard"),
    )
