"""From cuts of raw values to rules over landmarks, with their tables."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from qual_agent.learner.discovery.evidence import QUIET, Candidate, Evidence, without
from qual_agent.learner.discovery.proposers import LandmarkProposer
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Region, Rule
from qual_agent.learner.qualitative.arrays import Floats, Indices, any_between
from qual_agent.learner.qualitative.conditions import Change, Interval, State
from qual_agent.learner.qualitative.landmarks import Landmark

OPEN_SHARE = 0.1  # of the time spent beyond a bound, above which never succeeding there means something
MISSED_ONSETS = 1.5  # that the failures beyond a bound would have held if it were idle; fewer leave the end open


@dataclass(frozen=True)
class Draft:
    candidate: Candidate
    cause: str
    successes: Indices
    entry: Change | None = None
    site: Collection[str] = ()  # the variables that mark where the cause occurs, if it cannot be steered itself
    side: Interval | None = None  # the cause, where that is a motor leaving its dead band
    searched: int = 0  # conditions that were picked from many, each of which gave chance an opening

    def activations(self, evidence: Evidence, known: Knowledge) -> Indices:
        """The steps at which the cause occurred within the context."""
        steps = evidence.activations(self.candidate)
        if self.cause in known.variables.motors and not self.side:
            before = ~evidence.holds({self.cause: self.candidate[self.cause]})
            pressed = steps[any_between(before, steps, -QUIET, -1)]
            return pressed if len(pressed) >= QUIET else steps
        return steps


def to_rules(
    drafts: list[Draft], evidence: Evidence, known: Knowledge, proposer: LandmarkProposer
) -> Sliced[list[Rule]]:
    """One rule for each cause, with a region for each of its drafts."""
    rules: list[Rule] = []
    for draft in drafts:
        conditions = {name: _condition(name, draft, evidence, known, proposer) for name in draft.candidate}
        cause = conditions.pop(draft.cause)
        if cause is None:
            continue
        context = tuple(filter(None, map(conditions.get, known.variables.names)))
        inside = draft.activations(evidence, known)
        size = float(np.median(evidence.sizes[draft.successes]))
        region = Region(context, evidence.tally(inside), draft.entry, size)
        twin = next((rule for rule in rules if _same_cause(rule.cause, cause, known)), None)
        if twin:
            rules[rules.index(twin)] = replace(twin, regions=(*twin.regions, region))
        else:
            everywhere = evidence.activations({draft.cause: draft.candidate[draft.cause]})
            covered = np.any([evidence.holds(each.candidate) for each in drafts], axis=0)
            elsewhere = evidence.tally(everywhere[~any_between(covered, everywhere, 0, QUIET)])
            rules.append(Rule(cause, evidence.effect, (region,), elsewhere))
        yield
    return rules


def _same_cause(first: State, second: State, known: Knowledge) -> bool:
    if isinstance(first, Interval) and isinstance(second, Interval) and first.variable not in known.steering.index:
        return first.variable == second.variable and first.low < second.high and second.low < first.high
    return first == second


def _condition(
    name: str, draft: Draft, evidence: Evidence, known: Knowledge, proposer: LandmarkProposer
) -> State | None:
    cut = draft.candidate[name]
    if name in known.variables.nominal:
        return known.senses.value(name, int(cut.low))
    if draft.side and name == draft.cause:
        return draft.side
    values = evidence.series(name)
    hits, misses = values[draft.successes], values[evidence.within(without(draft.candidate, name), evidence.failures)]
    rate = len(hits) / (len(hits) + cut.covers(misses).sum())
    if name == draft.cause and draft.site:
        rate, misses = min(rate, MISSED_ONSETS / (0.02 * len(evidence.failures))), values[evidence.failures]
    closed = name in draft.site
    rest = known.variables.motors[name].rest if name in known.variables.motors else None
    if name in known.variables.motors:
        blur = 0.02 * (known.variables.motors[name].high - known.variables.motors[name].low)
    else:
        blur = max(known.senses.continuous[name].threshold / 2, 1e-12 * np.abs(hits).max())
    reach = 2 * blur if closed else max(2 * np.ptp(hits) / max(len(hits) - 1, 1), 2 * blur)
    bounds: list[Landmark | None] = []
    for sign, edge in zip((-1, 1), (cut.low, cut.high) if closed else (hits.min(), hits.max()), strict=True):
        beyond = np.sort(sign * (misses - edge))
        beyond = beyond[beyond > 0]
        if rest is not None and np.isinf(cut.high if sign > 0 else cut.low):
            bounds.append(None)
            continue
        if not closed and _open(
            beyond, rate, values[evidence.failures], edge, sign, name in known.steering.index and not draft.side
        ):
            bounds.append(None)
            continue
        gap = reach if draft.site or not len(beyond) else min(beyond[min(int(1 / rate), len(beyond)) - 1], reach)
        landmark = proposer.landmark(float(edge), float(edge + sign * max(gap, blur / 4)))
        bounds.append(_shared(landmark, name, hits, blur, known, proposer))
    return Interval(name, *bounds) if any(bounds) else None


def _open(beyond: Floats, rate: float, background: Floats, edge: float, sign: int, steered: bool) -> bool:
    """Whether a bound is idle. Where the agent can simply stay within it, it has to be so in the wider world too."""
    if steered and np.mean(sign * (background - edge) > 0) > OPEN_SHARE:
        return False
    return bool(len(beyond) * rate < MISSED_ONSETS)


def _shared(
    new: Landmark, name: str, hits: Floats, blur: float, known: Knowledge, proposer: LandmarkProposer
) -> Landmark:
    """A landmark that the variable already has, if it would serve as well. That is how landmarks merge."""
    middle = float(np.median(hits))
    slack = blur if proposer.revises else abs(float(new) - middle) / 2
    serving = [
        old
        for old in known.space(name).landmarks
        if new.low - slack <= float(old) <= new.high + slack
        and np.mean((hits - float(old)) * (middle - float(new)) > 0) >= 0.9
    ]
    return min(serving, key=lambda old: abs(float(old) - float(new)), default=new)
