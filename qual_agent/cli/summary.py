"""The opening and closing words of a run: what the agent was told, how well it did, and what it knows."""

from collections.abc import Iterator
from pathlib import Path

from qual_agent.experiment.records import Result
from qual_agent.experiment.trials import REGIMES, confidence_interval
from qual_agent.learner.agent import Agent
from qual_agent.report.glossary import Glossary

MAIN_RULES = 10
"""As many as fit on a screen, with the rates."""


def introduction(agent: Agent) -> str:
    """All that the agent is told. For a recording, this shows what was made of the file."""
    motors = [f"{name} ({motor.low:g} to {motor.high:g})" for name, motor in agent.motors.items()]
    groups = {"Motors": motors, "Continuous": agent.continuous, "Nominal": agent.nominal}
    listed = "".join(f"{kind}: {', '.join(names)}. " for kind, names in groups.items() if names)
    return f"{listed}A step is {agent.period:g} s."


def rate_line(regime: str, rate: float, trials: int) -> str:
    wins = round(rate * trials)
    low, high = confidence_interval(wins, trials)
    return f"{regime.capitalize()} trials won: {rate:.1%} ({wins} of {trials}; 95% interval {low:.1%} to {high:.1%})"


def summary(result: Result, agent: Agent, folder: Path) -> Iterator[str]:
    """The lines that end `learn` and `demo`."""
    rules, glossary = agent.rules(), Glossary.of(agent.setup)
    yield ""
    yield f"After {result.steps:,} steps, in {result.wall_seconds:.0f} s:"
    for regime in REGIMES:
        if (rate := getattr(result, regime)) is not None:
            yield f"  {rate_line(regime, rate, result.trials)}"
    yield ""
    yield f"Main rules ({min(len(rules), MAIN_RULES)} of {len(rules)}):" if rules else "It has found no rules yet."
    yield from (f"  {glossary.sentence(rule)}" for rule in rules[:MAIN_RULES])
    yield ""
    yield f"The agent and its records are in {folder}"
