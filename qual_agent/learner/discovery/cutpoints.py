"""The paper's two sources of landmarks: cuts that part a rule's successes from its failures, and events."""

import math

import numpy as np

from qual_agent.learner.discovery.tables import entropy
from qual_agent.learner.qualitative.arrays import Flags, Floats
from qual_agent.learner.qualitative.landmarks import Landmark

# The paper leaves these open.
BUCKETS = 100  # of a histogram, over a variable's range
DIFFERENCE = 0.85  # between the shares of two histograms in one bucket, that is significant
FEWEST_EVENTS = 8  # from which a histogram is believed


def best_boundary(values: Floats, succeeded: Flags) -> Landmark | None:
    """Fayyad and Irani's cut: the one of highest information gain, if it passes their test of description length."""
    order, count = np.argsort(values), len(values)
    values, hits = values[order], np.cumsum(succeeded[order], dtype=float)
    cuts = np.flatnonzero(np.diff(values) > 0)
    if not len(cuts) or hits[-1] in (0, count):
        return None
    sizes = np.array([cuts + 1.0, count - cuts - 1.0])
    parts, whole = entropy(np.array([hits[cuts], hits[-1] - hits[cuts]]), sizes), entropy(hits[-1], np.array(count))
    gains = whole - (sizes * parts).sum(axis=0) / count
    best = int(gains.argmax())
    # A part has two classes, or else no entropy, so each term of their Δ is twice an entropy.
    delta = math.log2(3**2 - 2) - 2 * (whole - parts[:, best].sum())
    if gains[best] * count <= math.log2(count - 1) + delta:
        return None
    return Landmark(*values[cuts[best] : cuts[best] + 2].tolist())


def standing_out(at_event: Floats, background: Floats) -> tuple[Landmark, bool] | None:
    """The bucket in which a variable's histogram at an event most exceeds its usual one, and whether that is far."""
    at_event, background = (values[~np.isnan(values)] for values in (at_event, background))
    if not len(at_event):
        return None
    usual, edges = np.histogram(background, BUCKETS)
    excess = np.histogram(at_event, edges)[0] / len(at_event) - usual / len(background)
    bucket = int(excess.argmax())
    far = len(at_event) >= FEWEST_EVENTS and excess[bucket] >= DIFFERENCE
    return Landmark(*edges[bucket : bucket + 2].tolist()), bool(far)
