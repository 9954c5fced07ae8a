"""Drafts for an effect that begins in particular places or states, found one region at a time."""

import numpy as np

from qual_agent.learner.discovery.contexts import ContextSearch
from qual_agent.learner.discovery.cuts import Cut
from qual_agent.learner.discovery.drafting import Draft
from qual_agent.learner.discovery.evidence import Candidate, without
from qual_agent.learner.discovery.inquiry import LEAST_AT_A_SITE, Inquiry
from qual_agent.learner.discovery.sites import extent, find_site, way_in
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.rules import RELIABLE, SOON
from qual_agent.learner.qualitative.arrays import Indices, any_between
from qual_agent.learner.qualitative.conditions import Change, Value

MOST_REGIONS = 4
STRAY_ONSETS = 0.15  # share of an effect's onsets that may lie deeper in a site than its region does
PROMPT = 3  # steps; a change that is detected within so many is taken to show at once
LAG_MARGIN = 0.08  # by which a longer lag must be better: habit makes what came earlier look like a cause too
CREEPING = 1 / 3  # of full speed; slower, a step adds nothing to the one before
APPROACHING = 0.05  # of full speed, above which a variable was on its way somewhere


def drafts_by_place(inquiry: Inquiry) -> Sliced[list[Draft]]:
    if isinstance(inquiry.evidence.effect, Value):
        inquiry.evidence.drop_repeats({name: CREEPING * step for name, step in inquiry.settable.items()})
    yield from _choose_lag(inquiry)
    drafts: list[Draft] = []
    while len(drafts) < MOST_REGIONS and len(successes := inquiry.unexplained(drafts)) >= LEAST_AT_A_SITE:
        draft = yield from _next_draft(inquiry, inquiry.search(inquiry.evidence, successes), first=not drafts)
        # What a site's rule leaves unexplained is a stray, unless it is at the site too.
        if draft is None or (drafts and drafts[0].site and not draft.site):
            break
        drafts.append(draft)
    return drafts


def _next_draft(inquiry: Inquiry, search: ContextSearch, first: bool) -> Sliced[Draft | None]:
    known, evidence = inquiry.known, inquiry.evidence
    proven = {rule.cause.variable for rule in known.rules if known.has_site(rule)}
    suggested = yield from search.suggested_cause(inquiry.magnitudes, proven)
    site = find_site(suggested, evidence, known.steering) if suggested else {}
    at_site = (yield from _at_site(inquiry, search, suggested, site)) if site else None
    if at_site and inquiry.believes(at_site, evidence, first):
        return at_site
    found = [(yield from _anywhere(inquiry, search, {}))]
    if suggested and not site and suggested.keys() <= inquiry.influenced:
        found.append((yield from _anywhere(inquiry, search, suggested)))
    believed = [draft for draft in found if draft and inquiry.believes(draft, evidence, first)]
    return max(believed, key=lambda draft: inquiry.worth([draft]), default=None)


def _at_site(inquiry: Inquiry, search: ContextSearch, cause: Candidate, site: Candidate) -> Sliced[Draft | None]:
    """The part of a site where its cause has this effect: one edge of it, and the rest unless evidence objects."""
    evidence = inquiry.evidence
    successes = evidence.within(cause | site, search.successes)
    if len(successes) < LEAST_AT_A_SITE:
        return None
    entry = way_in(site, successes, evidence, inquiry.known.steering)
    whole, hit = site[entry.variable], extent(evidence.series(entry.variable)[successes], STRAY_ONSETS)
    blur = evidence.senses.continuous[entry.variable].threshold / 4
    edge = Cut(whole.low - blur, hit.high + blur) if entry.sign > 0 else Cut(hit.low - blur, whole.high + blur)
    yield
    candidate = yield from inquiry.complete(search, cause | site | {entry.variable: edge}, {*cause, *site})
    successes = evidence.within(candidate, search.successes)
    return Draft(candidate, next(iter(cause)), successes, entry, tuple(site), searched=len(candidate) - len(site))


def _anywhere(inquiry: Inquiry, search: ContextSearch, suggested: Candidate) -> Sliced[Draft | None]:
    candidate = yield from search.grow(suggested, list(inquiry.settable), set(suggested))
    if not candidate:
        return None
    searched, fixed = len(candidate), set(suggested)
    if not suggested:
        candidate = _sharpest(inquiry, search.enclose(candidate, inquiry.known.steering.names))
        candidate |= _previous_value(inquiry, inquiry.evidence.within(candidate, search.successes))
        fixed = candidate.keys() & {*inquiry.known.steering.names, inquiry.evidence.effect.variable}
    candidate = yield from inquiry.complete(search, candidate, fixed)
    successes = inquiry.evidence.within(candidate, search.successes)
    cause = next(iter(suggested), None) or _last_to_hold(inquiry, candidate, successes)
    if cause is None:
        return None
    return Draft(candidate, cause, successes, _entry(inquiry, cause, successes), searched=searched)


def _sharpest(inquiry: Inquiry, candidate: Candidate) -> Candidate:
    """Of variables that move as one, only the one that marks the place most sharply is needed."""
    steering, senses = inquiry.known.steering, inquiry.known.senses.continuous

    def width(name: str) -> float:
        return (candidate[name].high - candidate[name].low) / (senses[name].high - senses[name].low)

    steered = sorted((name for name in candidate if name in steering.index), key=width)
    return without(candidate, *(set(steered) - set(steering.independent(steered))))


def _previous_value(inquiry: Inquiry, successes: Indices) -> Candidate:
    """The value from which a variable that has several always came to this one, if there is such a value."""
    name = inquiry.evidence.effect.variable
    before = np.unique(inquiry.evidence.series(name)[successes]).tolist()
    return {name: Cut(before[0], before[0])} if name in inquiry.influenced and len(before) == 1 else {}


def _last_to_hold(inquiry: Inquiry, candidate: Candidate, successes: Indices) -> str | None:
    """The cause is a condition that often comes to hold just before the effect: a motor if one does."""
    evidence = inquiry.evidence
    fresh = {
        name: float(any_between(~cut.covers(evidence.series(name)), successes, -2, -1).mean())
        for name, cut in candidate.items()
        if name in inquiry.influenced and name != evidence.effect.variable and len(successes)
    }
    return max(fresh, key=lambda name: fresh[name] + (name in inquiry.free_motors), default=None)


def _entry(inquiry: Inquiry, cause: str, successes: Indices) -> Change | None:
    """The one motion by which a steerable cause was nearly always reached, where a change is the effect."""
    if cause not in inquiry.known.steering.index or isinstance(inquiry.evidence.effect, Value):
        return None
    moves = inquiry.evidence.approach(cause, successes) / inquiry.settable[cause]
    sign = 1 if moves.sum() > 0 else -1
    return Change(cause, sign) if np.mean(sign * moves > APPROACHING) >= RELIABLE else None


def _choose_lag(inquiry: Inquiry) -> Sliced[None]:
    """How late the effect shows: the lag at which a quick search explains it best."""
    evidence, gains = inquiry.evidence, []
    if isinstance(evidence.effect, Change) and evidence.span <= PROMPT:
        return
    for lag in range((SOON if isinstance(evidence.effect, Value) else evidence.span // 2) + 1):
        evidence.lag = lag
        gains.append((yield from inquiry.search(evidence, evidence.successes).promise(list(inquiry.settable))))
        if gains[-1] < (1 - 2 * LAG_MARGIN) * max(gains):
            break
    evidence.lag = int(np.argmax(np.array(gains) >= (1 - LAG_MARGIN) * max(gains)))
