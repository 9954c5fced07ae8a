"""Where a rule's policy goes from a place on its map. The acting code itself is asked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from qual_agent.learner.acting.body import StuckError
from qual_agent.learner.acting.motion import enter, hazards, hold
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.reach import options
from qual_agent.learner.knowledge.rules import Region, Rule
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Interval
from qual_agent.report.subject import Subject
from qual_agent.report.supposing import body_in, typical_state

Bounds = list[tuple[float, float]]  # on each variable of a map


class Moves:
    """A place has a value for each of `names`. Whatever else the regions need is taken to hold."""

    def __init__(self, rule: Rule, regions: Sequence[Region], names: Sequence[str], subject: Subject) -> None:
        self._rule, self._regions, self._names, self._policy = rule, regions, names, subject.policy
        # A map cannot say where the hotspots in other variables are, so they are taken to be out of the way.
        others = subject.known.steering.index.keys() - {rule.cause.variable, *rule.context}
        rules = (r for r in subject.known.rules if r.drive or others.isdisjoint((r.cause.variable, *r.context)))
        self._known = replace(subject.known, rules=tuple(rules))
        self._random = np.random.default_rng(0)
        self._state = typical_state(self._known)
        for each in (rule.cause, *regions[0].conditions):
            if not isinstance(each, Interval):
                self._state[each.variable] = each.value
            elif sense := self._known.senses.continuous.get(each.variable):
                self._state[each.variable] = (max(each.low, sense.low) + min(each.high, sense.high)) / 2

    def centre_on(self, place: Floats) -> None:
        """Suppose that at this place the variables off the map are in the middle of their travel."""
        self._state |= dict(zip(self._names, place.tolist(), strict=True))

    def hazards(self) -> list[Bounds]:
        """The places on the map that have side effects."""
        steering = self._known.steering
        boxes = (hazard.box for hazard in hazards(body_in(self._state, self._known)))
        return [
            [(float(box.low[steering.index[name]]), float(box.high[steering.index[name]])) for name in self._names]
            for box in boxes
            if {steering.names[axis] for axis in box.axes} == set(self._names)
        ]

    def step(self, place: Floats) -> Floats:
        """The motion that comes of the first command from rest: towards a region, or else what is done in it."""
        rule, steering = self._rule, self._known.steering
        body = body_in(self._state_at(dict(zip(self._names, place.tolist(), strict=True))), self._known)
        ways = [way for way in options(rule.effect, body, ()) if way[1].rule == rule and way[1].region in self._regions]
        command = body.rest
        if ways:
            plan = max(ways, key=lambda way: way[0])[1].plan
            approach = self._policy.reach(Actor(body, self._random), plan, rule.key)
            with suppress(StuckError, StopIteration):
                command = next(chain(approach, enter(body, plan, lambda: 1.0) if plan.entry else [hold(body, plan)]))
        speeds = dict(zip(steering.names, steering.velocity(command), strict=True))
        return np.array([speeds.get(name, 0.0) for name in self._names])

    def route(self, place: Floats) -> Iterator[Floats]:
        """One step after another, without end."""
        while True:
            yield place
            place = place + self.step(place)

    def _state_at(self, place: Mapping[str, float]) -> dict[str, float]:
        """The variables that cannot but move along with the map's own have done so."""
        steering, state = self._known.steering, dict(self._state)
        held = {name: state[name] for name in (self._rule.cause.variable, *self._rule.context) if name in state}
        if targets := {name: value for name, value in {**held, **place}.items() if name in steering.index}:
            moved = steering.toward(np.array([state[name] for name in steering.names]), targets)
            state |= dict(zip(steering.names, moved.tolist(), strict=True))
        return {**state, **place}
