"""Routes between the corners of the regions that have side effects.

The motor rules say how to move between any two places, so no route has to be learned from visits.
"""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.knowledge.steering import Steering
from qual_agent.learner.qualitative.arrays import Floats

# The price of a step within a hazard widened by so many margins. It is finite, so that a route exists even when the
# only one squeezes between a hazard and a limit, or starts inside.
SHELLS = np.array([0.85, 0.5, 0.2, 0.0, -0.7])
PRICES = np.array([1.5, 4.0, 15.0, 60.0, 200.0])
TURN = 1.0  # steps lost at a waypoint; without this price, a route along a margin zigzags out of it
NEAR = 0.3  # steps of travel within which a waypoint has been reached
MOST_HAZARDS = 4  # the nearest to the way that are steered around
MOST_AXES = 3  # of one hazard, that its corners are taken over


class Hazard(NamedTuple):
    box: Box
    margin: Floats  # to keep from it
    harm: float = 1.0  # a factor on its prices


class Router:
    """Finds the next waypoint among hazards."""

    def __init__(self, steering: Steering, hazards: Sequence[Hazard]):
        self._steering = steering
        self._hazards = list(hazards)
        self._harms = np.array([hazard.harm for hazard in hazards])
        axes = self._axes = sorted({axis for hazard in hazards for axis in hazard.box.axes})
        shape = (len(hazards), len(SHELLS), len(axes))
        self._lows = np.reshape([box.low[axes] - np.outer(SHELLS, margin[axes]) for box, margin, _ in hazards], shape)
        self._highs = np.reshape([box.high[axes] + np.outer(SHELLS, margin[axes]) for box, margin, _ in hazards], shape)

    def waypoint(self, start: Floats, goal: Floats, blocked: Collection[object]) -> tuple[object, Floats, float]:
        """The next place to head for, after a label for it and before the price of the whole route, in steps.

        The goal's label is None. Places whose labels are `blocked` are not used.
        """
        exposure = self._exposure(start[None], goal[None])[0]
        if not exposure.any():
            return None, goal, TURN + float(self._length(goal - start))
        places: dict[object, Floats] = {"start": start, None: goal}
        nearest = np.argsort(-exposure, kind="stable")[:MOST_HAZARDS].tolist()
        for index in nearest:
            places |= {label: place for label, place in self._ways_round(index, start, goal) if label not in blocked}
        nodes = np.array(list(places.values()))
        nodes[2:] = self._steering.within_limits(nodes[2:])
        first, second = np.triu_indices(len(nodes), 1)
        prices = np.full((len(nodes), len(nodes)), np.inf)
        prices[first, second] = prices[second, first] = TURN + self._length(nodes[first] - nodes[second]) * (
            1 + self._exposure(nodes[first], nodes[second]).sum(axis=1)
        )
        onward = prices[:, 1].copy()
        onward[1] = 0.0
        for _ in range(2 * len(nearest) + 2):
            onward = np.minimum(onward, (prices + onward).min(axis=1))
        far_enough = (self._length(nodes - start) > NEAR) | (np.arange(len(nodes)) == 1)
        best = int(np.argmin(np.where(far_enough, prices[0] + onward, np.inf)))
        return list(places)[best], nodes[best], float(onward[0])

    def _ways_round(self, index: int, start: Floats, goal: Floats) -> list[tuple[object, Floats]]:
        """The corners of a hazard's margin, and the ways straight out of it from either end of the route."""
        box, margin, _ = self._hazards[index]
        wide, axes = box.widened(margin), box.axes[:MOST_AXES]
        sides = [[bound[axis] for bound in (wide.low, wide.high) if np.isfinite(bound[axis])] for axis in axes]
        corners = goal + (np.array(list(product(*sides))) - goal[list(axes)]) @ self._steering.followers(axes).T
        ways: list[tuple[object, Floats]] = [((index, number), corner) for number, corner in enumerate(corners)]
        for name, end in (("from", start), ("to", goal)):
            if box.widened(SHELLS[1] * margin).contains(end):
                for column, axis in enumerate(axes):
                    along = self._steering.followers(axes)[:, column]
                    ways += [((index, name, axis, side), end + along * (side - end[axis])) for side in sides[column]]
        return ways

    def _length(self, moves: Floats) -> Floats:
        steps = moves / self._steering.speeds
        length: Floats = np.sqrt((steps**2).mean(axis=-1) * len(self._steering.motors))
        return length

    def _exposure(self, starts: Floats, ends: Floats) -> Floats:
        """For each segment and hazard, the extra price of a step along it."""
        starts, spans = starts[:, None, None, self._axes], (ends - starts)[:, None, None, self._axes]
        spans = np.where(spans == 0, 1e-150, spans)
        to_low, to_high = (self._lows - starts) / spans, (self._highs - starts) / spans
        enters = np.minimum(to_low, to_high).max(axis=-1, initial=0.0)
        leaves = np.maximum(to_low, to_high).min(axis=-1, initial=1.0)
        exposure: Floats = (np.maximum(leaves - enters, 0.0) * (self._lows < self._highs).all(axis=-1)) @ PRICES
        return np.asarray(exposure * self._harms)
