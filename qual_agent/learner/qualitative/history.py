"""The latest rows of readings and commands, with short gaps bridged."""

from dataclasses import dataclass

import numpy as np

from qual_agent.learner.qualitative.arrays import Floats, Indices, earlier
from qual_agent.learner.qualitative.variables import Variables

MAX_GAP = 4  # steps; a variable unseen for longer stays NaN
LONGEST_UNSEEN = 200  # steps for which a hidden variable is reckoned from the others


@dataclass(frozen=True)
class Trace:
    """Consecutive steps. Each row holds the readings, and the command that answered them."""

    variables: Variables
    rows: Floats
    ages: Indices  # steps since the last interruption

    def __len__(self) -> int:
        return len(self.rows)

    def last(self, steps: int) -> "Trace":
        return Trace(self.variables, self.rows[-steps:], self.ages[-steps:])

    def settled(self, steps: int) -> "Trace":
        """The same, with each interruption lasting a few steps longer. Slow senses show one only after a while."""
        return Trace(self.variables, self.rows, np.maximum(self.ages - steps, 0))

    def series(self, name: str, lag: int = 0) -> Floats:
        """A variable as it was `lag` steps before each step. It is NaN where an interruption lies between."""
        values = self.rows[:, self.variables.column[name]]
        return np.where(self.ages >= lag, earlier(values, lag), np.nan)

    def change(self, name: str, span: int) -> Floats:
        """How far a variable has moved in `span` steps, or since the last interruption if that is later."""
        values = self.rows[:, self.variables.column[name]]
        before = np.maximum(np.arange(len(values)) - np.minimum(self.ages, span), 0)
        return values - values[before]


class History:
    """A bounded record of steps. A trace that was handed out stays valid, but for gaps in its last rows."""

    def __init__(self, variables: Variables, capacity: int):
        self.variables = variables
        self._capacity = capacity
        self._rows = np.empty((0, len(variables.names)))
        self._ages = np.empty(0, dtype=np.intp)
        self._length = 0
        self._age = 0
        self._had_gaps = False

    def trace(self, without_last: int = 0) -> Trace:
        kept = slice(max(self._length - self._capacity, 0), max(self._length - without_last, 0))
        return Trace(self.variables, self._rows[kept], self._ages[kept])

    def restore(self, rows: Floats, ages: Indices) -> None:
        """Start again from these steps, with room for more."""
        self._length = len(rows)
        room = self._capacity // 4 + 1
        self._rows = np.concatenate([rows, np.empty((room, rows.shape[1]))])
        self._ages = np.concatenate([ages, np.empty(room, dtype=np.intp)])

    def interrupt(self) -> None:
        self._age = 0

    def observe(self, readings: Floats) -> None:
        """Begin a row. Its command is rest until `answer` says otherwise."""
        if self._length == len(self._rows):
            kept = self.trace()
            self.restore(kept.rows, kept.ages)
        self._rows[self._length, : len(readings)] = readings
        self._ages[self._length] = self._age
        self._length += 1
        self.answer(self.variables.rest)
        unseen = np.isnan(readings)
        if self._had_gaps and self._age:
            self._bridge(np.isnan(self._rows[self._length - 2, : len(readings)]) & ~unseen)
        self._had_gaps = bool(unseen.any())
        self._age += 1

    def answer(self, command: Floats) -> None:
        self._rows[self._length - 1, -len(command) :] = command

    def _bridge(self, seen_again: np.ndarray) -> None:
        recent = self._rows[self._length - 1 - min(self._age, MAX_GAP + 1) : self._length]
        for column in np.flatnonzero(seen_again):
            values = recent[:, column]
            seen = np.flatnonzero(~np.isnan(values))
            if len(seen) > 1:
                gap = values[seen[-2] : -1]
                slope = (values[-1] - gap[0]) / len(gap) if column < len(self.variables.continuous) else 0.0
                gap[:] = gap[0] + slope * np.arange(len(gap))
