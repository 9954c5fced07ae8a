"""The features that a split may choose from, and which pictures show each.

Comparing every descriptor with every other would take minutes. So descriptor space is cut into regions, and only
what falls in the same region is compared.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from qual_agent.visual.features import Descriptors
from qual_agent.visual.matching import RADII, FeatureTable, dot_products, matches, squared_distances, with_radius

MIN_SIGHTINGS = 3  # a descriptor that recurs less often is an accident of one view
MOST_DESCRIPTORS = 250_000  # sampled to propose features from, which bounds the time
DESCRIPTORS_PER_REGION = 1500
TRIED_PER_REGION = 512
REGION_SAMPLE = 50  # descriptors a region, from which the regions' centres are found
REGION_PASSES = 4  # of k-means. The regions need only be of similar size
REGIONS_PER_FEATURE = 4  # a feature near a border has matches on its other side
DUPLICATE = 0.8  # of their radius: features that are closer than this are one
PICTURES_AT_ONCE = 1000  # bounds the memory
DESCRIPTORS_AT_ONCE = 2000  # whose distances stay in the cache, which makes it three times as fast


class Vocabulary:
    """Features that recur in the given pictures. It starts with the `kept` ones, in their order."""

    def __init__(self, pictures: Sequence[Descriptors], kept: FeatureTable, generator: np.random.Generator) -> None:
        order = generator.permutation(len(pictures))
        order = order[np.cumsum([len(pictures[index]) for index in order]) <= MOST_DESCRIPTORS]
        sample = generator.permutation(np.vstack([pictures[index] for index in order]))
        self._centres = _region_centres(sample)
        regions = _nearest(sample, self._centres)
        found = np.vstack([_recurring(sample[regions == region]) for region in np.unique(regions)])
        self.features: FeatureTable = np.vstack([kept, found[~_duplicates(found, kept).any(axis=1)]])
        distances = squared_distances(self.features[:, :-1], self._centres)
        self._regions = np.argsort(distances, axis=1, kind="stable")[:, :REGIONS_PER_FEATURE]

    def presence(self, pictures: Sequence[Descriptors]) -> csr_array:
        """A row for each picture and a column for each feature: 1 where the picture shows it."""
        starts = range(0, len(pictures), PICTURES_AT_ONCE)
        return csr_array(vstack([self._find(pictures[start : start + PICTURES_AT_ONCE]) for start in starts]))

    def _find(self, pictures: Sequence[Descriptors]) -> csr_array:
        descriptors = np.vstack(pictures)
        owners = np.repeat(np.arange(len(pictures)), [len(picture) for picture in pictures])
        regions = _nearest(descriptors, self._centres)
        pairs = []
        for region in np.unique(regions):
            seen, sought = np.flatnonzero(regions == region), np.flatnonzero((self._regions == region).any(axis=1))
            rows, columns = np.divmod(np.flatnonzero(matches(descriptors[seen], self.features[sought])), len(sought))
            pairs.append([owners[seen[rows]], sought[columns]])
        rows, columns = np.hstack(pairs)
        counts = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(pictures), len(self.features)))
        return counts.sign()


def _nearest(descriptors: Descriptors, centres: np.ndarray) -> np.ndarray:
    parts = np.array_split(descriptors, len(descriptors) // DESCRIPTORS_AT_ONCE + 1)
    return np.concatenate([squared_distances(part, centres).argmin(axis=1) for part in parts])


def _duplicates(these: FeatureTable, those: FeatureTable) -> np.ndarray:
    radii = those[:, -1]
    return np.asarray(
        (squared_distances(these[:, :-1], those[:, :-1]) < (DUPLICATE * radii) ** 2) & (these[:, -1:] == radii)
    )


def _region_centres(shuffled: Descriptors) -> np.ndarray:
    count = len(shuffled) // DESCRIPTORS_PER_REGION + 1
    sample, centres = shuffled[: count * REGION_SAMPLE], shuffled[:count].astype(np.float32)
    for _ in range(REGION_PASSES):
        regions = _nearest(sample, centres)
        centres = _means(np.unique(regions)[:, None] == regions, sample)
    return centres


def _recurring(shuffled: Descriptors) -> FeatureTable:
    """At each radius, the centres of the clumps among some descriptors, one for each clump."""
    distances, found = squared_distances(shuffled[:TRIED_PER_REGION], shuffled), []
    for radius in RADII:
        clumps = distances < radius**2
        sizes = np.count_nonzero(clumps, axis=1)
        largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= MIN_SIGHTINGS)]
        centres = with_radius(_means(clumps[largest_first], shuffled), radius)
        found.append(centres[~np.tril(_duplicates(centres, centres), -1).any(axis=1)])
    return np.vstack(found)


def _means(memberships: np.ndarray, descriptors: Descriptors) -> np.ndarray:
    sums = dot_products(memberships, np.ascontiguousarray(descriptors.T))
    return np.asarray(np.rint(sums / np.count_nonzero(memberships, axis=1)[:, None]), np.float32)
