"""Skills: how likely an attempt at a goal is to succeed, judged from practice.

The plain share of tries that worked would mislead in three ways. An attempt tries again, so a slip costs it nothing.
Practice tries most while something is broken, so failures come in crowds. And a rule that works is soon left alone, so
its tries are few. Hence tries are grouped into occasions, and two chances are fitted: that an occasion allows the goal
at all, and that a try then works. What was seen of the rule itself is the prior for both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Rule

MOST_TRIES = 4  # at one effect, before the goal that needs it is told
MOST_SETBACKS = 3  # times that every way to its goal may fail before an attempt gives up
PRIOR_OCCASIONS, PRIOR_TRIES = 3, 2  # how many of each the rule's own count is worth
LASTING = 0.1  # share of a rule's failures that no retry mends, until practice shows otherwise; most are grazes
FITTING_ROUNDS = 30  # of expectation-maximisation, which settles to a tenth of a point in about 20


@dataclass(frozen=True)
class Occasion:
    """The tries at one goal from a fresh start, up to the first that worked."""

    began: int  # the agent's age
    failures: int
    worked: bool


@dataclass(frozen=True)
class Skill:
    """A goal that has a rule, and the chance that an attempt reaches it, of those that do not find it unreachable."""

    goal: str
    reliability: float
    trials: int  # the occasions on which it was practised

    def __str__(self) -> str:
        basis = f"practised {self.trials} time{'s' * (self.trials > 1)}" if self.trials else "not practised yet"
        return f"{self.goal}: {self.reliability:.0%}, {basis}"


def skills(known: Knowledge, occasions: Mapping[str, Sequence[Occasion]], age: int) -> list[Skill]:
    """The most useful first. `occasions` are by the goal's text."""
    found = []
    for effect in dict.fromkeys(rule.effect for rule in known.by_usefulness()):
        practised = occasions.get(str(effect), ())
        expected = max(_expected(rule, known) for rule in known.rules_for(effect))
        found.append(Skill(str(effect), reliability(practised, expected, age), len(practised)))
    return found


def reliability(occasions: Sequence[Occasion], expected: float, age: int) -> float:
    """The chance that one of an attempt's tries works. `expected` is that of one try, before any was made."""
    if not expected:
        return 0.0
    # An agent gets better, so an occasion weighs less the earlier in the first half of its life it came.
    weights = np.minimum([2 * each.began / max(age, 1) for each in occasions], 1.0)
    won = np.array([each.worked for each in occasions], dtype=bool)
    failures = np.array([each.failures for each in occasions])
    allowed = expected_allowed = 1 - LASTING * (1 - expected)
    works, wins = expected, weights @ won
    for _ in range(FITTING_ROUNDS):
        unlucky = allowed * (1 - works) ** failures
        shares = weights * np.where(won, 1.0, unlucky / (unlucky + 1 - allowed))  # of each, that allowed the goal
        allowed = (shares.sum() + PRIOR_OCCASIONS * expected_allowed) / (weights.sum() + PRIOR_OCCASIONS)
        works = (wins + PRIOR_TRIES * expected) / (wins + shares @ failures + PRIOR_TRIES)
    return float(allowed * (1 - (1 - works) ** (MOST_TRIES * MOST_SETBACKS)))


def _expected(rule: Rule, known: Knowledge) -> float:
    """The chance of a whole try by the rules' own counts: of getting to the place, and of the effect there."""
    if not known.needs_policy(rule):
        return rule.tally.estimate
    policy = known.policy_rules.get(rule.key)
    return rule.tally.estimate * policy.tally.hope if policy else 0.0
