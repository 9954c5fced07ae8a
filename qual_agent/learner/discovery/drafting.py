"""From cuts of raw values to rules over landmarks, with their tables."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from qual_agent.learner.discovery.evidence import QUIET, Candidate, Evidence, without
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Region, Rule
from qual_agent.learner.qualitative.arrays import Floats, Indices, any_between
from qual_agent.learner.qualitative.conditions import Change, Interval, State
from qual_agent.learner.qualitative.landmarks import Landmark

AT_THE_END = 0.08  # of a variable's range: with less than this beyond a bound, there is nothing to keep out
MOTOR_BLUR = 0.02  # of a motor's range, within which two landmarks are one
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


def to_rules(drafts: list[Draft], evidence: Evidence, known: Knowledge) -> Sliced[list[Rule]]:
    """One rule for each cause, with a region for each of its drafts."""
    rules: list[Rule] = []
    for draft in drafts:
        conditions = {name: _condition(name, draft, evidence, known) for name in draft.candidate}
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


def _condition(name: str, draft: Draft, evidence: Evidence, known: Knowledge) -> State | None:
    if name in known.variables.nominal:
        return known.senses.value(name, int(draft.candidate[name].low))
    if draft.side and name == draft.cause:
        return draft.side
    bounds = [_bound(name, sign, draft, evidence, known) for sign in (-1, 1)]
    return Interval(name, *bounds) if any(bounds) else None


def _bound(name: str, sign: int, draft: Draft, evidence: Evidence, known: Knowledge) -> Landmark | None:
    """The landmark at one end of a cut: between the last success and the first failure, or none if that end is idle."""
    cut, values, motor = draft.candidate[name], evidence.series(name), known.variables.motors.get(name)
    hits = values[draft.successes]
    end = cut.high if sign > 0 else cut.low
    if motor:
        if np.isinf(end):
            return None
        low, high, blur = motor.low, motor.high, MOTOR_BLUR * (motor.high - motor.low)
    else:
        sense = known.senses.continuous[name]
        low, high, blur = sense.low, sense.high, max(sense.threshold / 2, 1e-12 * np.abs(hits).max())
    at_site = name in draft.site or (bool(draft.site) and name == draft.cause)
    edge = end if name in draft.site else float(hits.max() if sign > 0 else hits.min())
    room = (high - edge if sign > 0 else edge - low) / (high - low)
    if at_site:
        gap, idle = 2 * blur, name == draft.cause and room < AT_THE_END
    else:
        misses = values[evidence.within(without(draft.candidate, name), evidence.failures)]
        odds = cut.covers(misses).sum() / len(hits)  # failures for each success, within the cut
        beyond = np.sort(sign * (misses - edge))
        beyond = beyond[beyond > 0]
        idle = len(beyond) < MISSED_ONSETS * (1 + odds)
        # Where the agent can simply stay within a bound, a lack of failures beyond it proves nothing.
        idle &= bool(room < AT_THE_END or draft.side or name not in known.steering.index)
        reach = np.abs(hits - motor.rest).min() / 2 if motor else 2 * np.ptp(hits) / max(len(hits) - 1, 1)
        stride = known.steering.speeds[known.steering.index[name]] if name in known.steering.index else 0.0
        gap = min(beyond[int(odds) :].min(initial=np.inf), max(reach, 2 * blur, stride))
    if idle:
        return None
    return _shared(Landmark.between(edge, float(edge + sign * max(gap, blur / 4))), name, hits, blur, known)


def _shared(new: Landmark, name: str, hits: Floats, blur: float, known: Knowledge) -> Landmark:
    """A landmark that the variable already has, if it would serve as well. That is how landmarks merge."""
    middle = float(np.median(hits))
    serving = [
        old
        for old in known.space(name).landmarks
        if new.low - blur <= float(old) <= new.high + blur
        and np.mean((hits - float(old)) * (middle - float(new)) > 0) >= 0.9
    ]
    return min(serving, key=lambda old: abs(float(old) - float(new)), default=new)
