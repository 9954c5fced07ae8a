"""The features that a split may choose from, and which pictures show each.

Comparing every descriptor with every other would take minutes. So descriptor space is cut into regions, and only
what falls in the same region is compared.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from qual_agent.visual.features import MATCH_RADIUS, Descriptors, dot_products, matches

MIN_SIGHTINGS = 3  # a descriptor that recurs less often is an accident of one view
MOST_DESCRIPTORS = 250_000  # sampled to propose features from, which bounds the time
DESCRIPTORS_PER_REGION = 1500
TRIED_PER_REGION = 512
REGION_SAMPLE = 50  # descriptors a region, from which the regions' centres are found
REGION_PASSES = 4  # of k-means. The regions need only be of similar size
REGIONS_PER_FEATURE = 4  # a feature near a border has matches on its other side
DUPLICATE_RADIUS = 0.8 * MATCH_RADIUS
PICTURES_AT_ONCE = 1000  # bounds the memory


class Vocabulary:
    """Features that recur in the given pictures. It starts with the `kept` ones, in their order."""

    def __init__(self, pictures: Sequence[Descriptors], kept: Descriptors, generator: np.random.Generator) -> None:
        order = generator.permutation(len(pictures))
        order = order[np.cumsum([len(pictures[index]) for index in order]) <= MOST_DESCRIPTORS]
        sample = generator.permutation(np.vstack([pictures[index] for index in order]))
        self._centres = _region_centres(sample)
        regions = _nearness(sample, self._centres).argmax(axis=1)
        found = np.vstack([_recurring(sample[regions == region]) for region in np.unique(regions)])
        self.features: Descriptors = np.vstack([kept, found[~matches(found, kept, DUPLICATE_RADIUS).any(axis=1)]])
        self._regions = np.argsort(-_nearness(self.features, self._centres), axis=1)[:, :REGIONS_PER_FEATURE]

    def presence(self, pictures: Sequence[Descriptors]) -> csr_array:
        """A row for each picture and a column for each feature: 1 where the picture shows it."""
        starts = range(0, len(pictures), PICTURES_AT_ONCE)
        return csr_array(vstack([self._find(pictures[start : start + PICTURES_AT_ONCE]) for start in starts]))

    def _find(self, pictures: Sequence[Descriptors]) -> csr_array:
        descriptors = np.vstack(pictures)
        owners = np.repeat(np.arange(len(pictures)), [len(picture) for picture in pictures])
        regions = _nearness(descriptors, self._centres).argmax(axis=1)
        pairs = []
        for region in np.unique(regions):
            seen, sought = np.flatnonzero(regions == region), np.flatnonzero((self._regions == region).any(axis=1))
            rows, columns = np.divmod(np.flatnonzero(matches(descriptors[seen], self.features[sought])), len(sought))
            pairs.append([owners[seen[rows]], sought[columns]])
        rows, columns = np.hstack(pairs)
        counts = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(pictures), len(self.features)))
        return counts.sign()


def _nearness(descriptors: Descriptors, centres: np.ndarray) -> np.ndarray:
    """Ranks the centres for each descriptor as their distances would, the nearest highest."""
    return np.asarray(dot_products(descriptors, centres) - (centres**2).sum(axis=1) / 2)


def _region_centres(shuffled: Descriptors) -> np.ndarray:
    count = len(shuffled) // DESCRIPTORS_PER_REGION + 1
    sample, centres = shuffled[: count * REGION_SAMPLE], shuffled[:count].astype(np.float32)
    for _ in range(REGION_PASSES):
        regions = _nearness(sample, centres).argmax(axis=1)
        centres = _means(np.unique(regions)[:, None] == regions, sample)
    return centres


def _recurring(shuffled: Descriptors) -> Descriptors:
    """The centres of the clumps among some descriptors, one for each clump."""
    clumps = matches(shuffled[:TRIED_PER_REGION], shuffled)
    sizes = np.count_nonzero(clumps, axis=1)
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= MIN_SIGHTINGS)]
    centres = _means(clumps[largest_first], shuffled)
    repeats = np.tril(matches(centres, centres, DUPLICATE_RADIUS), -1).any(axis=1)
    return np.asarray(centres[~repeats], np.uint8)


def _means(memberships: np.ndarray, descriptors: Descriptors) -> np.ndarray:
    sums = dot_products(memberships, np.ascontiguousarray(descriptors.T))
    return np.asarray(np.rint(sums / np.count_nonzero(memberships, axis=1)[:, None]), np.float32)
