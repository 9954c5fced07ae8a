"""Following one object by its colour and outline."""

import math
from dataclasses import replace

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats, Mask, Picture
from qual_agent.perception.choice import SAME_SCORE, choose
from qual_agent.perception.clutter import Box, Clutter
from qual_agent.perception.colour import ON_TABLE, Palette
from qual_agent.perception.edges import Edges, borders, find_edges
from qual_agent.perception.fit import LEAST_GRIP, Evidence, Fit, judge, refine
from qual_agent.perception.outline import Outline, Pose
from qual_agent.perception.perspective import Perspective
from qual_agent.perception.rest import STILL_PIXELS, Rest
from qual_agent.perception.table import Table

MOST_EDGES = 100
MOST_CANDIDATES = 4
LIGHT_CHANGE = 0.02  # The share by which the light changes before the palette is worked out again.
SURVEY_EVERY_FRAMES = 4
TRAVEL_RADII = 0.7  # How far around its last place an object is looked for before the whole frame is.
JUMP_RADII = 4.0  # From this far away, it may be another thing that was found.
LAYER_PIXELS, MOST_LAYERS = 2.0, 9  # A tall object's sides are modelled as a stack of outlines this far apart.
# How far an edge may be from the outline: noise, and the error of an outline that was learned from one view.
TOLERANCE_PIXELS, TOLERANCE_WIDTHS = 1.0, 0.033
LOOSELY = 2.0  # That many times the tolerance, before an object is given up near its last place.
SAME_AREA = 0.1  # Areas within this share of each other.

# What a fit must show to be believed. It takes more to claim that the object has jumped somewhere else.
MOST_SPILL = 0.15
PLAIN = 0.5  # With this coverage near its last place, what spills over is something that touches it.
TO_FOLLOW, TO_FIND = (0.22, 0.55), (0.33, 0.7)  # The least coverage, and the least explained.


class ColouredObject:
    """Finds the object in each frame, or says that it cannot."""

    def __init__(self, palette: Palette, outline: Outline, height: float, table: Table, *, rests: bool) -> None:
        """An object that `rests` keeps exactly its place until it is seen to have moved."""
        self.outline = outline
        self._height = height
        self._palette, self._table = palette, table
        self._clutter: Clutter | None = None
        self._last: Pose | None = None
        self._perspective: Perspective | None = None
        self._left: Pose | None = None  # Where it jumped from, until bare table has shown there.
        self._blob = np.zeros(3)  # The centre and area of the object's pixels when it was last seen.
        self._rest = Rest() if rests else None
        self._pixel_size = 1.0
        self._frames = 0
        self._gains: Floats = np.ones(3)
        self._lit = palette.under(self._gains)
        self._memo: tuple[tuple[int, int], Picture, Fit] | None = None  # A simulated still scene needs no new fit.

    def start(self, example: Picture, pose: Pose) -> None:
        """Take note of where the object is in the example. Everything else of its colour there is clutter."""
        self._last = pose
        if self._table.viewpoint is None:
            width = example.shape[1] * self._table.pixel_size(self._table.to_pixels(pose.centre)[0])
            self._perspective = Perspective(self.outline, pose, width)
        self._clutter_of(example).survey(example, self._lit, [self._box(pose, 0.0)])

    def locate(self, frame: Picture, gains: Floats) -> Pose | None:
        """The object's pose, or None if too little of it shows to be sure."""
        if np.abs(gains / self._gains - 1).max() > LIGHT_CHANGE:
            self._gains, self._lit = gains, self._palette.under(gains)
        fit = None
        if self._last is not None:
            fit = self._look(frame, self._box(self._last, TRAVEL_RADII), self._last)
        self._frames += 1
        if fit is None:
            fit = self._find(frame)
        elif self._frames % SURVEY_EVERY_FRAMES == 0 and fit.coverage > TO_FIND[0]:
            fit = self._check_around(frame, fit)
        if fit is None:
            return None
        if self._perspective is not None:
            self._perspective.accept(fit)
        self._last = self._rest.settle(fit.pose, self._pixel_size, fit.coverage, fit.grip) if self._rest else fit.pose
        return self._last

    def _find(self, frame: Picture) -> Fit | None:
        boxes = self._clutter_of(frame).survey(frame, self._lit, [])[:MOST_CANDIDATES]
        fits = [self._look(frame, self._widen(box), None) for box in boxes]
        fit = max(filter(None, fits), key=lambda fit: fit.score, default=None)
        if fit and self._last and math.dist(fit.pose.centre, self._last.centre) > JUMP_RADII * self.outline.radius:
            self._left = self._left or self._last
        return fit

    def _check_around(self, frame: Picture, fit: Fit) -> Fit:
        """Note new clutter. But a twin that came while the object was hidden is given up if the object shows again."""
        if (left := self._left) is not None:
            back = self._look(frame, self._box(left, 0.0), left)
            middle = cv2.getRectSubPix(frame, (1, 1), self._table.to_pixels(left.centre)[0].tolist())
            if back or self._lit.beside(middle[0].astype(float))[0] == ON_TABLE:
                self._left = None
            fit = back or fit
        own = [self._box(pose, 0.0) for pose in (fit.pose, self._left) if pose is not None]
        self._clutter_of(frame).survey(frame, self._lit, own)
        return fit

    def _pixels(self, frame: Picture, box: Box) -> tuple[Picture, Mask, tuple[int, int]]:
        """A part of the frame, the pixels there that may be the object's, and where that part begins."""
        left, top = (min(max(side, 0), most - 1) for side, most in zip(box[:2], frame.shape[1::-1], strict=True))
        window = frame[top : max(box[3], top + 1), left : max(box[2], left + 1)]
        inside = (left, top, left + window.shape[1], top + window.shape[0])
        return window, self._clutter_of(frame).remove_from(self._lit.select(window), inside), (left, top)

    def _look(self, frame: Picture, box: Box, last: Pose | None) -> Fit | None:
        """The believable fit to what has the object's colour in one part of the frame, if there is one."""
        window, mask, origin = self._pixels(frame, box)
        if self._memo is not None and self._memo[0] == origin and np.array_equal(self._memo[1], window):
            return self._memo[2]
        x, y, width, height = cv2.boundingRect(mask)
        if width and (min(x, y) == 0 or x + width == mask.shape[1] or y + height == mask.shape[0]):
            more = min(box[2] - box[0], box[3] - box[1]) // 2  # The window may have cut the object in two.
            window, mask, origin = self._pixels(frame, (box[0] - more, box[1] - more, box[2] + more, box[3] + more))
        if not (pieces := borders(mask, origin)):
            return None
        edges = find_edges(frame, pieces, self._lit, np.array(cv2.mean(window, mask)[:3]), MOST_EDGES)
        if len(edges.pixels) < 4:
            return None
        moments = cv2.moments(mask, binaryImage=True)
        middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + origin
        pixel_size = self._table.pixel_size(middle)
        blob = np.append(self._table.to_table(middle)[0], moments["m00"] * pixel_size**2)
        evidence = self._on_table(edges, pixel_size)
        fit = self._best_fit(evidence, blob, last)
        if not self._believable(fit, last):
            if last is None or fit.grip < LEAST_GRIP:
                return None
            # Blur, or a dark side in the example, can leave all of the outline a little off.
            fit = refine(self.outline, replace(evidence, tolerance=LOOSELY * evidence.tolerance), fit.pose)
            if fit.coverage < PLAIN or not self._believable(fit, last):
                return None
        self._blob, self._pixel_size, self._memo = blob, pixel_size, (origin, window.copy(), fit)
        return fit

    def _believable(self, fit: Fit, last: Pose | None) -> bool:
        follows = last is not None and math.dist(last.centre, fit.pose.centre) < TRAVEL_RADII * self.outline.radius
        coverage, explained = TO_FOLLOW if follows else TO_FIND
        spills = fit.spill > MOST_SPILL and not (follows and fit.coverage > PLAIN)
        return fit.grip >= LEAST_GRIP and fit.coverage >= coverage and fit.explained >= explained and not spills

    def _best_fit(self, evidence: Evidence, blob: Floats, last: Pose | None) -> Fit:
        followed = None
        if last is not None:
            # If as much of it shows as before, it has moved with its pixels.
            x, y = blob[:2] - self._blob[:2] if abs(blob[2] - self._blob[2]) < SAME_AREA * blob[2] else (0, 0)
            followed = refine(self.outline, evidence, replace(last, x=last.x + x, y=last.y + y))
            if self._rest and math.dist(last.centre, followed.pose.centre) > STILL_PIXELS * self._pixel_size:
                stayed = judge(self.outline, evidence, last)
                followed = stayed if stayed.score > followed.score - SAME_SCORE else followed
        fit = choose(self.outline, evidence, followed, like=self._last or Pose(0, 0))
        return fit if self._perspective is None else self._perspective.improve(evidence, fit, area=blob[2])

    def _on_table(self, edges: Edges, pixel_size: float) -> Evidence:
        outwards = edges.tangents[0, ::-1] * (-1, 1)
        mapped = self._table.to_table(
            np.vstack([edges.pixels, edges.pixels + edges.tangents, edges.pixels[0] + outwards])
        )
        places, count = mapped[: len(edges.pixels)], len(edges.pixels)
        tangents = (mapped[count:-1] - places) @ (1, 1j)
        lengths = np.abs(tangents)
        # A calibrated table is the mirror image of the picture, whose y runs down.
        side = np.sign((((mapped[-1] - places[0]) @ (1, 1j)) * tangents[0].conjugate()).imag)
        ends = self._table.lift(places[:1], np.array([0, self._height]))
        sweep = float(np.hypot(*(ends[-1, 0] - ends[0, 0]))) / pixel_size
        layers = min(1 + math.ceil(sweep / LAYER_PIXELS), MOST_LAYERS)
        return Evidence(
            self._table.lift(places, self._height * (1 - np.arange(layers) / max(layers - 1, 1))) @ (1, 1j),
            1j * side * tangents / lengths,
            edges.trust,
            edges.pieces,
            lengths,
            tolerance=max(TOLERANCE_PIXELS * pixel_size, TOLERANCE_WIDTHS * math.sqrt(self.outline.area)),
        )

    def _box(self, pose: Pose, margin_radii: float) -> Box:
        reach = self.outline.radius * pose.scale * (1 + margin_radii)
        corners = pose.centre + reach * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
        pixels = np.vstack([self._table.to_pixels(corners, height) for height in {0.0, self._height}])
        (left, top), (right, bottom) = pixels.min(axis=0), pixels.max(axis=0)
        return int(left) - 2, int(top) - 2, int(right) + 3, int(bottom) + 3

    def _widen(self, box: Box) -> Box:
        """The part of the frame that holds all of the object, if what is in `box` is a piece of it."""
        middle = self._table.to_table(np.array([(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]))
        x, y = self._table.lift(middle, np.array([self._height / 2]))[0, 0]
        return self._box(Pose(x, y), TRAVEL_RADII)

    def _clutter_of(self, frame: Picture) -> Clutter:
        if self._clutter is None:
            pixel_size = self._table.pixel_size(np.array(frame.shape[1::-1]) / 2)
            self._clutter = Clutter(frame.shape, np.sqrt(self.outline.area) / pixel_size)
        return self._clutter
