"""Following one object by an ArUco marker on its top."""

from dataclasses import dataclass

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats, Pair, Picture
from qual_agent.perception.outline import Outline, Pose
from qual_agent.perception.rest import Rest
from qual_agent.perception.table import Table

# The smaller dictionaries are the beginnings of these. The first has the fewest codes, so it mends the most errors.
FAMILIES = ("4X4_50", "4X4_1000", "5X5_1000", "6X6_1000", "7X7_1000", "ARUCO_ORIGINAL", "APRILTAG_36h11")
TRAVEL_SIDES = 0.7  # How far around its last place a marker is looked for before the whole frame is.
SMALLEST_SIDES = 0.6  # Of its last size. The picture's grain is not worth trying to read.


@dataclass(frozen=True)
class Marker:
    family: str
    number: int
    corners: Floats  # In pixels.

    @property
    def side(self) -> float:
        return cv2.arcLength(self.corners.astype(np.float32), closed=True) / 4

    @classmethod
    def at(cls, picture: Picture, pixel: Pair) -> "Marker | None":
        """The marker at a pixel, if there is one."""
        if not hasattr(cv2, "aruco"):  # Before 4.7, it is only in builds with the contributed modules.
            return None
        markers = (marker for family in FAMILIES for marker in _find(picture, family))
        return next((m for m in markers if cv2.pointPolygonTest(m.corners.astype(np.float32), pixel, False) >= 0), None)


class MarkedObject:
    """Seen only while all of its marker shows."""

    def __init__(self, marker: Marker, outline: Outline | None, height: float, table: Table, *, rests: bool) -> None:
        self._marker, self._height, self._table = marker, height, table
        self._rest = Rest() if rests else None
        side = float(np.abs(np.diff(self._places())).mean())
        self.outline = outline or Outline.rectangle(side, side)

    def locate(self, frame: Picture, gains: Floats) -> Pose | None:
        """The object's pose, or None if its marker cannot be read."""
        last, margin = self._marker, TRAVEL_SIDES * self._marker.side
        left, top = np.maximum(last.corners.min(axis=0) - margin, 0).astype(int)
        right, bottom = (last.corners.max(axis=0) + margin).astype(int)
        for part, origin in ((frame[top:bottom, left:right], (left, top)), (frame, (0, 0))):
            found = [each for each in _find(part, last.family, last.side) if each.number == last.number]
            if len(found) == 1:  # A number that shows twice identifies nothing.
                self._marker = Marker(last.family, last.number, found[0].corners + origin)
                a, b, c, d = places = self._places()
                pose = Pose(places.mean().real, places.mean().imag, float(np.angle(b - a + c - d)))
                return self._rest.settle(pose, abs(b - a) / last.side) if self._rest else pose
        return None

    def _places(self) -> Floats:
        on_table = self._table.to_table(self._marker.corners)
        return np.asarray(self._table.lift(on_table, np.array([self._height]))[0] @ (1, 1j))


def _find(picture: Picture, family: str, side: float | None = None) -> list[Marker]:
    """The markers of a family. It is several times quicker if the length of their sides is roughly known."""
    aruco = vars(cv2.aruco)  # Its functions were renamed after OpenCV 4.6, which Ubuntu 24.04 ships.
    dictionary = cv2.aruco.getPredefinedDictionary(aruco[f"DICT_{family}"])
    settings = aruco.get("DetectorParameters_create", cv2.aruco.DetectorParameters)()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    if side is not None:
        settings.minMarkerPerimeterRate = 4 * SMALLEST_SIDES * side / max(picture.shape)
        settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = max(3, int(side / 2))
    if "ArucoDetector" in aruco:
        corners, numbers, _ = aruco["ArucoDetector"](dictionary, settings).detectMarkers(picture)
    else:
        corners, numbers, _ = aruco["detectMarkers"](picture, dictionary, parameters=settings)
    numbers = [] if numbers is None else numbers.ravel()
    return [Marker(family, int(n), quad.reshape(4, 2).astype(float)) for n, quad in zip(numbers, corners, strict=True)]
