"""Region policies: how to get to where a rule is reliable."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from qual_agent.learner.acting.body import Body, Steps, StuckError, until
from qual_agent.learner.acting.motion import hazards, travel
from qual_agent.learner.acting.plans import Plan, margins
from qual_agent.learner.acting.reach import Option
from qual_agent.learner.acting.routes import Hazard
from qual_agent.learner.knowledge.records import Record
from qual_agent.learner.qualitative.conditions import Condition

if TYPE_CHECKING:
    from qual_agent.learner.acting.backchain import Aim, Backchainer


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


def _in_line(body: Body, plan: Plan) -> bool:
    """Whether the position is in the plan's box, or straight in front of it."""
    inside = (plan.box.low <= body.position) & (body.position <= plan.box.high)
    if plan.entry:
        axis = body.known.steering.index[plan.entry.variable]
        far_side = (plan.box.high if plan.entry.sign > 0 else plan.box.low)[axis]
        inside[axis] = plan.entry.sign * (far_side - body.position[axis]) > 0
    return bool(inside[list(plan.box.axes)].all())
