"""A plan: one region of one rule, sorted into what must hold first, where to go, and what to do there."""

from dataclasses import dataclass

import numpy as np

from qual_agent.learner.acting.body import Body
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.knowledge.rules import Region, Rule
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Interval, State

FIRM = 0.8  # of the way from a motor's landmark to the end of its range
MARGIN_OF_SIZE = 0.2  # of a region's width: things are never quite where, or as large as, they were seen
DEPTH = 3.0  # steps of travel by which to go into a wide region


@dataclass(frozen=True)
class Plan:
    needs: tuple[State, ...]  # conditions that other rules must bring about first
    box: Box  # where the steerable variables must be
    motors: dict[str, float]  # the commands to give there
    entry: Change | None = None  # the motion by which to enter the box
    cause: State | None = None  # a cause that other rules must bring about last
    keep_out: Box | None = None  # a place to go round on the way, although no rule says so yet

    @staticmethod
    def of(rule: Rule, region: Region, known: Knowledge) -> "Plan":
        motors, steering = known.variables.motors, known.steering
        conditions = (rule.cause, *region.conditions)
        entry = region.entry if region.entry and region.entry.variable in steering.index else None
        remote = [each for each in conditions if each.variable not in motors and each.variable not in steering.index]
        return Plan(
            needs=tuple(each for each in remote if each is not rule.cause),
            box=Box.of(conditions, steering),
            motors={
                c.variable: _firmly(c, known) for c in conditions if c.variable in motors and isinstance(c, Interval)
            },
            entry=entry,
            cause=rule.cause if rule.cause in remote and not entry else None,
        )

    def middle(self, body: Body) -> Floats:
        """The place to aim for: the middle of a narrow box, or well inside the near side of a wide one."""
        steering, axes = body.known.steering, list(self.box.axes)
        here = body.here
        low = np.maximum(self.box.low, np.minimum(steering.low, self.box.high))
        high = np.minimum(self.box.high, np.maximum(steering.high, self.box.low))
        depth = DEPTH * steering.speeds + 3 * body.noise
        if self.entry:
            depth = np.where(np.isfinite(high - low), np.inf, depth)
        depth = np.minimum(depth, (high - low) / 2)
        aim = np.minimum(np.maximum(here, low + depth), high - depth)
        return steering.toward(here, {steering.names[axis]: aim[axis] for axis in axes}) if axes else here

    def start(self, body: Body) -> Floats:
        """Where to be before the cause: the middle, or else in front of it and clear of anything that happens there."""
        middle, steering = self.middle(body), body.known.steering
        if self.entry is None:
            return middle
        axis, sign = steering.index[self.entry.variable], self.entry.sign
        outer = self.surroundings(body)
        outer = outer.widened(margins(outer, body))
        edge = (outer.low if sign > 0 else outer.high)[axis]
        targets = {steering.names[each]: middle[each] for each in self.box.axes}
        return steering.toward(middle, targets | {self.entry.variable: edge}) if np.isfinite(edge) else middle

    def surroundings(self, body: Body) -> Box:
        """The box, with the rest of any hotspot that it is part of."""
        outer, middle = self.box.hull(self.keep_out or self.box), self.middle(body)
        for hotspot in body.known.hotspots:
            if hotspot.box.axes == self.box.axes and hotspot.box.contains(middle):
                outer = outer.hull(hotspot.box)
        return outer

    def slack(self, body: Body) -> Floats:
        """How far from the aim is near enough."""
        speeds = body.known.steering.speeds
        return np.maximum(np.minimum((self.box.high - self.box.low) / 4, 0.6 * speeds), 0.15 * speeds + body.noise)

    def is_cramped(self, body: Body) -> bool:
        """Whether a limit of travel keeps the robot from the middle of the place."""
        middle = self.middle(body)
        return bool((abs(body.known.steering.within_limits(middle) - middle) > self.slack(body)).any())

    def ready(self, body: Body) -> bool:
        """Whether the cause can be tried from here."""
        axes = list(self.box.axes)
        near = np.maximum(*np.abs(np.array([body.position, body.settled]) - self.middle(body))) <= self.slack(body)
        if self.entry is None:
            inner = self.box.widened(-self.slack(body))
            return bool(((near | (inner.low < body.position) & (body.position < inner.high))[axes]).all())
        axis = body.known.steering.index[self.entry.variable]
        near[axis] = self.entry.sign * (self.middle(body)[axis] - body.position[axis]) > -self.slack(body)[axis]
        return bool(near[axes].all())


def margins(box: Box, body: Body) -> Floats:
    """How far to keep from a box: it grows with the box, with the noise, and with how long a stop takes."""
    speeds, inertia = body.known.steering.speeds, body.known.senses.inertia
    widths = (box.high - box.low) / speeds
    steps = max(MARGIN_OF_SIZE * widths[np.isfinite(widths)].max(initial=0.0), 1.0 + 0.4 * inertia / (1 - inertia))
    return steps * speeds + 2 * body.noise


def _firmly(condition: Interval, known: Knowledge) -> float:
    motor = known.variables.motors[condition.variable]
    if condition.holds(motor.rest):
        return motor.rest
    low, high = max(condition.low, motor.low), min(condition.high, motor.high)
    return low + (high - low) * (FIRM if condition.below is None else 1 - FIRM if condition.above is None else 0.5)
