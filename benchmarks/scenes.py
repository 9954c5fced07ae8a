"""Generated films of a hand and a block in a troublesome room, with the truth about each frame."""

import colorsys
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from qual_agent.perception import Tracker
from qual_agent.perception.settings import PerceptionSettings, tray_points

Array = NDArray[np.float64]

WIDTH, HEIGHT = 640, 480
TRAY = (0.56, 0.42)
REACH = np.array([0.18, 0.12])
FINE = 4  # Shapes are drawn this many times finer than a pixel.
TROUBLES = ("tilt", "lens", "light", "cast", "shadow", "blur", "noise", "texture", "clutter")
TABLES = ((200, 200, 200), (150, 185, 210), (95, 130, 170), (70, 70, 70), (225, 230, 235))
LINKS = ((60, 60, 60), (130, 130, 130), (240, 240, 240), (25, 25, 25))


def _star(radii: list[float], turns: int) -> Array:
    return np.tile(radii, turns) * np.exp(2j * np.pi * np.arange(turns * len(radii)) / (turns * len(radii)))


# Around their centres of area, in metres.
SHAPES = {
    "square": _star([0.04], 4),
    "disc": _star([0.03], 48),
    "triangle": _star([0.045], 3),
    "star": _star([0.045, 0.024], 5),
    "bar": np.array([1 + 0.45j, -1 + 0.45j, -1 - 0.45j, 1 - 0.45j]) * 0.04,
    "ell": (np.array([0, 2, 2 + 1j, 1 + 1j, 1 + 2j, 2j]) - (5 + 5j) / 6) * 0.032,
}
HAND = _star([0.033], 4) * np.exp(0.25j * np.pi)


@dataclass(frozen=True)
class Shot:
    frame: NDArray[np.uint8]
    places: dict[str, complex]
    shown: dict[str, float]  # The share of each object that is not covered.


class Scene:
    """One room, camera and pair of objects. The hand's link sweeps over the block, which moves, turns and jumps."""

    def __init__(self, seed: int, troubles: tuple[str, ...] = TROUBLES, shape: str | None = None) -> None:
        self.random = random = np.random.default_rng(seed)
        self.troubles = troubles
        self.shape_name = shape or list(SHAPES)[seed % len(SHAPES)]
        self.shape = SHAPES[self.shape_name]
        tilt, turn = random.uniform(0, 0.7) * ("tilt" in troubles), random.uniform(-0.2, 0.2) * ("tilt" in troubles)
        self.rotation = Rotation.from_euler("zx", [turn, np.pi - tilt]).as_rotvec()
        self.matrix = np.array([[620.0, 0, 319.5], [0, 620, 239.5], [0, 0, 1]])
        self.distortion = np.array([random.uniform(-0.3, 0.1), 0.05, 0, 0, 0]) * ("lens" in troubles)
        self.blur = random.uniform(0.3, 1.6) * ("blur" in troubles)
        self.quality = int(random.integers(50, 95))
        self.grain = random.normal(0, random.uniform(1, 5), (HEIGHT + 64, WIDTH, 3)).astype(np.float32)
        self.brightening, self.cast = random.choice([0.5, 1.5]), random.uniform(0.8, 1.2, 3)

        table = TABLES[random.integers(len(TABLES))]
        self.link = LINKS[random.integers(len(LINKS))]
        hue = random.choice([0.0, 0.98, 0.33, 0.6, 0.8, 0.5])  # Red lies on both sides of the hue circle's seam.
        self.colours = {"b": self._colour(hue), "h": self._colour(hue + random.uniform(0.3, 0.4))}
        self.room = np.full((HEIGHT, WIDTH, 3), (90, 100, 105), np.float32)
        self._paint(self.room, np.array(tray_points(TRAY)) @ (1, 1j), table)
        if "texture" in troubles:
            grain = cv2.resize(random.normal(1, 0.04, (90, 8)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
            self.room *= (grain * np.linspace(0.88, 1.05, WIDTH))[..., None]
        if "clutter" in troubles:  # Each object has a twin, and scraps of the block's colour lie near its path.
            self._paint(self.room, self.shape + (-0.27 + 0.17j), self.colours["b"])
            self._paint(self.room, HAND + (0.27 - 0.17j), self.colours["h"])
            for place in (0.24 + 0.05j, -0.05 - 0.18j):
                self._paint(self.room, _star(list(random.uniform(0.008, 0.025, 7)), 1) + place, self.colours["b"])
        self.start = {"h": -0.1 - 0.05j, "b": 0.08 + 0.04j}
        self.example = self.shoot(self.start["h"], self.start["b"], 0.3).frame

    def pixels(self, places: Array | complex) -> Array:
        points = np.column_stack([np.real(places), np.imag(places), np.zeros(np.size(places))])
        return cv2.projectPoints(points, self.rotation, np.array([0, 0, 0.7]), self.matrix, self.distortion)[0][:, 0]

    def tracker(self, calibrated: bool = True) -> Tracker:
        """A tracker that is told what a user would tell it: two clicks, and perhaps the corners and the lens."""
        hand, block = (self.pixels(self.start[name])[0].round() for name in "hb")
        camera = {
            "pixels": self.pixels(np.array(tray_points(TRAY)) @ (1, 1j)).tolist(),
            "points": tray_points(TRAY),
            "matrix": self.matrix.ravel().tolist(),
            "distortion": self.distortion.tolist(),
        }
        settings = {"camera": camera if calibrated else {}, "hand": {"pixel": hand}, "blocks": {"b": {"pixel": block}}}
        return Tracker(PerceptionSettings.model_validate(settings), self.example)

    def film(self, length: int) -> Iterator[Shot]:
        hand, block, angle = self.start["h"], self.start["b"], 0.3
        aim, drift, spin = hand, 0j, 0.0
        for index in range(length):
            if abs(aim - hand) < 0.01:
                aim = (
                    self._anywhere()
                    if self.random.random() < 0.5
                    else block + complex(*self.random.normal(0.03, 0.04, 2))
                )
            hand += (aim - hand) * min(1, 0.01 / abs(aim - hand))
            if index % 10 == 0:
                moves = self.random.random() < 0.4
                drift, spin = moves * (self._anywhere() - block) / 25, moves * self.random.uniform(-0.08, 0.08)
            block, angle = block + drift, angle + spin
            if index % 50 == 39:
                block, angle, drift = self._anywhere(), self.random.uniform(0, 2 * np.pi), 0j
            yield self.shoot(hand, block, angle, progress=index / length, sheet=index % 50 in range(20, 24))

    def shoot(self, hand: complex, block: complex, angle: float, progress: float = 0, sheet: bool = False) -> Shot:
        """One frame. The light drifts with `progress`, and a `sheet` of paper hides the block altogether."""
        picture = self.room.copy()
        if "clutter" in self.troubles and progress > 0.1:  # Put down after the example was taken.
            self._paint(picture, self.shape * 1j + (0.26 + 0.17j), self.colours["b"])
        outline = block + self.shape * np.exp(1j * angle)
        along = (hand + 0.4j) / abs(hand + 0.4j)
        link = np.array([hand, hand, -0.4j, -0.4j]) + 0.015j * along * np.array([1, -1, -1, 1])
        covers = [(link, self.link), (hand + HAND, self.colours["h"])]
        if sheet:
            covers.insert(0, (block + 1.9 * SHAPES["square"], (215, 225, 225)))
        if "shadow" in self.troubles:
            self._paint(picture, outline + (0.005 - 0.004j), None)
        self._paint(picture, outline, self.colours["b"])
        if "shadow" in self.troubles:
            for polygon, _ in covers[-2:]:
                self._paint(picture, polygon + (0.025 - 0.02j), None)
        for polygon, colour in covers:
            self._paint(picture, polygon, colour)

        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        whole = np.count_nonzero(cv2.fillPoly(mask, [self._traced(outline).round().astype(np.int32)], (1,)))
        for polygon, _ in covers:
            cv2.fillPoly(mask, [self._traced(polygon).round().astype(np.int32)], (0,))
        shown = {"h": 1.0, "b": float(np.count_nonzero(mask) / whole)}
        return Shot(self.photograph(picture, progress), {"h": hand, "b": block}, shown)

    def photograph(self, picture: NDArray[np.float32], progress: float) -> NDArray[np.uint8]:
        # From the example's brightness down to half of it, or down to 0.75 and then up to 1.5.
        light = np.interp(progress, [0, 0.3, 1], [1, 0.75, self.brightening]) if "light" in self.troubles else 1.0
        gains = light * self.cast ** (progress * ("cast" in self.troubles))
        picture = cv2.transform(picture, np.diag(gains))
        if self.blur:
            picture = cv2.GaussianBlur(picture, (0, 0), self.blur)
        if "noise" not in self.troubles:
            return np.clip(picture + 0.5, 0, 255).astype(np.uint8)
        frame = cv2.add(picture, self.grain[self.random.integers(64) :][:HEIGHT], dtype=cv2.CV_8U)
        return cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, self.quality])[1], cv2.IMREAD_COLOR)

    def _paint(self, picture: NDArray[np.float32], polygon: Array, colour: tuple[float, ...] | None) -> None:
        """Paint a polygon of the table's plane, or cast a shadow there."""
        traced = self._traced(polygon)
        low = np.clip(traced.min(axis=0) - 4, 0, (WIDTH - 1, HEIGHT - 1)).astype(int)
        high = np.clip(traced.max(axis=0) + 5, low + 1, (WIDTH, HEIGHT)).astype(int)
        fine = np.zeros((high - low)[::-1] * FINE, np.uint8)
        cv2.fillPoly(fine, [(((traced - low + 0.5) * FINE - 0.5) * 16).round().astype(np.int32)], (255,), shift=4)
        cover = cv2.resize(fine, (high - low).tolist(), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        part = picture[low[1] : high[1], low[0] : high[0]]
        if colour is None:
            part *= 1 - 0.4 * cv2.GaussianBlur(cover, (0, 0), 1.2)[..., None]
        else:
            part += cover[..., None] * (np.array(colour, np.float32) - part)

    def _traced(self, polygon: Array) -> Array:
        return self.pixels(np.linspace(polygon, np.roll(polygon, -1), 8, endpoint=False).T.ravel())

    def _colour(self, hue: float) -> tuple[float, ...]:
        red, green, blue = colorsys.hsv_to_rgb(hue % 1, self.random.uniform(0.65, 0.9), self.random.uniform(140, 220))
        return blue, green, red

    def _anywhere(self) -> complex:
        return complex(*self.random.uniform(-REACH, REACH))
