"""From a picture to its local features: SIFT descriptors at interest points, with the hue that is there.

SIFT's own detector keeps only blobs that stand out in scale as well as in place, and finds next to none on stripes,
rims or blur. Here any peak of a difference of Gaussians is a point, at two fixed scales, once contrast is evened out.
"""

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

WORKING_SIDES = (96, 256)  # pixels, least and most, on the longer side: the most bounds the time
SCALES = (1.0, 0.625)  # of the working size. Finer detail is mostly noise, and coarser is seldom all in view
MIN_SIDE = 8  # pixels
MAX_PIXELS = 50_000_000

# Lengths from here on are in pixels at either scale, and a blur is a Gaussian's standard deviation.
PIXELS_PER_POINT = 120  # only the strongest points are kept: about 190 in a picture of 128 × 128
SURROUND = 5.0  # the blur over which contrast is evened out, so that a bold edge does not drown a faint pattern
FAINTEST = 2.0  # grey levels. Contrast below this is noise, and is not raised
GREYS_PER_CONTRAST = 45  # SIFT takes bytes, and evened contrast seldom passes ±3
BLOB_BLURS = (1.6, 2.56)  # Lowe's, and 1.6 times that: their difference is close to a Laplacian
PEAK_WINDOW = np.ones((5, 5), np.uint8)
BORDER = 4  # nearer the edge, half of a point's surroundings are missing
HEADING_BLUR = 6.4  # about the patch that SIFT describes
POINT_SIZE = 3.3  # SIFT describes a square six times as wide
PATCH_BLUR = 1.2  # against sensor noise
HUE_BLUR = 2.0
HUE_WEIGHT = 0.5  # of `UNIT`: red and orange are then different features
PALEST = 8.0  # grey levels of colour. Below this a hue is mostly noise, and fades to grey


@dataclass(frozen=True)
class Features:
    """A picture's interest points: a descriptor for each, and its x, y and diameter in the picture's pixels."""

    descriptors: Descriptors
    places: np.ndarray


def describe(image: ArrayLike) -> Features:
    """The features of a grey or colour picture. Every picture has some: those of a blank one say only its hue."""
    picture = as_picture(image)
    longer = max(picture.shape[:2])
    levels = [_describe_at(picture, scale * float(np.clip(longer, *WORKING_SIDES)) / longer) for scale in SCALES]
    return Features(np.vstack([each.descriptors for each in levels]), np.vstack([each.places for each in levels]))


def _describe_at(picture: NDArray[np.uint8], scale: float) -> Features:
    size = np.rint(scale * np.array(picture.shape[1::-1])).astype(int).clip(2 * BORDER + 1).tolist()
    colours = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    contrast = _even_contrast(cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY).astype(np.float32))
    blobs = _blur(contrast, BLOB_BLURS[0])
    rows, columns = _peaks(np.abs(blobs - _blur(contrast, BLOB_BLURS[1])))
    poses = np.column_stack([columns, rows, _headings(blobs, rows, columns)]).tolist()
    points = [cv2.KeyPoint(x, y, POINT_SIZE, heading) for x, y, heading in poses]
    greys = (128 + GREYS_PER_CONTRAST * contrast).clip(0, 255).astype(np.uint8)
    gradients = cv2.SIFT.create(sigma=PATCH_BLUR).compute(greys, points)[1]
    # The square root (RootSIFT) keeps a few strong gradients from deciding a distance.
    shapes = np.sqrt(gradients / np.maximum(gradients.sum(axis=1, keepdims=True), 1))
    descriptors = np.hstack([shapes, _hues(_blur(colours, HUE_BLUR)[rows, columns])])
    places = np.column_stack([columns, rows, np.full(len(rows), 2 * POINT_SIZE)]) / scale
    return Features(np.rint(UNIT * descriptors).astype(np.uint8), places)


def _blur(layers: np.ndarray, deviation: float) -> np.ndarray:
    side = 2 * round(2.5 * deviation) + 1  # OpenCV's default is nearly twice as wide, and as slow
    return cv2.GaussianBlur(layers, (side, side), deviation)


def _even_contrast(greys: np.ndarray) -> np.ndarray:
    detail = greys - _blur(greys, SURROUND)
    return np.asarray(detail / (_blur(np.abs(detail), SURROUND) + FAINTEST))


def _peaks(strength: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the strongest local maxima. There is always one."""
    inner = strength[BORDER:-BORDER, BORDER:-BORDER]
    rows, columns = np.nonzero(inner == cv2.dilate(inner, PEAK_WINDOW))
    strongest = np.argsort(-inner[rows, columns], kind="stable")[: strength.size // PIXELS_PER_POINT + 1]
    return rows[strongest] + BORDER, columns[strongest] + BORDER


def _headings(greys: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Degrees: across the grain around each point, towards the brighter side. A stripe has a grain but no slope."""
    slopes = cv2.Sobel(greys, -1, 1, 0) + 1j * cv2.Sobel(greys, -1, 0, 1)
    doubled = slopes**2 / np.maximum(np.abs(slopes), np.finfo(np.float32).eps)  # opposite slopes then agree
    grain, slope = (
        _blur(np.dstack([doubled, slopes]).view(np.float32), HEADING_BLUR).view(np.complex64)[rows, columns].T
    )
    across = np.sqrt(grain)
    return np.asarray(np.angle(np.where((across * slope.conj()).real < 0, -across, across), deg=True) % 360)


def _hues(colours: np.ndarray) -> np.ndarray:
    """From 0 to 1. Neither brighter light nor white glare changes them."""
    tints = colours - colours.mean(axis=1, keepdims=True)
    return np.asarray(0.5 + HUE_WEIGHT * tints / np.hypot(np.linalg.norm(tints, axis=1, keepdims=True), PALEST))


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
