"""What an aliasing criterion hands to the refinement, and the paper's cut points over it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import chi2, hypergeom

from qual_agent.visual.features import Mask
from qual_agent.visual.patterns import information

MOST_CUTS = 12  # for one action or sequence. Noisy values all differ, and neighbouring cuts say the same
RESOLUTION = 1e-9  # of the largest value: smaller differences are rounding


@dataclass(frozen=True)
class Outcomes:
    """For each try: the picture that it started from, what was tried (an action, or a sequence), and its value.

    A class is aliased when the same thing, tried from its pictures, has values that depend on the picture.
    """

    pictures: np.ndarray
    tried: np.ndarray
    values: np.ndarray

    def where(self, chosen: Mask) -> "Outcomes":
        return Outcomes(self.pictures[chosen], self.tried[chosen], self.values[chosen])


class Cuts:
    """Each way to part the outcomes of one action or sequence into two buckets: above a value, and the others."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes = outcomes
        #: For each thing tried whose values differ: its pictures, and for each of them and each cut, whether above.
        self.buckets: list[tuple[np.ndarray, np.ndarray]] = []
        resolution = RESOLUTION * np.abs(outcomes.values).max(initial=0)
        for tried in np.unique(outcomes.tried):
            group = outcomes.where(outcomes.tried == tried)
            points = _cut_points(np.sort(group.values), resolution)
            if points.size:
                self.buckets.append((group.pictures, (group.values[:, None] > points).astype(float)))

    def scores(self, presence: csr_array) -> np.ndarray:
        """For each feature, the information that it gives about the buckets at its best cuts, in nats."""
        scores = np.zeros(presence.shape[1])
        for pictures, above in self.buckets:
            shown = presence[pictures].T
            sightings = shown @ np.ones(len(pictures))
            seen = np.flatnonzero(sightings)
            gains = information((shown @ above)[seen], sightings[seen, None], above.sum(axis=0), len(pictures))
            scores[seen] += gains.max(axis=1)
        return scores

    def surprise(self, members: Mask) -> float:
        """Minus the logarithm of the chance that unrelated pictures would agree with the buckets as these do.

        It is Fisher's exact test, so it assumes nothing of how rewards are distributed.
        """
        if not self.buckets:
            return 0.0
        tables = [
            np.broadcast_arrays(members[pictures] @ above, len(pictures), above.sum(axis=0), members[pictures].sum())
            for pictures, above in self.buckets
        ]
        both, total, high, chosen = np.hstack(tables)
        tails = np.minimum(
            hypergeom.sf(both - 1, total, high, chosen), hypergeom.sf(chosen - both - 1, total, total - high, chosen)
        )
        cuts = np.array([above.shape[1] for _, above in self.buckets])
        chances = np.clip(2 * cuts * np.minimum.reduceat(tails, np.cumsum(cuts) - cuts), np.finfo(float).tiny, 1)
        # The difference may show under one action alone, or a little under each.
        alone = -np.log(chances.min() * len(cuts))
        together = -np.log(max(chi2.sf(-2 * np.log(chances).sum(), 2 * len(cuts)), np.finfo(float).tiny))
        return float(max(alone, together) - np.log(2))

    def share_of_scatter(self, members: Mask) -> float:
        """How much less the outcomes vary once these pictures are taken out, as a share."""
        rest = self.outcomes.where(~members[self.outcomes.pictures])
        return 1 - _variance(rest) / _variance(self.outcomes)


def _variance(outcomes: Outcomes) -> float:
    _, groups, counts = np.unique(outcomes.tried, return_inverse=True, return_counts=True)
    means = np.bincount(groups, outcomes.values) / counts
    return float(((outcomes.values - means[groups]) ** 2).sum() / max(len(groups) - len(counts), 1))


def _cut_points(ordered: np.ndarray, resolution: float) -> np.ndarray:
    gaps = np.diff(ordered)
    places = np.flatnonzero(gaps > resolution)
    if len(places) > MOST_CUTS:
        # The widest gaps find a few outstanding values, and even steps find a shift of many.
        widest = np.argsort(-gaps, kind="stable")[: MOST_CUTS // 2]
        steps = np.linspace(0, len(gaps), MOST_CUTS // 2 + 2)[1:-1]
        places = np.union1d(widest, places[np.searchsorted(places, steps).clip(max=len(places) - 1)])
    return np.asarray(ordered[places] + gaps[places] / 2)
