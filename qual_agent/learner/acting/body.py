"""The robot's present state, as far as acting can tell from its own short history."""

import math
from collections.abc import Callable, Generator

import numpy as np

from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Condition
from qual_agent.learner.qualitative.history import LONGEST_UNSEEN, History

RECALL = 32  # steps of commands that may still be taking effect
LATELY = 15  # steps
OBEDIENT = 0.25  # share of the expected motion, with less than which the motor rules are in doubt


Steps = Generator[Floats, None, None]  # one command a step; the body is brought up to date between them


class StuckError(Exception):
    """A way of acting has failed. The message says why, and the caller may try another."""


class Body:
    def __init__(self, known: Knowledge):
        self.known = known
        self.top_pace = 1.0  # the share of full speed that no move exceeds
        self._history = History(known.variables, RECALL)
        self._values = np.full(len(known.variables.sensed), np.nan)
        self._unseen = np.zeros(len(self._values), dtype=np.intp)
        self._leaps = self._values.copy()  # of each variable that has just been seen again, since it was last seen
        self._settled: Floats | None = None

    @property
    def rest(self) -> Floats:
        return self.known.variables.rest.copy()

    @property
    def patience(self) -> int:
        """Steps without a result after which none is coming."""
        return 8 + 2 * self.known.senses.latency

    @property
    def position(self) -> Floats:
        """The steerable variables now."""
        return self._values[self.known.steering.columns]

    @property
    def settled(self) -> Floats:
        """Where the steerable variables will stop once the commands on their way have acted.

        Steering this point, not the position, is what takes the delay out of the loop.
        """
        if self._settled is None:
            place = self.position + self._still_to_come(0)
            self._settled = self.known.steering.within_limits(np.nan_to_num(place)) + 0 * place
        return self._settled

    @property
    def here(self) -> Floats:
        """`settled`, with 0 for what is not known, to reckon routes from."""
        return np.nan_to_num(self.settled)

    @property
    def noise(self) -> Floats:
        """Of each steerable variable."""
        return np.array([self.known.senses.continuous[name].noise for name in self.known.steering.names])

    def believe(self, known: Knowledge) -> None:
        self.known, self._settled = known, None

    def observe(self, readings: Floats) -> None:
        self._history.observe(readings)
        self._settled = None
        unseen = np.isnan(readings)
        self._leaps = np.where(self._unseen > 0, readings - self._values, np.nan)
        self._unseen = (self._unseen + 1) * unseen
        if unseen.any():
            self._reckon(readings)
            self._values[self._unseen > LONGEST_UNSEEN] = np.nan
        self._values = np.where(unseen, self._values, readings)

    def answer(self, command: Floats) -> None:
        self._history.answer(command)

    def value(self, name: str) -> float:
        """The latest reading of a variable, or the last command to a motor."""
        variables = self.known.variables
        if name in variables.motors:
            return float(self._history.trace().last(2).rows[0, variables.column[name]])
        return float(self._values[variables.column[name]])

    def sees(self, name: str) -> bool:
        return not self._unseen[self.known.variables.column[name]]

    def change(self, name: str) -> float:
        """The latest change of a variable in thresholds, so that beyond ±1 it is real. NaN if it is not known."""
        sense, trace = self.known.senses.continuous.get(name), self._history.trace()
        if sense is None or len(trace) < 2:
            return np.nan
        change = float(trace.last(sense.span + 1).change(name, sense.span)[-1])
        if math.isnan(change) and name in self.known.still:
            change = float(self._leaps[self.known.variables.column[name]])
        return change / max(sense.threshold, 1e-150)

    def lately_startled(self) -> bool:
        """Whether something that is mostly still has moved within the last few steps."""
        trace, senses = self._history.trace(), self.known.senses.continuous
        return any(abs(trace.change(n, LATELY)[-1]) > senses[n].threshold for n in self.known.still)

    def holds(self, condition: Condition) -> bool:
        if isinstance(condition, Change):
            change = self.change(condition.variable)
            return condition.sign * change > 1 if condition.sign else abs(change) <= 1
        return bool(condition.holds(self.value(condition.variable)))

    def steps_between(self, start: Floats, end: Floats) -> float:
        """How many steps it takes from one place to another, at full speed."""
        return float(np.abs((end - start) / self.known.steering.speeds).max(initial=0.0))

    def move(self, step: Floats, pace: float = 1.0) -> Floats:
        """The command that moves the steerable variables by `step`, or as far that way as one step allows."""
        steering = self.known.steering
        return steering.command(steering.efforts(step, min(pace, self.top_pace))) if steering.names else self.rest

    def obeys(self) -> bool:
        """Whether the robot has lately moved as the motor rules say, its known limits aside."""
        known, trace, steering = self.known, self._history.trace(), self.known.steering
        lag = known.senses.latency
        if len(trace) <= 2 * lag or not steering.names:
            return True
        places = trace.rows[lag:, steering.columns]
        expected = steering.velocity(trace.rows[: -lag - 1, len(known.variables.sensed) :])
        ahead = places[1:] + expected
        expected = np.where((steering.low < ahead) & (ahead < steering.high), expected, 0.0) / steering.speeds
        agreement = np.nansum(expected * np.diff(places, axis=0) / steering.speeds, axis=0)
        leaders = [steering.index[name] for name in steering.independent(known.narrowest_first)]
        return bool((agreement >= OBEDIENT * (expected**2).sum(axis=0) - 1)[leaders].all())

    def _still_to_come(self, steps_ago: int) -> Floats:
        """The motion that the commands before this step had yet to cause, some steps ago."""
        senses, variables = self.known.senses, self.known.variables
        commands = self._history.trace().rows[:-1, len(variables.sensed) :]
        acted = np.maximum(np.arange(len(commands), 0, -1) - senses.delay - steps_ago, 0)
        motion: Floats = senses.inertia**acted @ self.known.steering.velocity(commands)
        return motion

    def _reckon(self, readings: Floats) -> None:
        """Move the hidden steerable variables along with the visible ones, or else by the commands."""
        steering = self.known.steering
        measured = readings[steering.columns] - self.position
        step = self._still_to_come(1) - self._still_to_come(0)
        if leaders := np.flatnonzero(~np.isnan(measured)).tolist():
            step = step + steering.followers(tuple(leaders)) @ (measured - step)[leaders]
        self._values[steering.columns] += step


def until(finished: Callable[[], bool], steps: Steps) -> Steps:
    """These steps, cut short as soon as `finished` is true."""
    try:
        while not finished():
            if (command := next(steps, None)) is None:
                return
            yield command
    finally:
        steps.close()
