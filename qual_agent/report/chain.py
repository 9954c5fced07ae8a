"""Which rules serve which: the chain from a goal down to the motors, in whatever state it is asked for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from qual_agent.learner.acting.body import Body
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.acting.reach import gates, missing, ways_to_cause
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import PolicyRule, Region, Rule
from qual_agent.learner.qualitative.conditions import Change, Condition, Interval, Value
from qual_agent.learner.qualitative.goals import parse_goal
from qual_agent.report.supposing import body_in, typical_state

DEEPEST_SHOWN = 24  # links; acting itself gives up on a chain well before that


@dataclass(frozen=True)
class Link:
    """A condition, what it is wanted for, and how it is brought about."""

    role: str
    condition: Condition
    rule: Rule | None = None
    policy: PolicyRule | None = None  # the rule of the policy that leads to where that one works
    links: tuple["Link", ...] = ()
    missing: str | None = None  # why it cannot be brought about
    repeated: bool = False  # its own links are given earlier in the chain


def chain(goal: str, known: Knowledge) -> list[Link]:
    """One link for each of a goal's conditions. Raises GoalError."""
    told: set[Rule] = set()

    def link(role: str, condition: Condition, depth: int) -> Link:
        body = _body_without(condition, known)
        found = Link(role, condition, missing=missing(condition, body))
        if depth > DEEPEST_SHOWN:
            return found
        if isinstance(condition, Interval):
            # A goal that is some rule's cause is met by going to where that cause occurs.
            if not depth and (sites := ways_to_cause(condition, body)):
                steps = wants(sites[0].rule, sites[0].region, known)
                return replace(found, links=tuple(link(*each, depth + 1) for each in steps))
            changes = ways_into(condition)
            return replace(found, links=tuple(link(_side(each), each, depth + 1) for each in changes))
        rules = known.rules_for(condition)
        if not rules:
            return found
        rule, region = max(((r, each) for r in rules for each in r.regions), key=lambda way: way[1].tally.estimate)
        wanted = list(wants(rule, region, known))
        if wanted and rule in told:
            return replace(found, rule=rule, repeated=True)
        told.add(rule)
        policy = known.policy_rules.get(rule.key)
        return replace(found, rule=rule, policy=policy, links=tuple(link(*each, depth + 1) for each in wanted))

    return [link("goal", condition, 0) for condition in parse_goal(goal, known.variables)]


def wants(rule: Rule, region: Region, known: Knowledge) -> Iterator[tuple[str, Condition]]:
    """What other rules must bring about for this one to be used in a region, in the order that acting takes."""
    if rule.drive:
        yield from (("first", gate) for gate in gates(rule, known))
        return
    plan = Plan.of(rule, region, known)
    yield from (("first", need) for need in plan.needs)
    if policy := known.policy_rules.get(rule.key):
        yield from (("first", need) for need in policy.conditions if need not in plan.needs)
    yield from (("reach", each) for each in (rule.cause, *region.conditions) if each.variable in known.steering.index)
    yield from (("then", last) for last in (plan.entry, plan.cause) if last)


def servants(rule: Rule, known: Knowledge) -> list[Rule]:
    """The rules that this one calls on directly."""
    wanted = [condition for region in rule.regions for _, condition in wants(rule, region, known)]
    effects = [each for want in wanted for each in (ways_into(want) if isinstance(want, Interval) else [want])]
    return list(dict.fromkeys(each for effect in effects for each in known.rules_for(effect) if each != rule))


def ways_into(interval: Interval) -> list[Change]:
    """The changes that lead into an interval from either side of it."""
    return [Change(interval.variable, sign) for sign, end in ((1, interval.above), (-1, interval.below)) if end]


def _side(change: Change) -> str:
    return "from below" if change.sign > 0 else "from above"


def _body_without(condition: Condition, known: Knowledge) -> Body:
    """In a typical state in which the condition does not hold yet."""
    state, name = typical_state(known), condition.variable
    if isinstance(condition, Value):
        state[name] = condition.value + 1
    elif isinstance(condition, Interval) and condition.holds(state[name]):
        state[name] = condition.low if math.isfinite(condition.low) else condition.high
    return body_in(state, known)
