"""An object's footprint on the table, and where it stands."""

import cmath
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from qual_agent.errors import InputError
from qual_agent.perception.arrays import Floats, Mask

FIELD_CELLS = 384  # Across the distance field: several to a pixel, for an object of usual size.
FIELD_RADII = 1.6  # How far the field reaches from the centre.
SAMPLES = 64
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Pose:
    """Where an outline stands. It also scales and skews where perspective cannot be corrected for."""

    x: float
    y: float
    angle: float = 0.0
    scale: float = 1.0
    skew: complex = 0j  # A stretch by this share, along half of its angle, and a squeeze across that.

    @property
    def centre(self) -> Floats:
        return np.array([self.x, self.y])

    def place(self, points: Floats) -> Floats:
        """An outline's own points, on the table."""
        turned = points @ (1, 1j) * cmath.rect(self.scale, self.angle)
        placed = turned + self.skew * turned.conj() + complex(self.x, self.y)
        return np.asarray(placed).view(float).reshape(-1, 2)


class Outline:
    """A polygon of any shape around its own centre of area. Points on it are complex numbers, which turn cheaply."""

    def __init__(self, polygon: Floats) -> None:
        self.polygon = polygon
        self.radius = float(np.hypot(*polygon.T).max())
        self.area = float(cv2.contourArea(polygon.astype(np.float32)))
        closed = np.vstack([polygon, polygon[:1]]) @ (1, 1j)
        walked = np.concatenate([[0], np.cumsum(np.abs(np.diff(closed)))])
        self.perimeter = float(walked[-1])
        self.samples = np.interp((np.arange(SAMPLES) + 0.5) * self.perimeter / SAMPLES, walked, closed)
        self._cell = 2 * FIELD_RADII * self.radius / FIELD_CELLS

    @classmethod
    def rectangle(cls, width: float, depth: float) -> "Outline":
        return cls(np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * (width / 2, depth / 2))

    @classmethod
    def disc(cls, radius: float) -> "Outline":
        turns = np.linspace(0, 2 * np.pi, SAMPLES, endpoint=False)
        return cls(radius * np.column_stack([np.cos(turns), np.sin(turns)]))

    @classmethod
    def within(cls, silhouettes: Floats) -> tuple["Outline", Pose]:
        """The footprint that is inside an object's silhouette at each of its heights, and where that stands."""
        low, high = silhouettes.min(axis=(0, 1)), silhouettes.max(axis=(0, 1))
        cell = float((high - low).max()) / (FIELD_CELLS - 4)
        common = np.bitwise_and.reduce([_filled((silhouette - low) / cell + 2) for silhouette in silhouettes])
        contours = cv2.findContours(common, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        contour = max(contours, key=len, default=None)
        if contour is None or (moments := cv2.moments(contour))["m00"] < FIELD_CELLS:
            raise InputError("it looks too small for its height. Heights are in metres")
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        polygon = cv2.approxPolyDP(contour, 1.5, closed=True)[:, 0]
        return cls((polygon - centre) * cell), Pose(*((centre - 2) * cell + low))

    @cached_property
    def normals(self) -> Floats:
        """The outward direction at each of `samples`."""
        return np.asarray(self.probe(self.samples[None])[1][0])

    def probe(self, points: Floats) -> tuple[Floats, Floats]:
        """For rows of points: each one's distance from the outline, negative inside, and the outward direction."""
        cells = (points / self._cell + (1 + 1j) * FIELD_CELLS / 2).astype(np.complex64, order="C")
        found = cv2.remap(
            self._field, cells.view(np.float32).reshape(*cells.shape, 2), None, cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )  # fmt: skip
        return found[..., 0], found[..., 1] + 1j * found[..., 2]

    @cached_property
    def _field(self) -> Floats:
        inside = _filled(self.polygon / self._cell + FIELD_CELLS / 2)
        inwards, outwards = (
            cv2.distanceTransform(side, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for side in (inside, ~inside)
        )
        # fillPoly includes the cells that the outline passes through, so the outermost filled cell is at distance 0.
        distance = (outwards - np.maximum(inwards - 1, 0)) * self._cell
        down, right = np.gradient(cv2.GaussianBlur(distance, (0, 0), FIELD_CELLS / 100))
        slope = np.hypot(right, down) + 1e-12
        return np.dstack([distance, right / slope, down / slope]).astype(np.float32)


def gap(first: Floats, second: Floats) -> float:
    """The distance between two polygons: 0 where they touch or overlap."""
    ours, theirs = (np.concatenate([polygon, polygon[:1]]) @ (1, 1j) for polygon in (first, second))
    (nearest, straddles), (other_nearest, other_straddles) = _against(ours, theirs), _against(theirs, ours)
    crossing = (straddles & other_straddles.T).any()
    return 0.0 if crossing or _inside(first, second) or _inside(second, first) else min(nearest, other_nearest)


def _against(corners: Floats, polygon: Floats) -> tuple[float, Floats]:
    """For two closed polygons: how near a corner comes to a side, and which sides straddle which side's line."""
    sides = polygon[1:] - polygon[:-1]
    seen = (corners[:, None] - polygon[:-1]) / sides  # In a frame in which the side runs from 0 to 1.
    nearest = np.abs((seen - np.minimum(np.maximum(seen.real, 0), 1)) * sides).min()
    return float(nearest), seen.imag[1:] * seen.imag[:-1] < 0


def _inside(corners: Floats, polygon: Floats) -> bool:
    return cv2.pointPolygonTest(polygon.astype(np.float32), corners[0].tolist(), False) > 0


def _filled(polygon: Floats) -> Mask:
    mask = np.zeros((FIELD_CELLS, FIELD_CELLS), np.uint8)
    corners = np.round(polygon * 2**SUBPIXEL_BITS).astype(np.int32)
    return cv2.fillPoly(mask, [corners], (255,), shift=SUBPIXEL_BITS)
