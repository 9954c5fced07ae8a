"""Drafts for a nominal effect that comes as something is moved further than it ever is otherwise, like a fall."""

import numpy as np

from qual_agent.learner.discovery.cuts import Cut
from qual_agent.learner.discovery.drafting import Draft
from qual_agent.learner.discovery.inquiry import Inquiry
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.rules import RELIABLE

# One sighting can be enough, since chance seldom puts an onset within a few steps of a variable's record.
LEAST_STEPS = 1_000  # in memory; with fewer, records fall too often
SELDOM = 0.01  # of the time, at most, that a variable spends beyond a brink
MOST = 0.6  # share of the onsets that brinks must explain together


def drafts_by_brink(inquiry: Inquiry) -> Sliced[list[Draft]]:
    evidence = inquiry.evidence
    drafts: list[Draft] = []
    evidence.lag = 1  # What falls is lost from sight as it does.
    for name in inquiry.known.still if len(evidence.trace) >= LEAST_STEPS else ():
        drafts += filter(None, (_beyond(inquiry, name, sign) for sign in (1, -1)))
        yield
    # A record in one variable may be set by chance at a fall that another explains as well, and more often.
    for draft in sorted(drafts, key=lambda each: len(each.successes)):
        others = [each for each in drafts if each is not draft]
        drafts = others if len(inquiry.unexplained(others)) == len(inquiry.unexplained(drafts)) else drafts
    if len(inquiry.unexplained(drafts)) > (1 - MOST) * len(evidence.successes):
        evidence.lag, drafts = 0, []
    return drafts


def _beyond(inquiry: Inquiry, name: str, sign: int) -> Draft | None:
    """The widest range at one end of a variable on entering which the effect reliably follows."""
    evidence, found = inquiry.evidence, None
    values = sign * evidence.series(name)[evidence.successes]
    for edge in np.unique(values[~np.isnan(values)])[::-1].tolist():
        candidate = {name: Cut(edge, np.inf) if sign > 0 else Cut(-np.inf, -edge)}
        if evidence.holds(candidate).mean() > SELDOM or evidence.tally(evidence.activations(candidate)).rate < RELIABLE:
            break
        found = Draft(candidate, name, evidence.within(candidate, evidence.successes))
    return found
