"""What is known of the extent of a place that is being felt out, and which of its sides can be tried."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from qual_agent.learner.acting.body import Body
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.places import GUESSED_WIDTH, Box
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change

TRIED = 2  # effects from one side, which is what a rule needs
ROOMY = 5.0  # steps of travel between a side and a limit, with which a few taps leave that side within reach
LEAST_ROOM = 0.5  # steps, to stand in behind a side

Side = tuple[int, int]  # an axis, and the sign of the motion that enters there


@dataclass
class Outline:
    axes: tuple[int, ...]
    middle: Floats  # the guess along an axis on which neither edge has been met
    width: float = GUESSED_WIDTH  # the guess in steps of travel, until two opposite edges have been
    edges: dict[Side, float] = field(default_factory=dict)

    @staticmethod
    def of(plan: Plan, body: Body) -> "Outline | None":
        """The closed place that a plan enters, with the edges that the rules vouch for."""
        steering, box = body.known.steering, plan.surroundings(body)
        axes = list(box.axes)
        widths = ((box.high - box.low) / steering.speeds)[axes]
        if not (plan.entry and axes and np.isfinite(widths).all()):
            return None
        middle = np.zeros(len(steering.names))
        middle[axes] = (box.low[axes] + box.high[axes]) / 2
        outline = Outline(box.axes, middle, max(GUESSED_WIDTH, *widths))
        for side in outline.untried:
            if _effects_from(side, outline, body.known) >= TRIED:
                outline.edges[side] = _edge(box, side)
        return outline

    @property
    def untried(self) -> list[Side]:
        return [side for side in self._sides if side not in self.edges]

    def across(self, axis: int) -> list[int]:
        """The other axes."""
        return [other for other in self.axes if other != axis]

    def box(self, speeds: Floats, doubt: float = 0.0) -> Box:
        """The likely extent. An edge that has not been met lies further out by `doubt` of the width."""
        met = [axis for axis in self.axes if {(axis, 1), (axis, -1)} <= self.edges.keys()]
        width = max(((self.edges[a, -1] - self.edges[a, 1]) / speeds[a] for a in met), default=self.width)
        low, high = np.full(len(speeds), -np.inf), np.full(len(speeds), np.inf)
        for axis in self.axes:
            size, near, far = max(width, 1) * speeds[axis], self.edges.get((axis, 1)), self.edges.get((axis, -1))
            start = near if near is not None else far - size if far is not None else self.middle[axis] - size / 2
            low[axis] = start - doubt * size * (near is None)
            high[axis] = start + (1 + doubt) * size if far is None else max(far, low[axis] + speeds[axis])
        return Box(low, high)

    def faces(self, side: Side, body: Body) -> bool:
        """Whether the robot is on this side of the place, more than on any other."""
        speeds = body.known.steering.speeds
        ahead = {(axis, sign): sign * (self.middle - body.here)[axis] / speeds[axis] for axis, sign in self._sides}
        return side == max(ahead, key=ahead.__getitem__)

    def next_side(self, sides: Iterable[Side], body: Body, sparing: bool) -> Side | None:
        """The nearest side that there is room to stand behind. A cramped one goes first, while that room lasts.

        To be `sparing` is never to tap a thing towards a limit that it is already near.
        """
        steering, costs = body.known.steering, {}
        for axis, sign in sides:
            face, room = self._face((axis, sign), body)
            aside = body.steps_between(face, steering.within_limits(face))
            if room > LEAST_ROOM and aside < self.width / 4:
                if sparing and self._face((axis, -sign), body)[1] < ROOMY:
                    continue
                costs[axis, sign] = np.abs((face - body.here) / steering.speeds)[list(self.axes)].sum() + 2 * room
        return min(costs, key=costs.__getitem__, default=None)

    @property
    def _sides(self) -> Iterable[Side]:
        return product(self.axes, (1, -1))

    def _face(self, side: Side, body: Body) -> tuple[Floats, float]:
        """The middle of a side, and the steps of room behind it, up to ROOMY."""
        steering, (axis, sign) = body.known.steering, side
        box, name = self.box(steering.speeds), steering.names[axis]
        targets = {steering.names[each]: (box.low[each] + box.high[each]) / 2 for each in self.axes}
        face = steering.toward(body.here, targets | {name: _edge(box, side)})
        behind = steering.toward(body.here, targets | {name: face[axis] - sign * ROOMY * steering.speeds[axis]})
        return face, ROOMY - float(abs(behind - steering.within_limits(behind))[axis] / steering.speeds[axis])


def _effects_from(side: Side, outline: Outline, known: Knowledge) -> int:
    """How often something has followed entering there. A region that misses the middle was only a glancing blow."""
    count, entry = 0, Change(known.steering.names[side[0]], side[1])
    across = outline.across(side[0])
    for rule in (rule for rule in known.rules if isinstance(rule.effect, Change)):
        for region in (region for region in rule.regions if region.entry == entry):
            box = Box.of((rule.cause, *region.conditions), known.steering)
            if ((box.low <= outline.middle) & (outline.middle <= box.high))[across].all():
                count += region.tally.successes
    return count


def _edge(box: Box, side: Side) -> float:
    return float((box.low if side[1] > 0 else box.high)[side[0]])
