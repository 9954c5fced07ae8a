"""Landmarks, and the quantity spaces into which they divide a variable."""

import math
from bisect import bisect_left
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Landmark:
    """A value at which a variable's behaviour changes, known to lie within [low, high]."""

    low: float
    high: float

    @staticmethod
    def between(one: float, other: float) -> "Landmark":
        return Landmark(min(one, other), max(one, other))

    def __float__(self) -> float:
        return (self.low + self.high) / 2

    def __str__(self) -> str:
        """With no more digits than its width warrants."""
        width = self.high - self.low
        value = round(float(self), -math.floor(math.log10(width))) if width > 0 else float(self)
        return f"{value + 0.0:.12g}"


@dataclass(frozen=True)
class QuantitySpace:
    """A variable's landmarks, in order.

    Qualitative values are numbered from below: 0 is under the first landmark, 1 is at it, 2 is between it and the
    second, and so on.
    """

    landmarks: tuple[Landmark, ...] = ()

    def value(self, number: float) -> int:
        passed = bisect_left(self.landmarks, number, key=float)
        for index in (passed, passed - 1):
            if 0 <= index < len(self.landmarks) and self.landmarks[index].low <= number <= self.landmarks[index].high:
                return 2 * index + 1
        return 2 * passed

    def reached(self, before: float, now: float) -> list[int]:
        """The qualitative values entered in one step, in order. Jumping over a landmark counts as reaching it."""
        start, end = self.value(before), self.value(now)
        step = 1 if end > start else -1
        return [value for value in range(start + step, end + step, step) if value % 2 or value == end]

    def bounds(self, value: int) -> tuple[Landmark | None, Landmark | None]:
        """The landmarks below and above a qualitative value. A landmark is its own bound on both sides."""
        padded = (None, *self.landmarks, None)
        return padded[(value + 1) // 2], padded[value // 2 + 1]
