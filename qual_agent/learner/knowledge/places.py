"""Where things happen: boxes in the space of the variables that can be steered."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from qual_agent.learner.knowledge.rules import Rule
from qual_agent.learner.knowledge.steering import Steering
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Condition, Effect, Interval, Value

GUESSED_WIDTH = 9.0  # steps of travel across a place whose far side has not been met


@dataclass(frozen=True)
class Box:
    """Bounds on each steerable variable, infinite where there are none."""

    low: Floats
    high: Floats

    @staticmethod
    def of(conditions: Iterable[Condition], steering: Steering) -> "Box":
        """The box for those of the conditions that are on steerable magnitudes."""
        low, high = np.full(len(steering.names), -np.inf), np.full(len(steering.names), np.inf)
        for condition in conditions:
            if isinstance(condition, Interval) and condition.variable in steering.index:
                index = steering.index[condition.variable]
                low[index], high[index] = condition.low, condition.high
        return Box(low, high)

    @property
    def axes(self) -> tuple[int, ...]:
        """The variables that it bounds."""
        return tuple(np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high)).tolist())

    def contains(self, place: Floats) -> bool:
        return bool(((self.low <= place) & (place <= self.high)).all())

    def widened(self, margins: Floats) -> "Box":
        return Box(self.low - margins, self.high + margins)

    def hull(self, other: "Box") -> "Box":
        return Box(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


@dataclass(frozen=True)
class Hotspot:
    """A place where merely passing through has effects."""

    box: Box
    effects: frozenset[Effect]
    given: frozenset[Value]  # the nominal values without which it does nothing


def is_brink(rule: Rule, still: Collection[str]) -> bool:
    """Whether a rule says what comes of taking a thing too far. `still` names the variables of such things."""
    return isinstance(rule.effect, Value) and rule.cause.variable in still and not rule.context


def find_hotspots(rules: Iterable[Rule], steering: Steering, motors: Iterable[str]) -> list[Hotspot]:
    """The regions of rules that need no motor of their own.

    Regions that are entered from one side, in the same variables, are faces of one thing, so they are joined. That
    is how a few sides of an object, each seen near its middle, come to stand for its corners too.
    """
    found: dict[object, Hotspot] = {}
    for rule in rules:
        for region in rule.possible_regions:
            conditions = (rule.cause, *region.conditions)
            box = Box.of(conditions, steering)
            if not box.axes or any(condition.variable in motors for condition in conditions):
                continue
            given = frozenset(condition for condition in conditions if isinstance(condition, Value))
            key = (box.axes, type(rule.effect)) if region.entry else len(found)
            known = found.get(key, Hotspot(box, frozenset(), given))
            found[key] = Hotspot(box.hull(known.box), known.effects | {rule.effect}, known.given & given)
    return list(found.values())
