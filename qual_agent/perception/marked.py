"""Following one object by an ArUco marker on its top."""

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats, Pair, Picture
from qual_agent.perception.outline import Outline, Pose
from qual_agent.perception.table import Table

TRAVEL_SIDES = 1.0  # How far around its last place a marker is looked for before the whole frame is.


def find_markers(picture: Picture) -> dict[int, Floats]:
    """The four corners of each marker, by its number. A number that shows twice identifies nothing."""
    if not hasattr(cv2, "aruco"):  # Before 4.7, it is only in builds with the contributed modules.
        return {}
    # The coarsest markers, which can be read from furthest away.
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    if hasattr(cv2.aruco, "ArucoDetector"):
        corners, numbers, _ = cv2.aruco.ArucoDetector(dictionary).detectMarkers(picture)
    else:  # OpenCV 4.6, which Ubuntu 24.04 ships.
        corners, numbers, _ = vars(cv2.aruco)["detectMarkers"](picture, dictionary)
    found = [] if numbers is None else [int(number) for number in numbers.ravel()]
    return {n: quad.reshape(4, 2).astype(float) for n, quad in zip(found, corners, strict=True) if found.count(n) == 1}


class MarkedObject:
    """Seen only while all of its marker shows."""

    def __init__(self, number: int, corners: Floats, outline: Outline | None, height: float, table: Table) -> None:
        self.height = height
        self._number, self._corners, self._table = number, corners, table
        side = float(np.abs(np.diff(self._places())).mean())
        self.outline = outline or Outline.rectangle(side, side)

    @classmethod
    def at(
        cls, example: Picture, pixel: Pair, outline: Outline | None, height: float, table: Table
    ) -> "MarkedObject | None":
        """The object whose marker is at a pixel of the example, if a marker is there."""
        for number, corners in find_markers(example).items():
            if cv2.pointPolygonTest(corners.astype(np.float32), pixel, False) >= 0:
                return cls(number, corners, outline, height, table)
        return None

    def locate(self, frame: Picture, gains: Floats) -> Pose | None:
        """The object's pose, or None if its marker cannot be read."""
        margin = TRAVEL_SIDES * np.ptp(self._corners, axis=0).max()
        left, top = np.maximum(self._corners.min(axis=0) - margin, 0).astype(int)
        right, bottom = (self._corners.max(axis=0) + margin).astype(int)
        if (corners := find_markers(frame[top:bottom, left:right]).get(self._number)) is not None:
            self._corners = corners + np.array([left, top])
        elif (corners := find_markers(frame).get(self._number)) is not None:
            self._corners = corners
        else:
            return None
        a, b, c, d = places = self._places()
        return Pose(places.mean().real, places.mean().imag, float(np.angle(b - a + c - d)))

    def _places(self) -> Floats:
        return np.asarray(self._table.lift(self._table.to_table(self._corners), np.array([self.height]))[0] @ (1, 1j))
