"""Statements about one variable. Goals, events, causes, effects and contexts are all made of these.

Each prints as the text of a goal.
"""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from qual_agent.learner.qualitative.landmarks import Landmark

DIRECTIONS = {1: "increasing", -1: "decreasing", 0: "steady"}
BARE_NAME = r"""[^\s<>="']+"""


def quoted(name: str) -> str:
    """A variable's name as it is written in a goal."""
    bare = re.fullmatch(BARE_NAME, name) and name.isprintable()
    return name if bare else json.dumps(name, ensure_ascii=False)


@dataclass(frozen=True)
class Interval:
    """A magnitude or a motor lies between two landmarks, either of which may be absent."""

    variable: str
    above: Landmark | None = None
    below: Landmark | None = None

    @property
    def low(self) -> float:
        return -math.inf if self.above is None else float(self.above)

    @property
    def high(self) -> float:
        return math.inf if self.below is None else float(self.below)

    def holds(self, value: Any) -> Any:
        """Takes a number or an array of them."""
        return (self.low < value) & (value < self.high)

    def __str__(self) -> str:
        if self.below is None:
            return f"{quoted(self.variable)} > {self.above}"
        return ("" if self.above is None else f"{self.above} < ") + f"{quoted(self.variable)} < {self.below}"


@dataclass(frozen=True)
class Value:
    """A nominal variable has a value."""

    variable: str
    value: int
    boolean: bool = field(default=False, compare=False)

    @property
    def word(self) -> str:
        return str(bool(self.value)).lower() if self.boolean else str(self.value)

    def holds(self, value: Any) -> Any:
        """Takes a number or an array of them."""
        return value == self.value

    def __str__(self) -> str:
        return f"{quoted(self.variable)} is {self.word}"


@dataclass(frozen=True)
class Change:
    """A continuous variable's direction of change: 1, -1 or 0."""

    variable: str
    sign: int

    def __str__(self) -> str:
        return f"{quoted(self.variable)} {DIRECTIONS[self.sign]}"


State = Interval | Value  # what one reading can show
Effect = Change | Value  # what a rule can bring about
Condition = Interval | Value | Change
