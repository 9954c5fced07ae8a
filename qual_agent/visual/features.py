"""From a picture to its local features: SIFT at interest points, with the colour that is there."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from qual_agent.errors import InputError

Descriptors = NDArray[np.uint8]
Mask = NDArray[np.bool_]

SIFT_LENGTH = 128
DESCRIPTOR_LENGTH = SIFT_LENGTH + 3
UNIT = 255  # the length of a stored SIFT descriptor. Whole numbers make every distance exact, on every machine
MATCH_RADIUS = 0.32 * UNIT  # at 0.4, different bricks of one wall begin to match
COLOUR_WEIGHT = 0.5  # red and blue are then beyond the radius, and a change of white balance is far within it
DARKNESS = 30  # grey levels added to each channel, because the colour of a dark spot is mostly noise
COLOUR_WINDOW = (5, 5)  # pixels
MIN_CONTRAST = 0.002  # a twentieth of SIFT's default, so that dim and blurred pictures have features too
MAX_ELONGATION = 40  # four times SIFT's default: a point that slides along a stem or a fold still says what it is on

SHRINK = 0.75  # SIFT doubles a picture before it starts, and the finest of what it then finds is mostly noise
WORKING_SIDES = (96, 320)  # pixels, least and most, on the longer side: the most bounds the time
PIXELS_PER_POINT = 90  # only the strongest points are kept: about 100 at the least working size
MIN_SIDE = 8  # pixels
MAX_PIXELS = 50_000_000


@dataclass(frozen=True)
class Features:
    """A picture's interest points: a descriptor for each, and its x, y and diameter in the picture's pixels."""

    descriptors: Descriptors
    places: np.ndarray


def describe(image: ArrayLike) -> Features:
    """The features of a grey or colour picture. One without interest points has a single feature: its colour."""
    picture = as_picture(image)
    height, width = picture.shape[:2]
    scale = float(np.clip(SHRINK * max(height, width), *WORKING_SIDES)) / max(height, width)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    most_points = size[0] * size[1] // PIXELS_PER_POINT + 1
    sift = cv2.SIFT.create(nfeatures=most_points, contrastThreshold=MIN_CONTRAST, edgeThreshold=MAX_ELONGATION)
    points, gradients = sift.detectAndCompute(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), None)
    if not points:
        points, gradients = [cv2.KeyPoint(size[0] // 2, size[1] // 2, min(size))], np.ones((1, SIFT_LENGTH))
    places = np.array([(*point.pt, point.size) for point in points])
    # The square root (RootSIFT) keeps a few strong gradients from deciding a distance.
    shapes = np.sqrt(gradients / np.maximum(gradients.sum(axis=1, keepdims=True), 1))
    columns, rows = places[:, :2].astype(int).T
    colours = cv2.blur(small, COLOUR_WINDOW)[rows, columns].astype(float) + DARKNESS
    colours *= COLOUR_WEIGHT / np.linalg.norm(colours, axis=1, keepdims=True)
    return Features(np.rint(UNIT * np.hstack([shapes, colours])).astype(np.uint8), places / scale)


def matches(these: np.ndarray, those: np.ndarray, radius: float = MATCH_RADIUS) -> Mask:
    """For each pair of descriptors, whether they are the same feature."""
    these, those = np.asarray(these, np.float32), np.asarray(those, np.float32)
    closeness = dot_products(these, those)
    closeness -= np.einsum("ij,ij->i", those, those) / 2
    return np.asarray(closeness > (np.einsum("ij,ij->i", these, these)[:, None] - round(radius**2)) / 2)


def dot_products(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Of each row with each row. OpenCV's wheels carry a fast BLAS, and some builds of NumPy are six times slower."""
    if not these.size or not those.size:
        return np.zeros((len(these), len(those)), np.float32)
    these, those = np.asarray(these, np.float32), np.asarray(those, np.float32)
    return cv2.gemm(these, those, 1, np.empty(0), 0, flags=cv2.GEMM_2_T)


def as_picture(image: ArrayLike) -> NDArray[np.uint8]:
    """Three channels of bytes. Other numbers are scaled so that the brightest is white, and alpha is dropped."""
    expected = f"A picture is an array of height × width (× 1, 3 or 4 channels), {MIN_SIDE} pixels a side or more"
    try:
        array = np.asarray(image)
    except ValueError as error:
        raise InputError(f"{expected}, but this one's rows differ in length") from error
    if array.dtype.kind not in "buif":
        raise InputError(f"{expected}, not a {type(image).__name__} of {array.dtype}")
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)) or min(array.shape[:2]) < MIN_SIDE:
        raise InputError(f"{expected}, not one of shape {array.shape}")
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError(f"A picture of shape {array.shape} is past the limit of {MAX_PIXELS:,} pixels")
    array = np.atleast_3d(array)[:, :, :3]
    if array.dtype != np.uint8:
        if not np.isfinite(array).all():
            raise InputError("A picture holds NaN or infinity")
        levels = array.astype(float) - min(float(array.min()), 0.0)
        array = np.rint(levels * 255 / (levels.max() or 1)).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(array, (*array.shape[:2], 3)))
