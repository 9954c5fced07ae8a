"""Where a cause that cannot be steered occurs, in terms of the variables that can.

Every occurrence of the cause is evidence for its site, whatever effect followed. So the site is known after a handful
of them, and each effect has only to say which part of it matters.
"""

import numpy as np

from qual_agent.learner.discovery.cuts import Cut
from qual_agent.learner.discovery.evidence import Candidate, Evidence, without
from qual_agent.learner.knowledge.steering import Steering
from qual_agent.learner.qualitative.arrays import Flags, Floats, Indices
from qual_agent.learner.qualitative.conditions import Change
from qual_agent.learner.qualitative.senses import Senses

DENSE = 0.25  # share of the time spent in a site during which its cause must hold
NEEDED = 0.8  # of that share; a variable without which more is left does not mark the site
OWN = 1.4  # times more sharply that a variable with limits must mark a place
STRAYS = 0.02  # share of the values at either end that may be misreadings


def find_site(cause: Candidate, evidence: Evidence, steering: Steering) -> Candidate:
    """The tightest box that holds the cause's occurrences, or nothing if they have no one place."""
    holds = evidence.holds(cause)
    seen = {name: evidence.series(name) for name in steering.names}
    extents = {name: extent(values[holds]) for name, values in seen.items() if not np.isnan(values[holds]).all()}

    def density(box: Candidate) -> float:
        inside = evidence.holds(box)
        return float(holds[inside].mean()) if inside.any() else 0.0

    spreads = {name: spread(name, cut.high - cut.low, evidence.senses, steering) for name, cut in extents.items()}
    site = {name: extents[name] for name in steering.independent(sorted(extents, key=spreads.__getitem__))}
    for name in reversed(list(site)):
        if _spans_all(site[name], seen[name]) and density(without(site, name)) > NEEDED * density(site):
            site = without(site, name)
    return site if site and density(site) >= DENSE else {}


def spread(name: str, width: float, senses: Senses, steering: Steering) -> float:
    """How loosely a steerable variable marks a place that is so wide in it. The least wins.

    A few touches are as close together on the table as they are on a thing that has not yet moved. Until then, the
    variable that has limits of its own is the likelier to be the robot's, and the other the one that follows the thing.
    """
    sense, axis = senses.continuous[name], steering.index[name]
    limited = np.isfinite([steering.low[axis], steering.high[axis]]).any()
    return float((width + steering.speeds[axis]) / (sense.high - sense.low) * (OWN if limited else 1.0))


def way_in(site: Candidate, successes: Indices, evidence: Evidence, steering: Steering) -> Change:
    """The motion that leads into a site where an effect began: it was under way, and heads from an edge inward."""
    speeds = {name: steering.speeds[steering.index[name]] for name in site}
    half = max(2.0, *((cut.high - cut.low) / 2 / speeds[name] for name, cut in site.items()))
    scores = {}
    for name, cut in site.items():
        inward = (cut.low + cut.high) / 2 - np.nan_to_num(evidence.series(name)[successes])
        scores[name] = float(np.mean(inward / half + evidence.approach(name, successes))) / speeds[name]
    name = max(scores, key=lambda each: abs(scores[each]))
    return Change(name, 1 if scores[name] > 0 else -1)


def extent(values: Floats, share: float = STRAYS) -> Cut:
    known = np.sort(values[~np.isnan(values)])
    strays = int(share * len(known))
    return Cut(float(known[strays]), float(known[-1 - strays]))


def _spans_all(cut: Cut, values: Floats) -> bool:
    covered: Flags = cut.covers(values)
    return bool(covered.mean() > 0.5)
