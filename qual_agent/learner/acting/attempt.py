"""An attempt at a goal. It reads what the agent knew when it began, and changes nothing."""

from typing import Literal

import numpy as np

from qual_agent.learner.acting.backchain import Backchainer
from qual_agent.learner.acting.body import Body, Steps, StuckError, until
from qual_agent.learner.acting.policies import Actor, RegionPolicy
from qual_agent.learner.acting.reach import NOT_SEEN, first_missing
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import AnyRule, Rule
from qual_agent.learner.knowledge.skills import MOST_SETBACKS
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Condition
from qual_agent.learner.qualitative.glitches import GlitchFilter
from qual_agent.learner.qualitative.history import MAX_GAP
from qual_agent.learner.qualitative.variables import Command, Observation

DEFAULT_MAX_STEPS = 1_000
UNMISTAKABLE = 2.0  # thresholds; a smaller change must be seen twice running
PLAIN = 0.02  # of its range, that a thing must be moved; a slow robot with sharp senses would else stop at a nudge
LOOK, LONGEST_SEARCH = 12, 96  # steps in one direction, and in all, spent looking for what is not seen
LOOKING_PACE = 0.7  # of full speed


class Attempt:
    """Call `step` with each observation until `status` is no longer "running"."""

    def __init__(
        self,
        goal: tuple[Condition, ...],
        known: Knowledge,
        policy: RegionPolicy,
        random: np.random.Generator,
        max_steps: int,
    ):
        self.goal = " and ".join(map(str, goal))
        self.status: Literal["running", "succeeded", "failed"] = "running"
        self.reason = ""
        self.unreachable = False  # it failed for want of a rule or of room, not by running out of steps or tries
        self.steps = 0
        self.chain: list[AnyRule] = []  # the rules behind the last command, from the goal down to a motor
        self._conditions, self._max_steps = goal, max_steps
        self._body, self._filter = Body(known), GlitchFilter(known.variables)
        self._backchainer = Backchainer(Actor(self._body, random), policy)
        self._commands = self._pursue()
        self._searched = 0
        self._changes = [each for each in goal if isinstance(each, Change) and each.sign]
        self._running = dict.fromkeys(self._changes, 0)  # steps for which each change has held
        self._least = dict.fromkeys(self._changes, np.nan)  # the furthest that each variable has been the other way
        self._inherited: set[Change] = set()  # changes that were under way before the attempt could act
        self._give_up(first_missing([each for each in self._changes if not known.rules_for(each)], self._body))

    def step(self, observation: Observation) -> Command:
        """The next command. Once the attempt has ended, that is rest."""
        variables = self._body.known.variables
        readings = variables.read(observation)
        command = variables.rest
        if self.status == "running":
            self._body.observe(self._filter(readings, self._body.known.senses))
            command = self._decide()
            self._body.answer(command)
            self.steps += 1
        self.chain = self._chain(command) if self.status == "running" else []
        return variables.command(command)

    def _decide(self) -> Floats:
        if self._achieved():
            self.status, self.reason = "succeeded", f'"{self.goal}" was seen to hold'
        elif self.steps >= self._max_steps:
            self.status, self.reason = "failed", f'timed out: "{self.goal}" did not hold within {self.steps} steps'
        elif (command := next(self._commands, None)) is not None:
            return self._backchainer.holding(command)
        return self._body.rest

    def _pursue(self) -> Steps:
        body, setbacks = self._body, 0
        while True:
            began = self.steps
            if reason := first_missing(self._conditions, body):
                if reason.endswith(NOT_SEEN) and self._searched < LONGEST_SEARCH:
                    yield from until(lambda: not first_missing(self._conditions, body), self._look())
                elif self.steps >= body.known.senses.delay:  # until then, slow senses may show an earlier scene
                    self._give_up(reason)
                    return
            elif not self._inherited:
                try:
                    yield from self._backchainer.achieve(self._conditions)
                    yield from self._follow_through()
                except StuckError as error:
                    if (setbacks := setbacks + 1) >= MOST_SETBACKS:
                        self.status, self.reason = "failed", f'gave up on "{self.goal}": {error}'
                        return
            if self.steps == began:
                yield body.rest

    def _look(self) -> Steps:
        """Wait in case a reading was merely lost, and then move a little, in case the robot is hiding it."""
        body, steering = self._body, self._body.known.steering
        way = self._backchainer.actor.random.choice([-1.0, 1.0], len(steering.names)) * steering.speeds
        there = body.here + LOOK * steering.velocity(body.move(way, LOOKING_PACE))
        heading = body.move(-way if body.steps_between(there, steering.within_limits(there)) else way, LOOKING_PACE)
        for _ in range(LOOK):
            self._searched += 1
            yield heading.copy() if self._searched > MAX_GAP + 1 else body.rest

    def _follow_through(self) -> Steps:
        """A change that is barely above the noise is kept up until it is plain, or ends."""
        for _ in range(self._body.patience if self._changes and self.steps else 0):
            yield np.array([self._body.value(name) for name in self._body.known.variables.motors])
            if not all(self._running.values()):
                return

    def _achieved(self) -> bool:
        body, known = self._body, self._body.known
        for change in self._changes:
            size = change.sign * body.change(change.variable)
            self._running[change] = self._running[change] + 1 if size > 1 else 0
            self._least[change] = np.fmin(self._least[change], change.sign * body.value(change.variable))
            soonest = known.senses.delay + (change.variable not in known.steering.index)
            if self.steps <= soonest and size > 1:
                self._inherited.add(change)
            elif size <= 1:
                self._inherited.discard(change)
        return all(map(self._confirmed, self._conditions))

    def _confirmed(self, condition: Condition) -> bool:
        body, name = self._body, condition.variable
        if not (body.sees(name) and body.holds(condition)):
            return False
        if not isinstance(condition, Change):
            return True
        if not condition.sign:
            return self.steps >= body.known.senses.continuous[name].span
        clear = self._running[condition] > 1 or abs(body.change(name)) > UNMISTAKABLE
        sense, moved = body.known.senses.continuous[name], condition.sign * body.value(name) - self._least[condition]
        plain = name not in body.known.still or moved >= PLAIN * (sense.high - sense.low)
        return clear and plain and condition not in self._inherited

    def _give_up(self, reason: str | None) -> None:
        if reason:
            self.status, self.reason, self.unreachable = "failed", f'cannot reach "{self.goal}": {reason}', True

    def _chain(self, command: Floats) -> list[AnyRule]:
        """The rules in use, ending in the motor rule that does most for the variables that they name."""
        steering, chain = self._body.known.steering, list(self._backchainer.rules)
        named = {each.variable for each in self._conditions}.union(*({r.cause.variable, *r.context} for r in chain))
        motors = self._body.known.variables.command(command)
        speeds = dict(zip(steering.names, np.abs(steering.velocity(command)) / steering.speeds, strict=True))

        def part(rule: Rule) -> tuple[bool, float, float]:
            return rule.effect.variable in named, speeds[rule.effect.variable], rule.regions[0].size

        active = [rule for rule in steering.rules if rule.cause.holds(motors[rule.cause.variable])]
        return [*chain, max(active, key=part)] if active else chain
