"""What the agent knows and wants, drawn on the camera's picture."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import cv2
import numpy as np

from qual_agent.errors import GoalError
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Rule
from qual_agent.learner.qualitative.conditions import Change, Condition, Interval
from qual_agent.learner.qualitative.goals import parse_goal
from qual_agent.perception.arrays import Floats, Picture
from qual_agent.perception.settings import HAND, PerceptionSettings, variables_of
from qual_agent.perception.table import Table
from qual_agent.report.moves import Bounds

LANDMARK, REGION, GOAL = (12, 110, 230), (150, 190, 10), (255, 255, 255)  # blue, green, red
OVERHANG = 1.2  # how far the lines round a block run, over the distance of its furthest landmark
ARROW = 0.04  # of the picture's width, on each side of the block's centre
SHIFT = 4  # bits of a pixel with which OpenCV draws


class Overlay:
    """Landmarks are lines that the hand's centre crosses. The region of the goal's rule is filled."""

    def __init__(self, settings: PerceptionSettings, zoom: float) -> None:
        self._settings, self._zoom, self._table = settings, zoom, Table(settings.camera)

    def draw(self, frame: Picture, known: Knowledge, observation: Mapping[str, float], goal: str = "") -> Picture:
        picture = np.asarray(cv2.resize(frame, None, fx=self._zoom, fy=self._zoom, interpolation=cv2.INTER_CUBIC))
        wanted: Sequence[Condition] = ()
        with suppress(GoalError):  # The learner reports a bad goal, and it has nothing to be drawn.
            wanted = parse_goal(goal, known.variables)
        # Minor rules have many landmarks that come and go.
        rules = [rule for rule in known.rules if rule.drive or not known.follows_motion(rule)]
        hand, senses = variables_of(HAND)[:2], known.senses.continuous
        if all(name in senses for name in hand):
            travel = [(senses[name].low, senses[name].high) for name in hand]
            self._draw_lines(picture, _landmarks(hand, rules), travel, np.zeros(2))
        for block in self._settings.blocks:
            x, y, _, *offsets, _ = variables_of(block)
            centre = np.array([observation.get(x, np.nan), observation.get(y, np.nan)])
            if np.isfinite(centre).all():
                marks = _landmarks(offsets, rules)
                reach = OVERHANG * max((abs(mark) for each in marks for mark in each), default=0.0)
                self._draw_lines(picture, marks, [(-reach, reach)] * 2, centre)
                self._draw_regions(picture, [rule for rule in rules if rule.effect in wanted], offsets, centre)
                for change in (each for each in wanted if isinstance(each, Change) and each.variable in (x, y)):
                    self._draw_arrow(picture, centre, change.sign * np.eye(2)[(x, y).index(change.variable)])
        return picture

    def _draw_lines(self, picture: Picture, marks: Sequence[set[float]], extents: Bounds, origin: Floats) -> None:
        """A line for each landmark of x and of y, over the extent of the other."""
        for axis, values in enumerate(marks):
            for value in values:
                line = np.roll([(value, end) for end in extents[1 - axis]], axis, axis=1)
                cv2.polylines(picture, [self._pixels(origin + line)], False, LANDMARK, 1, cv2.LINE_AA, SHIFT)

    def _draw_regions(self, picture: Picture, rules: Sequence[Rule], names: Sequence[str], origin: Floats) -> None:
        for region in (region for rule in rules for region in rule.regions):
            ends = {each.variable: (each.low, each.high) for each in region.conditions if isinstance(each, Interval)}
            bounds = np.array([ends.get(name, (np.inf, np.inf)) for name in names])
            if np.isfinite(bounds).all():
                corners = np.array([(bounds[0, i], bounds[1, j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))])
                cv2.fillPoly(picture, [self._pixels(origin + corners)], REGION, cv2.LINE_AA, SHIFT)

    def _draw_arrow(self, picture: Picture, centre: Floats, direction: Floats) -> None:
        middle, ahead = self._table.to_pixels(np.array([centre, centre + direction / 100]))
        reach = (ahead - middle) / np.linalg.norm(ahead - middle) * ARROW * picture.shape[1] / 2 / self._zoom
        tail, tip = self._fixed_point(np.array([middle - reach, middle + reach])).tolist()
        cv2.arrowedLine(picture, tail, tip, GOAL, 2, cv2.LINE_AA, SHIFT, tipLength=0.4)

    def _pixels(self, places: Floats) -> np.ndarray:
        return self._fixed_point(self._table.to_pixels(places, self._settings.hand.height))

    def _fixed_point(self, pixels: Floats) -> np.ndarray:
        return np.asarray(np.round(((pixels + 0.5) * self._zoom - 0.5) * 2**SHIFT), np.int32)


def _landmarks(names: Sequence[str], rules: Sequence[Rule]) -> list[set[float]]:
    intervals = [each for rule in rules for each in rule.intervals()]
    return [
        {float(end) for each in intervals if each.variable == name for end in (each.above, each.below) if end}
        for name in names
    ]
