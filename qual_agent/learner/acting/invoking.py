"""Invoking a rule as the paper does: its three cases, its backchaining, and the policy that Sarsa(λ) learns."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np

from qual_agent.learner.acting.backchain import Aim, Backchainer
from qual_agent.learner.acting.body import Body, Steps, StuckError
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.reach import Option
from qual_agent.learner.knowledge.records import Episode
from qual_agent.learner.knowledge.rules import SOON, SUFFICIENTLY_RELIABLE, Region, Rule
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Condition, Effect, Interval, State, quoted

EXPLORATION = 0.25  # the paper's ε
ACTIONS_AN_EPISODE = 20
STARTING = 2  # steps; until then, what moves is still answering the command before


@dataclass(frozen=True)
class SarsaPolicy:
    def invoke(self, backchainer: Backchainer, option: Option, aim: Aim) -> Steps:
        rule, body = option.rule, backchainer.body
        if len(rule.context) > 1:
            yield from self.reach(backchainer.actor, option.plan, rule.key)
        elif rule.context and not _satisfied(rule, body):
            best = max(rule.regions, key=lambda region: region.tally.estimate)
            for condition in _conditions(best):
                yield from _do(condition, backchainer)
        backchainer.activate(rule.key)
        yield from _do(rule.cause, backchainer)
        waited = 0
        while waited < SOON:
            yield _held(body)
            waited = 0 if body.holds(rule.effect) else waited + 1
        raise StuckError(f'the cause was brought about, and "{rule.effect}" did not follow')

    def reach(self, actor: Actor, plan: Plan, rule: str) -> Steps:
        """One episode of the learned policy, towards any good cell of the rule's context. With none, it is ignored."""
        body = actor.body
        own = next((each for each in body.known.rules if each.key == rule), None)
        if own is None or not _good(own):
            return
        moves: list[tuple[str, str]] = []
        while not _satisfied(own, body) and len(moves) < ACTIONS_AN_EPISODE:
            cell = " and ".join(map(str, _cell(own.context, body)))
            action = _choose(actor, body.known.policies.get(rule, {}).get(cell, {}))
            moves.append((cell, ",".join(map(str, action))))
            yield from _primitive_action(actor, own, action)
        if moves:
            actor.note(Episode(rule, tuple(moves), _satisfied(own, body)))
        if not _satisfied(own, body):
            raise StuckError("the learned policy did not reach the region where the rule works")


def _good(rule: Rule) -> list[Region]:
    return [region for region in rule.regions if region.tally.rate > SUFFICIENTLY_RELIABLE]


def _satisfied(rule: Rule, body: Body) -> bool:
    return any(all(map(body.holds, _conditions(region))) for region in _good(rule))


def _conditions(region: Region) -> Sequence[State]:
    """Where a region is entered from one side, all that lies in front of it is as good."""
    if not (entry := region.entry):
        return region.conditions
    return [
        (replace(each, above=None) if entry.sign > 0 else replace(each, below=None))
        if isinstance(each, Interval) and each.variable == entry.variable
        else each
        for each in region.conditions
    ]


def _do(goal: Condition, backchainer: Backchainer) -> Steps:
    """The paper's do(Y → y). The motor that it comes down to stays as it is afterwards."""
    body = backchainer.body
    if not isinstance(goal, Interval):
        yield from _by_rule(goal, backchainer)
    elif motor := body.known.variables.motors.get(goal.variable):
        command = body.rest
        value = backchainer.actor.random.uniform(max(goal.low, motor.low), min(goal.high, motor.high))
        command[body.known.variables.motor_index[goal.variable]] = value
        yield command
    else:
        yield from _until(goal, backchainer)


def _by_rule(effect: Effect, backchainer: Backchainer) -> Steps:
    """Use the most reliable rule whose context is satisfied now. No rule's variable may be needed twice."""
    body, steps = backchainer.body, count()
    rules = [rule for rule in body.known.rules_for(effect) if _satisfied(rule, body)]
    if not rules or any(rule.effect.variable == effect.variable for rule in backchainer.rules):
        raise StuckError(f'no rule for "{effect}" applies here')
    rule = max(rules, key=lambda each: each.tally.estimate)
    option = Option(rule, rule.regions[0], Plan.of(rule, rule.regions[0], body.known))
    yield from backchainer.invoke(option, Aim(lambda: next(steps) >= STARTING and body.holds(effect)))


def _until(goal: Interval, backchainer: Backchainer) -> Steps:
    """The rules h₁ and h₂: keep a magnitude changing until it is in an interval, or has jumped over it."""
    body, name = backchainer.body, goal.variable
    if body.holds(goal) or math.isnan(body.value(name)):
        raise StuckError(f'"{goal}" cannot begin from here')
    change = Change(name, 1 if body.value(name) <= goal.low else -1)
    edge = goal.low if change.sign > 0 else goal.high
    yield from _by_rule(change, backchainer)
    while not change.sign * (body.value(name) - edge) > 0:
        if not body.holds(change):
            raise StuckError(f'"{change}" ended before "{goal}"')
        yield _held(body)


def _held(body: Body) -> Floats:
    return np.array([body.value(name) for name in body.known.variables.motors])


def _cell(context: Sequence[str], body: Body) -> list[Interval | str]:
    """The context's qualitative values. A new landmark changes only the cells that it splits."""
    cell: list[Interval | str] = []
    for name in sorted(context):
        value, marks = body.value(name), body.known.space(name).landmarks
        if name in body.known.variables.nominal or math.isnan(value):
            cell.append(f"{quoted(name)} is {value:g}")
        else:
            passed = bisect(marks, value, key=float)
            cell.append(Interval(name, *(None, *marks, None)[passed : passed + 2]))
    return cell


def _motor_values(body: Body) -> list[list[tuple[float, float]]]:
    """The range of each value in each motor's quantity space. A landmark is one of those values."""
    spaces = []
    for name, motor in body.known.variables.motors.items():
        marks = [float(mark) for mark in body.known.space(name).landmarks]
        spaces.append(list(pairwise(sorted([motor.low, *marks, *marks, motor.high]))))
    return spaces


def _choose(actor: Actor, values: dict[str, tuple[float, int]]) -> list[int]:
    """ε-greedy in practice, and greedy in an attempt."""
    counts = [len(ranges) for ranges in _motor_values(actor.body)]
    best = max(values, key=lambda action: values[action][0], default=None)
    explores = actor.records is not None and actor.random.random() < EXPLORATION
    if best is None or values[best][0] <= 0 or explores:
        return [int(actor.random.integers(each)) for each in counts]
    return [min(int(index), each - 1) for index, each in zip(best.split(","), counts, strict=True)]


def _primitive_action(actor: Actor, rule: Rule, action: list[int]) -> Steps:
    """Hold random values from the chosen ranges until the cell changes, or its variables stop."""
    body, context = actor.body, rule.context
    cell = _cell(context, body)
    ranges = (ranges[index] for ranges, index in zip(_motor_values(body), action, strict=True))
    command = np.array([actor.random.uniform(low, high) for low, high in ranges])
    for step in count(1):
        yield command.copy()
        if _cell(context, body) != cell or (step >= STARTING and not any(abs(body.change(n)) > 1 for n in context)):
            return
