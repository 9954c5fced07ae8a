import cv2
import numpy as np
import pytest

from qual_agent.worlds.maze_pictures import generate_pictures

SIDE = 64
BACKGROUNDS = [cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for picture in generate_pictures(60, 1)]


class Scenes:
    """Small pictures: printed marks, each known by a number, on one of many cluttered backgrounds."""

    def __init__(self):
        self.random = np.random.default_rng(0)

    def picture(self, background=None, left=None, right=None):
        picture = BACKGROUNDS[self.random.integers(40) if background is None else background].copy()
        for mark, column in ((left, 3), (right, 33)):
            if mark is not None:
                squares = np.pad(np.random.default_rng(mark).integers(2, size=(5, 5)), 1, constant_values=1)
                row = self.random.integers(4, 32)
                picture[row : row + 28, column : column + 28] = 255 * np.kron(squares, np.ones((4, 4)))[:, :, None]
        turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), self.random.uniform(-15, 15), 1)
        turned = cv2.warpAffine(picture, turn, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
        return cv2.convertScaleAbs(turned, alpha=self.random.uniform(0.7, 1))

    def choices(self, count, draw, noise=0.0):
        """One-step episodes. `draw` gives a picture and the action, 0 or 1, that is rewarded for it."""
        drawn = [(*draw(), index % 2) for index in range(count)]
        return [
            (picture, action, (action == right) + noise * self.random.normal(), None, True)
            for picture, right, action in drawn
        ]

    def marked(self, background=None):
        mark = int(self.random.integers(2))
        return self.picture(background, left=1 if mark else None), mark


@pytest.fixture
def scenes():
    return Scenes()
