"""Where to cut a variable so that it says more about an effect."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from qual_agent.learner.qualitative.arrays import Flags, Floats

MOST_EDGES = 20  # tried at each end of a cut


@dataclass(frozen=True)
class Cut:
    """The values from low to high, both included."""

    low: float
    high: float

    def covers(self, values: Floats) -> Flags:
        return (self.low <= values) & (values <= self.high)


def evidence(hits: Any, misses: Any, all_hits: int, all_misses: int) -> Any:
    """The information gain of a split, summed over the samples, in nats. It is 0 unless the part is the richer one."""
    gain = _entropy(all_hits, all_misses) - _entropy(hits, misses) - _entropy(all_hits - hits, all_misses - misses)
    return gain * (hits * all_misses > misses * all_hits)


def _entropy(hits: Any, misses: Any) -> Any:
    total = hits + misses
    return total * np.log(total + 1e-12) - hits * np.log(hits + 1e-12) - misses * np.log(misses + 1e-12)


def best_cut(successes: Floats, failures: Floats) -> Cut | None:
    """Both ends of the range that best holds the successes and leaves out the failures."""
    hits, misses = np.sort(successes), np.sort(failures)
    edges = hits[: np.searchsorted(hits, np.inf)]
    if not len(edges):
        return None
    if len(edges) > MOST_EDGES:
        edges = edges[np.arange(MOST_EDGES) * (len(edges) - 1) // (MOST_EDGES - 1)]
    inside = [
        np.maximum(values.searchsorted(edges, "right") - values.searchsorted(edges, "left")[:, None], 0)
        for values in (hits, misses)
    ]
    gains = evidence(inside[0], inside[1], len(hits), len(misses))
    low, high = divmod(int(gains.argmax()), len(edges))
    return Cut(float(edges[low]), float(edges[high])) if gains[low, high] > 0 else None
