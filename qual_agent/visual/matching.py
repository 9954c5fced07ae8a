"""Whether a picture's point shows a feature. A feature is a row of bytes: a descriptor, then a radius around it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from qual_agent.visual.features import DESCRIPTOR_LENGTH, Descriptors, Mask

FeatureTable = NDArray[np.uint8]

FEATURE_LENGTH = DESCRIPTOR_LENGTH + 1
# No one radius serves. Two views of a patch of gravel differ by more than two different stripes do.
RADII = (48, 64, 82)  # where a descriptor's length is 255
MAIN_AXES = 24  # along which all but one pair in 3,000 is already too far apart to match
ROUNDING = 1.0  # allowed for in a squared distance along those


class Finder:
    """Says quickly which of many features a picture shows. No distance is less than its part along some axes."""

    def __init__(self, features: FeatureTable) -> None:
        self._descriptors, self._limits = features[:, :-1].astype(np.float32), features[:, -1].astype(np.float32) ** 2
        centred = (self._descriptors - self._descriptors.sum(axis=0) / max(len(features), 1)).T
        self._axes = np.linalg.eigh(centred @ centred.T)[1][:, -MAIN_AXES:].T
        self._projected = dot_products(self._descriptors, self._axes)

    def shown_in(self, picture: Descriptors) -> Mask:
        near = squared_distances(dot_products(picture, self._axes), self._projected) < self._limits + ROUNDING
        points, features = np.divmod(np.flatnonzero(near), max(len(self._limits), 1))
        distances = np.square(picture[points] - self._descriptors[features]).sum(axis=1)
        return np.bincount(features[distances < self._limits[features]], minlength=len(self._limits)) > 0


def with_radius(descriptors: np.ndarray, radius: float) -> FeatureTable:
    return np.column_stack([descriptors, np.full(len(descriptors), round(radius))]).astype(np.uint8)


def matches(descriptors: Descriptors, features: FeatureTable) -> Mask:
    """For each descriptor (row) and feature (column), whether it is within the feature's radius."""
    return np.asarray(squared_distances(descriptors, features[:, :-1]) < features[:, -1].astype(np.float32) ** 2)


def squared_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """From each row to each row. The lengths ride along as two more columns, which saves two passes over the result."""
    left, right = (np.ones((len(rows), rows.shape[1] + 2), np.float32) for rows in (these, those))
    left[:, 2:], right[:, 2:] = these, those
    left[:, 0], right[:, 1] = (np.einsum("ij,ij->i", rows[:, 2:], rows[:, 2:]) for rows in (left, right))
    right[:, 2:] *= -2
    return dot_products(left, right)


def dot_products(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Of each row with each row. OpenCV's wheels carry a fast BLAS, and some builds of NumPy are six times slower."""
    if not these.size or not those.size:
        return np.zeros((len(these), len(those)), np.float32)
    these, those = np.asarray(these, np.float32), np.asarray(those, np.float32)
    return cv2.gemm(these, those, 1, np.empty(0), 0, flags=cv2.GEMM_2_T)
