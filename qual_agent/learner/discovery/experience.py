"""What came of the agent's own tries: the rules of its policies, and the occasions that its skills are judged on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from qual_agent.learner.discovery.cuts import best_cut, evidence
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Run, Try
from qual_agent.learner.knowledge.rules import SUFFICIENTLY_RELIABLE, PolicyRule, Region, Tally
from qual_agent.learner.knowledge.skills import Occasion
from qual_agent.learner.qualitative.arrays import Flags, Floats
from qual_agent.learner.qualitative.conditions import Interval, State
from qual_agent.learner.qualitative.landmarks import Landmark

RUNS_KEPT = 80  # of each policy; the latest, so that its rule follows a world that changes
OCCASIONS_KEPT = 200  # of each goal, which measure any chance to within 7 points, 19 times in 20
SURPRISE = 5.0  # nats of evidence for a condition, beyond what the best of so many variables gives by luck
LEAST_STRETCHES = 4  # of failures, with fewer of which no condition can have that much


@dataclass
class Experience:
    runs: dict[str, list[Run]] = field(default_factory=dict)  # by the key of the rule whose policy it is
    occasions: dict[str, list[Occasion]] = field(default_factory=dict)  # by the goal's text

    def count(self, tried: Try, began: int, known: Knowledge) -> None:
        """Add a try to the occasion that began at an age, unless the goal has been reached on it already.

        Practice drives things to the edge of reach and goes on trying there, which says little of anywhere else.
        """
        if tried.cramped:
            return
        for goal in {str(rule.effect) for rule in known.rules if rule.key == tried.rule}:
            occasions = self.occasions.setdefault(goal, [])
            now = occasions.pop() if occasions and occasions[-1].began == began else Occasion(began, 0, False)
            occasions.append(now if now.worked else Occasion(began, now.failures + (not tried.worked), tried.worked))
            del occasions[:-OCCASIONS_KEPT]

    def revise(self, run: Run, known: Knowledge) -> Knowledge:
        """This knowledge, with a policy's rule found afresh after one more run."""
        if run.rule not in known.policy_rules:
            return known
        runs = self.runs[run.rule] = [*self.runs.get(run.rule, ()), run][-RUNS_KEPT:]
        revised = _fitted(known.policy_rules[run.rule], runs, known)
        return replace(known, policy_rules=known.policy_rules | {run.rule: revised})

    def follow(self, reviewed: Knowledge, before: Knowledge) -> Knowledge:
        """A review's knowledge, with a policy's rule for each rule that has a place. A rule may go and come back."""
        policy_rules = {
            key: replace(before.policy_rules[key], cause=untried.cause)
            if key in before.policy_rules
            else _fitted(untried, self.runs.get(key, ()), reviewed)
            for key, untried in reviewed.untried_policies().items()
        }
        return replace(reviewed, policy_rules=policy_rules)


def _fitted(rule: PolicyRule, runs: Sequence[Run], known: Knowledge) -> PolicyRule:
    """Conditions are added one at a time, for as long as the evidence bears one out."""
    inside, conditions = list(runs), list[State]()
    while found := _best_condition(inside, {each.variable for each in conditions}, known):
        conditions.append(found)
        inside = [run for run in inside if found.holds(run.start.get(found.variable, math.nan))]
    within, everywhere = (Tally(sum(run.arrived for run in each), len(each)) for each in (inside, runs))
    elsewhere = Tally(everywhere.successes - within.successes, everywhere.trials - within.trials)
    return replace(rule, regions=(Region(tuple(conditions), within),), elsewhere=elsewhere)


def _best_condition(runs: Sequence[Run], used: set[str], known: Knowledge) -> State | None:
    # Runs in a row that end alike have probably one reason, and whatever drifts would seem to explain them. So each
    # such stretch weighs as one run.
    stretches = [len(list(alike)) for _, alike in groupby(run.arrived for run in runs)]
    if len(stretches) < 2 * LEAST_STRETCHES:
        return None
    arrived, weights = np.array([run.arrived for run in runs]), 1 / np.repeat(stretches, stretches)
    best, most = None, SURPRISE + math.log(len(known.variables.sensed))
    for name in (name for name in known.variables.sensed if name not in used):
        values = np.array([run.start.get(name, math.nan) for run in runs])
        if condition := _propose(name, values, arrived, known):
            holds = condition.holds(values)
            gain = evidence(*(weights @ each for each in (holds & arrived, holds & ~arrived, arrived, ~arrived)))
            if gain > most and arrived[~holds].mean() < SUFFICIENTLY_RELIABLE:
                best, most = condition, gain
    return best


def _propose(name: str, values: Floats, arrived: Flags, known: Knowledge) -> State | None:
    seen = ~np.isnan(values)
    cut = best_cut(values[seen & arrived], values[seen & ~arrived])
    if cut is None:
        return None
    if name in known.variables.nominal:
        kinds, counts = np.unique(values[arrived & cut.covers(values)], return_counts=True)
        return known.senses.value(name, int(kinds[counts.argmax()]))
    under, over = values[values < cut.low], values[values > cut.high]
    above = Landmark.between(cut.low, float(under.max())) if len(under) else None
    below = Landmark.between(cut.high, float(over.min())) if len(over) else None
    return Interval(name, above, below) if above or below else None
