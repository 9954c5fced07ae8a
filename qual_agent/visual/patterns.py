"""A pattern is a selected feature together with its companions: the features that are seen when it is.

The paper tests for one feature, which a camera misses in about half of all views. Any few of a pattern's
features are enough, so it is still found when most of it is covered.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import xlogy

from qual_agent.visual.features import Mask
from qual_agent.visual.vocabulary import MIN_SIGHTINGS

MOST_FEATURES = 128  # in a pattern. It bounds the time to classify and the size of a saved file
MIN_INFORMATION = 5.0  # nats between a companion and its pattern: chance gives as much to one feature in a thousand
LEADERS = 6  # the most informative features, which set the standard for the rest
MIN_LOYALTY = 0.3  # of the leaders' share of sightings within the pattern. It keeps out the usual backgrounds
VISIBLE = 0.5  # features are expected this much less often than they were seen, since a cover hides many at once
OVERCONFIDENCE = 9.0  # times. Naive Bayes counts features that overlap as if they were independent


@dataclass(frozen=True)
class Pattern:
    """The evidence, in nats, is the weights of the features that are present, less the threshold."""

    features: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0))
    threshold: float = 0.0

    def evidence(self, presence: csc_array) -> np.ndarray:
        """For each picture."""
        return np.asarray(presence[:, self.features] @ self.weights - self.threshold)


def fit_pattern(presence: csr_array, members: Mask, sightings: np.ndarray) -> Pattern:
    """The features that tell some pictures from the rest, by naive Bayes. `sightings` sums `presence` by column."""
    size, total = int(members.sum()), len(members)
    within = np.bincount(presence[np.flatnonzero(members)].indices, minlength=len(sightings))
    common = np.flatnonzero(within >= MIN_SIGHTINGS)
    within, everywhere = within[common], sightings[common]
    inside = within / (size + 1)
    outside = (everywhere - within + 1) / (total - size + 2)
    gain = np.where(inside > outside, information(within, everywhere, size, total), 0)
    ranked = np.argsort(-gain, kind="stable")[: np.count_nonzero(gain >= MIN_INFORMATION)]
    if ranked.size:
        loyalty = within[ranked] / everywhere[ranked]
        ranked = ranked[loyalty >= MIN_LOYALTY * np.median(loyalty[:LEADERS])][:MOST_FEATURES]
    inside, outside = VISIBLE * inside[ranked], VISIBLE * outside[ranked]
    cost_of_absence = np.log((1 - outside) / (1 - inside))
    rarity = np.log((total + 1) / (size + 1))
    weights, threshold = np.log(inside / outside) + cost_of_absence, float(cost_of_absence.sum() + rarity)
    return Pattern(common[ranked], weights / OVERCONFIDENCE, threshold / OVERCONFIDENCE)


def weight_table(patterns: list[Pattern], n_features: int) -> csr_array:
    """The weight of each feature (row) in each pattern (column)."""
    rows = np.concatenate([pattern.features for pattern in patterns])
    columns = np.repeat(np.arange(len(patterns)), [len(pattern.features) for pattern in patterns])
    weights = np.concatenate([pattern.weights for pattern in patterns])
    return csr_array((weights, (rows, columns)), shape=(n_features, len(patterns)))


def information(both: np.ndarray, first: np.ndarray, second: np.ndarray | int, total: np.ndarray | int) -> np.ndarray:
    """The mutual information of two yes-or-no properties, in nats over all `total` cases, from their counts."""
    cells = (both, first - both, second - both, total - first - second + both, total)
    margins = (first, total - first, second, total - second)
    return np.asarray(sum(xlogy(count, count) for count in cells) - sum(xlogy(count, count) for count in margins))
