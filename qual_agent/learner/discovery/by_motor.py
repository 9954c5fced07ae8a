"""Drafts for an effect that follows a motor, in the contexts where it does, or that follows one magnitude."""

from qual_agent.learner.discovery.contexts import LEAST_ONSETS, ContextSearch
from qual_agent.learner.discovery.cuts import Cut
from qual_agent.learner.discovery.drafting import Draft
from qual_agent.learner.discovery.evidence import Evidence
from qual_agent.learner.discovery.inquiry import FEW, SURE, Inquiry
from qual_agent.learner.discovery.motor_rules import STRONG
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.qualitative.conditions import Change, Interval
from qual_agent.learner.qualitative.landmarks import Landmark

GOOD = 0.8  # reliability at which a rule that merely follows from moving is left as it is
MANY = 8  # magnitudes; with more, they are asked only about a motor that is seen to matter without them
LEAST_STARTS = 5  # of a cause that a change must have followed


def drafts_by_motor(inquiry: Inquiry, evidence: Evidence) -> Sliced[list[Draft]]:
    search, sides = inquiry.search(evidence, evidence.successes), list(inquiry.known.steering.sides)
    direction = isinstance(evidence.effect, Change)
    for name in inquiry.free_motors if direction else ():
        rest = Landmark(inquiry.known.variables.motors[name].rest, inquiry.known.variables.motors[name].rest)
        sides += [Interval(name, above=rest), Interval(name, below=rest)]
    drafts = []
    for side in sides:
        yield
        if draft := (yield from _from_side(inquiry, search, side)):
            drafts.append(draft)
    return drafts or ((yield from _from_magnitude(inquiry, search)) if direction else [])


def _from_side(inquiry: Inquiry, search: ContextSearch, side: Interval) -> Sliced[Draft | None]:
    """A direction follows a motor from its dead band on. A nominal effect may have a threshold of its own."""
    evidence, name = search.evidence, side.variable
    direction, motor = isinstance(evidence.effect, Change), inquiry.known.variables.motors[name]
    # A weak push may be too slow to show, so a direction is judged on strong ones, as a motor rule is.
    weak = STRONG * direction * (min(side.high, motor.high) - max(side.low, motor.low))
    candidate = {name: Cut(side.low + weak, side.high - weak)}
    if search.tally(candidate).successes < (LEAST_STARTS if direction else LEAST_ONSETS):
        return None
    candidate = yield from search.refit(candidate, [] if direction else [name])
    candidate = yield from search.grow(candidate, list(inquiry.settable), [name] if direction else [], enough=GOOD)
    if len(inquiry.magnitudes) > MANY and not search.depends_on(candidate, name):
        return None
    candidate = yield from inquiry.complete(search, candidate, {name})
    # A nominal effect that goes with gentle pushes only is a matter of where they were made, not of the motor.
    if not candidate[name].low <= motor.end(1 if side.below is None else -1) <= candidate[name].high:
        return None
    successes = evidence.within(candidate, evidence.successes)
    draft = Draft(candidate, name, successes, side=side if direction else None, searched=len(candidate))
    return draft if inquiry.believes(draft, evidence, first=False) and search.depends_on(candidate, name) else None


def _from_magnitude(inquiry: Inquiry, search: ContextSearch) -> Sliced[list[Draft]]:
    """A change may follow from one magnitude alone, as a position does from a speed."""
    evidence, drafts = search.evidence, []
    for name in (*inquiry.known.steering.names, *(name for name in inquiry.magnitudes if name in inquiry.influenced)):
        if cut := evidence.propose(name, evidence.successes, evidence.failures):
            hits, misses = search.samples({name: cut})
            if len(hits) >= max(FEW, GOOD * len(evidence.successes), SURE * (len(hits) + len(misses))):
                drafts.append(Draft({name: cut}, name, hits, searched=1))
        yield
    best = max(drafts, key=lambda draft: len(draft.successes), default=None)
    return [best] if best and search.tally(best.candidate).successes >= LEAST_STARTS else []
