"""Noticing that the camera has been moved, from spots of the example picture that are all somewhere else."""

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats, Picture

MOST_SHIFT_PIXELS = 3
MOST_SPOTS, SPOT_PIXELS = 24, 10  # The second is from a spot's middle to its side.
SEARCH_PIXELS = 64
ALIKE = 0.8  # A normalised correlation.
ENOUGH_IN_PLACE = 3  # Then the others were on things that have moved.
# It takes so many spots that went the same way, around this share of the picture. An arm's are closer together.
FEWEST_SHIFTED, LEAST_SPREAD = 4, 0.1
SAME_WAY = 0.5  # Of the shift's length. A camera that has turned shifts near and far things differently.


class Mount:
    """Compares frames with the example."""

    def __init__(self, example: Picture) -> None:
        self._example = example
        grey = cv2.GaussianBlur(cv2.cvtColor(example, cv2.COLOR_BGR2GRAY), (0, 0), 1.5)
        spots = cv2.goodFeaturesToTrack(grey, MOST_SPOTS, 0.005, minDistance=example.shape[1] / 10)
        self._spots = np.zeros((0, 2), int) if spots is None else spots.reshape(-1, 2).astype(int)

    def shift(self, frame: Picture) -> float:
        """How many pixels the whole picture has shifted, or 0 if it is not clear that it has."""
        in_place = 0
        for spot in self._spots:  # This is all that it usually costs.
            in_place += bool(np.hypot(*self._way(frame, spot, 2 * MOST_SHIFT_PIXELS)) <= MOST_SHIFT_PIXELS)
            if in_place == ENOUGH_IN_PLACE:
                return 0.0
        ways = np.array([self._way(frame, spot, SEARCH_PIXELS) for spot in self._spots]).reshape(-1, 2)
        for way in ways[np.hypot(*ways.T) > MOST_SHIFT_PIXELS]:
            alike = self._spots[np.hypot(*(ways - way).T) < SAME_WAY * np.hypot(*way)]
            spread = cv2.contourArea(cv2.convexHull(alike.astype(np.int32))) / frame[..., 0].size
            if len(alike) >= FEWEST_SHIFTED and spread > LEAST_SPREAD:
                return float(np.hypot(*way))
        return 0.0

    def _way(self, frame: Picture, spot: Floats, reach: int) -> Floats:
        """How far a spot has gone, or NaN if it is not within reach."""
        patch, window = (
            cv2.cvtColor(cv2.getRectSubPix(picture, (2 * half + 1,) * 2, spot.tolist()), cv2.COLOR_BGR2GRAY)
            for picture, half in ((self._example, SPOT_PIXELS), (frame, SPOT_PIXELS + reach))
        )
        _, likeness, _, place = cv2.minMaxLoc(cv2.matchTemplate(window, patch, cv2.TM_CCOEFF_NORMED))
        return np.subtract(place, reach) if likeness > ALIKE else np.full(2, np.nan)
