"""Region policies: how to get to where a rule is reliable."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np

from qual_agent.learner.acting.body import Body, Steps, StuckError, until
from qual_agent.learner.acting.motion import hazards, travel
from qual_agent.learner.acting.plans import Plan, margins
from qual_agent.learner.acting.reach import Option
from qual_agent.learner.acting.routes import Hazard
from qual_agent.learner.knowledge.records import Episode, Record
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Condition

if TYPE_CHECKING:
    from qual_agent.learner.acting.backchain import Aim, Backchainer

EXPLORATION = 0.25  # the paper's ε
ACTIONS_AN_EPISODE = 20
LONGEST_ACTION = 60  # steps


@dataclass(frozen=True)
class Actor:
    """Whoever is acting: the agent as it practises, or an attempt, which keeps no records."""

    body: Body
    random: np.random.Generator
    records: list[Record] | None = None
    keep: tuple[Condition, ...] = ()  # what practice should leave true

    def note(self, record: Record) -> None:
        if self.records is not None:
            self.records.append(record)


class RegionPolicy(Protocol):
    def reach(self, actor: Actor, plan: Plan, rule: str) -> Steps:
        """Bring the steerable variables to where the plan's cause can be tried, or raise StuckError."""

    def invoke(self, backchainer: "Backchainer", option: Option, aim: "Aim") -> Steps:
        """Get to where a rule is reliable, and keep up its cause for as long as the effect comes."""


@dataclass(frozen=True)
class PlannedRoutes:
    """Moves derived from the motor rules, around the regions that have side effects."""

    def reach(self, actor: Actor, plan: Plan, rule: str) -> Steps:
        body = actor.body
        avoiding = hazards(body, except_at=None if plan.entry else plan.middle(body))
        avoiding += [Hazard(plan.keep_out, margins(plan.keep_out, body))] if plan.keep_out else []
        yield from until(lambda: plan.ready(body), travel(body, lambda: plan.start(body), avoiding))
        if not (plan.ready(body) or _in_line(body, plan)):
            names = " and ".join(body.known.steering.names[axis] for axis in plan.box.axes)
            raise StuckError(f"the way to the right values of {names} is blocked")

    def invoke(self, backchainer: "Backchainer", option: Option, aim: "Aim") -> Steps:
        return backchainer.carry_out(option.plan, option.rule.effect, aim, option.rule.key)


@dataclass(frozen=True)
class SarsaPolicy(PlannedRoutes):
    """The paper's: a table of values over the cells of the context, with one qualitative value a motor as actions."""

    def reach(self, actor: Actor, plan: Plan, rule: str) -> Steps:
        body = actor.body
        if len(plan.box.axes) < 2:
            yield from PlannedRoutes().reach(actor, plan, rule)
            return
        moves: list[tuple[str, str]] = []
        while not _in_line(body, plan) and len(moves) < ACTIONS_AN_EPISODE:
            cell = _cell(body, plan)
            action = self._choose(actor, body.known.policies.get(rule, {}).get(cell, {}))
            moves.append((cell, ",".join(map(str, action))))
            yield from _primitive_action(actor, plan, action)
        if moves:
            actor.note(Episode(rule, tuple(moves), _in_line(body, plan)))
        if not _in_line(body, plan):
            raise StuckError("the learned policy did not reach the region where the rule works")

    def _choose(self, actor: Actor, values: dict[str, tuple[float, int]]) -> list[int]:
        counts = [len(ranges) for ranges in _motor_ranges(actor.body)]
        best = max(values, key=lambda action: values[action][0], default=None)
        explores = actor.records is not None and actor.random.random() < EXPLORATION
        if best is None or values[best][0] <= 0 or explores:
            return [int(actor.random.integers(count)) for count in counts]
        return [min(int(index), count - 1) for index, count in zip(best.split(","), counts, strict=True)]


def _in_line(body: Body, plan: Plan) -> bool:
    """Whether the position is in the plan's box, or straight in front of it."""
    inside = (plan.box.low <= body.position) & (body.position <= plan.box.high)
    if plan.entry:
        axis = body.known.steering.index[plan.entry.variable]
        far_side = (plan.box.high if plan.entry.sign > 0 else plan.box.low)[axis]
        inside[axis] = plan.entry.sign * (far_side - body.position[axis]) > 0
    return bool(inside[list(plan.box.axes)].all())


def _cell(body: Body, plan: Plan) -> str:
    names = (body.known.steering.names[axis] for axis in plan.box.axes)
    return ",".join(str(body.known.space(name).value(body.value(name))) for name in names)


def _motor_ranges(body: Body) -> Iterator[list[tuple[float, float]]]:
    for name, motor in body.known.variables.motors.items():
        yield list(pairwise(sorted({motor.low, *map(float, body.known.space(name).landmarks), motor.high})))


def _primitive_action(actor: Actor, plan: Plan, action: list[int]) -> Steps:
    """Hold random values from the chosen ranges until the cell changes, or its variables stop."""
    body, cell = actor.body, _cell(actor.body, plan)
    ranges = (ranges[index] for ranges, index in zip(_motor_ranges(body), action, strict=True))
    command: Floats = np.array([actor.random.uniform(low, high) for low, high in ranges])
    for step in range(LONGEST_ACTION):
        yield command.copy()
        moving = any(abs(body.change(body.known.steering.names[axis])) > 1 for axis in plan.box.axes)
        if _cell(body, plan) != cell or (step > body.known.senses.latency and not moving):
            return
