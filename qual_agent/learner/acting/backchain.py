"""Backchaining: from a goal, through the rules that bring it about, down to the motors."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from qual_agent.learner.acting.body import Steps, StuckError, until
from qual_agent.learner.acting.exploring import roam
from qual_agent.learner.acting.motion import enter, hazards, hold, leave, travel
from qual_agent.learner.acting.plans import DEPTH, Plan
from qual_agent.learner.acting.policies import Actor, RegionPolicy
from qual_agent.learner.acting.reach import Option, first_missing, gates, missing, options, policy_rule, ways_to_cause
from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.knowledge.records import Readings, Run, Try
from qual_agent.learner.knowledge.rules import AnyRule, PolicyRule, Rule
from qual_agent.learner.knowledge.skills import MOST_TRIES
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Condition, Effect, Interval, Value

MOST_ROUNDS = 4  # for each of a goal's conditions, since achieving one may undo another
DARING = 0.3  # chance that practice runs a policy from outside its rule's context, which keeps that context honest
SLOWEST = 0.35  # of full speed, as a magnitude nears its target


@dataclass(frozen=True)
class Aim:
    """When to stop causing an effect, and how hard to cause it until then."""

    finished: Callable[[], bool]
    pace: Callable[[], float] = lambda: 1.0


class Backchainer:
    """Each method is a generator of commands, which ends when its goal holds or raises StuckError."""

    def __init__(self, actor: Actor, policy: RegionPolicy):
        self.actor, self.body, self._policy = actor, actor.body, policy
        self.rules: list[AnyRule] = []  # in use, from the goal down
        self._path: tuple[Condition, ...] = ()
        self._held: dict[int, float] = {}  # motors whose effect would end if they were let go
        self._failures: Counter[object] = Counter()
        self._starts: dict[str, Readings] = {}  # by rule key

    def holding(self, command: Floats) -> Floats:
        """A command, with the motors that must stay as they are."""
        for index, value in self._held.items():
            command[index] = value
        return command

    def achieve(self, conditions: Sequence[Condition]) -> Steps:
        """Make all the conditions hold: what lasts first, then places, and last of all motion."""
        body, steerable = self.body, self.body.known.steering.index
        for _ in range(MOST_ROUNDS * len(conditions)):
            unmet = [condition for condition in conditions if not body.holds(condition)]
            if reason := first_missing(unmet, body, self._path):
                raise StuckError(reason)
            if not unmet:
                return
            first = min(unmet, key=lambda each: (isinstance(each, Change), each.variable in steerable))
            if isinstance(first, Change) and (first.variable in steerable or not first.sign):
                yield from self.steer([each for each in conditions if isinstance(each, Change)])
            elif isinstance(first, Interval):
                yield from self._go_to(conditions) if first.variable in steerable else self._change_until(first)
            else:
                yield from self.bring_about(first, Aim(lambda first=first: body.holds(first)))  # type: ignore[misc]
        if not all(map(body.holds, conditions)):
            raise StuckError(f'"{" and ".join(map(str, conditions))}" did not last')

    def bring_about(self, effect: Effect, aim: Aim) -> Steps:
        """Try the most promising rule for an effect, and others if that fails."""
        for tries_left in reversed(range(MOST_TRIES)):
            ways = options(effect, self.body, self._path)
            if not ways:
                raise StuckError(missing(effect, self.body, self._path) or f'no rule for "{effect}" applies here')
            _, option = max(ways, key=lambda way: way[0] * 0.7 ** self._failures[way[1].region])
            try:
                yield from self.invoke(option, aim)
                return
            except StuckError:
                self._failures[option.region] += 1
                if not tries_left:
                    raise
            if isinstance(effect, Value) and self._failures[option.region] > 1:
                yield from until(aim.finished, self._change_circumstances(effect))
            elif self.body.known.follows_motion(option.rule) and self.body.known.steering.names:
                yield from until(aim.finished, self._change_place())

    def invoke(self, option: Option, aim: Aim) -> Steps:
        """One whole try of a rule."""
        rule, cramped = option.rule, option.plan.is_cramped(self.body)
        try:
            with self._pursuing(rule.effect), self._using(rule):
                yield from until(aim.finished, self._policy.invoke(self, option, aim))
        except StuckError:
            self.actor.note(Try(rule.key, False, self._starts.pop(rule.key, ()), cramped))
            raise
        self.actor.note(Try(rule.key, True, self._starts.pop(rule.key, ()), cramped))
        self._keep_holding(option)

    def activate(self, key: str) -> None:
        """Note how things are as the plan for a rule's cause begins."""
        values = map(self.body.value, self.body.known.variables.sensed)
        self._starts[key] = tuple(None if np.isnan(value) else value for value in values)

    def carry_out(self, plan: Plan, effect: Effect, aim: Aim, key: str = "") -> Steps:
        """Meet a plan's needs, get into place, and keep up the cause for as long as the effect comes."""
        body = self.body
        for name in plan.motors:
            self._held.pop(body.known.variables.motor_index[name], None)
        yield from self.achieve([*plan.needs, *self._gates(self._steering_rules(plan))])
        with self._using(policy := policy_rule(key, plan, body)):
            if policy:
                yield from self._clear_the_way(policy, plan)
            yield from self._provided(plan.needs, self._set_up(plan, effect, key))
        self.activate(key)
        if plan.cause and not body.holds(plan.cause):
            yield from self.achieve([plan.cause])
        causing = enter(body, plan, aim.pace) if plan.entry else (hold(body, plan) for _ in repeat(None))
        nearest, waited = np.inf, 0
        for command in causing:
            distance = np.abs((plan.middle(body) - body.position) / body.known.steering.speeds)[list(plan.box.axes)]
            waited = 0 if body.holds(effect) or distance.sum() < nearest - 0.5 else waited + 1
            nearest = min(nearest, distance.sum()) if not waited else nearest
            if waited > body.patience:
                raise StuckError(f'the cause was brought about, and "{effect}" did not follow')
            yield command

    def steer(self, changes: Sequence[Change]) -> Steps:
        """Move steerable variables as asked, backing away from a limit first, and leave the others alone."""
        body, steering = self.body, self.body.known.steering
        signs = {change.variable: change.sign for change in changes if change.variable in steering.index}
        axes = tuple(steering.index[name] for name in signs)
        rules = [rule for change in changes if change.variable in signs for rule in body.known.rules_for(change)]
        yield from self.achieve(self._gates([rule for rule in rules if rule.drive]))
        step = (
            steering.followers(axes) @ (steering.speeds[list(axes)] * list(signs.values())) if axes else 0 * body.noise
        )
        span = max((body.known.senses.continuous[name].span for name in signs), default=0)
        ahead = body.here + (DEPTH + span) * step
        # After a failure, the robot may be against a limit that no rule knows of.
        back = body.here - ahead if self._failures[tuple(changes)] else steering.within_limits(ahead) - ahead
        for _ in range(int(body.steps_between(ahead, ahead + back))):
            yield body.move(back)
        for _ in range(body.patience + span):
            yield body.move(step)
            if worked := all(map(body.holds, changes)):
                break
        for rule in rules:
            self.actor.note(Try(rule.key, worked))
        if not worked:
            self._failures[tuple(changes)] += 1
            raise StuckError(f'"{" and ".join(map(str, changes))}" did not follow the motors')

    def _change_circumstances(self, effect: Value) -> Steps:
        """A rule that keeps failing may have a need that nobody has noticed, so bring about something else first."""
        with self._pursuing(effect), suppress(StuckError):
            others = [rule.effect for rule in self.body.known.rules if rule.effect.variable != effect.variable]
            values = [each for each in others if isinstance(each, Value) and not self.body.holds(each)]
            if values := [each for each in values if not missing(each, self.body, self._path)]:
                other = min(values, key=lambda each: self._failures[each] + self.actor.random.random())
                self._failures[other] += 1
                yield from self.achieve([other])

    def _change_place(self) -> Steps:
        """What comes of moving depends on the place in more ways than its rule says, so try from somewhere else."""
        known = self.body.known
        steers = [name in known.steering.motors for name in known.variables.motors]
        for command in roam(self.actor, careful=True, gaps=()):
            yield np.where(steers, command, self.body.rest)

    def _clear_the_way(self, rule: PolicyRule, plan: Plan) -> Steps:
        """Bring about the context of a policy's rule, as that of any other."""
        if all(map(self.body.holds, rule.conditions)):
            return
        if self.actor.records is None or self.actor.random.random() > DARING:
            with suppress(StuckError):  # The policy may yet arrive.
                yield from self.achieve([*plan.needs, *rule.conditions])

    def _run_policy(self, plan: Plan, key: str) -> Steps:
        body = self.body
        counts = policy_rule(key, plan, body) is not None
        start = {name: body.value(name) for name in body.known.variables.sensed if body.sees(name)}
        try:
            yield from self._policy.reach(self.actor, plan, key)
        except StuckError:
            if counts:
                self.actor.note(Run(key, start, arrived=False))
            raise
        if counts:
            self.actor.note(Run(key, start, arrived=True))

    def _set_up(self, plan: Plan, effect: Effect, key: str) -> Steps:
        """Get into place. Some effects need their cause to begin, so one that already holds is first undone."""
        body = self.body
        if not (plan.motors or plan.cause) and isinstance(effect, Value):
            # A region may be larger than it is known to be, so each failure is a reason to go further out.
            yield from leave(body, plan.box, 1 + self._failures.total())
        if plan.box.axes:
            yield from self._run_policy(plan, key)
        if isinstance(effect, Value) and any(body.value(name) == value for name, value in plan.motors.items()):
            yield from (body.rest for _ in range(2))

    def _go_to(self, conditions: Sequence[Condition]) -> Steps:
        body = self.body
        plan = Plan((), Box.of(conditions, body.known.steering), {})
        yield from self.achieve(self._gates(self._steering_rules(plan)))
        route = travel(body, lambda: plan.middle(body), hazards(body, except_at=plan.middle(body)))
        places = [c for c in conditions if isinstance(c, Interval) and c.variable in body.known.steering.index]
        yield from until(lambda: plan.ready(body) and all(map(body.holds, places)), route)
        if not all(map(body.holds, places)):
            raise StuckError(f'the way to "{" and ".join(map(str, places))}" is blocked')

    def _change_until(self, goal: Interval) -> Steps:
        """The paper's "until" rule: keep a magnitude changing until it is well inside an interval."""
        body, name = self.body, goal.variable
        for way in ways_to_cause(goal, body)[:1]:
            with self._pursuing(goal):
                steps = self.carry_out(way.plan, way.rule.effect, Aim(lambda: False, lambda: SLOWEST), way.rule.key)
                yield from until(lambda: body.holds(goal), steps)
            return
        change = Change(name, 1 if body.value(name) <= goal.low else -1)
        speed = max(region.size for rule in body.known.rules_for(change) for region in rule.regions)
        depth = min((goal.high - goal.low) / 2, speed + 3 * body.known.senses.continuous[name].noise)
        target = goal.low + depth if change.sign > 0 else goal.high - depth
        latency = body.known.senses.latency

        def remaining() -> float:
            """In steps at full speed."""
            return change.sign * (target - body.value(name)) / max(speed, 1e-150)

        aim = Aim(
            lambda: remaining() <= 0 or (remaining() <= SLOWEST * (latency - 1) and body.holds(goal)),
            # Closing the gap over fewer steps than twice the latency would overshoot.
            lambda: min(max(remaining() / (2 * latency + 1), SLOWEST), 1.0),
        )
        before = remaining()
        try:
            with self._pursuing(goal):
                yield from self.bring_about(change, aim)
        except StuckError:
            if not (body.holds(goal) or remaining() < before - 1):
                raise

    def _provided(self, needs: Sequence[Condition], steps: Steps) -> Steps:
        lost = [need for need in needs if not self.body.holds(need)]
        with suppress(StopIteration):
            while not lost:
                yield next(steps)
                lost = [need for need in needs if not self.body.holds(need)]
        if lost:
            raise StuckError(f'"{lost[0]}" did not last')

    def _steering_rules(self, plan: Plan) -> list[Rule]:
        steering = self.body.known.steering
        return [rule for rule in steering.rules if steering.index[rule.effect.variable] in plan.box.axes]

    def _gates(self, rules: Sequence[Rule]) -> list[Condition]:
        known = self.body.known
        # A gate may stop one direction only, and the way to its own switch may lie in the other.
        return list(dict.fromkeys(gate for rule in rules for gate in gates(rule, known) if gate not in self._path))

    def _keep_holding(self, option: Option) -> None:
        known, effect = self.body.known, option.rule.effect
        for rule in known.rules if isinstance(effect, Value) else ():
            name = rule.cause.variable
            undoes = rule.effect.variable == effect.variable and rule.effect != effect
            if undoes and name in option.plan.motors and rule.cause.holds(known.variables.motors[name].rest):
                self._held[known.variables.motor_index[name]] = option.plan.motors[name]

    @contextmanager
    def _pursuing(self, goal: Condition) -> Iterator[None]:
        path, self._path = self._path, (*self._path, goal)
        try:
            yield
        finally:
            self._path = path

    @contextmanager
    def _using(self, rule: AnyRule | None) -> Iterator[None]:
        depth = len(self.rules)
        self.rules += [rule] if rule else []
        try:
            yield
        finally:
            del self.rules[depth:]
