"""Which observations an agent takes, live or from a recording, going by their stamps."""

import math
from typing import NamedTuple

EARLY = 0.4
"""Periods by which an observation may come early. Under a half, so that a camera of twice the rate is halved."""
LONGEST_GAP = 5.5
"""Periods. The agent bridges a few lost frames, but the motor node has stopped the arm in a longer gap."""


class Beat(NamedTuple):
    seconds: float
    """Since the last observation that was taken, or one period if that is unknown."""
    broken: bool
    """Whether what came before says nothing about this moment."""


class Pacer:
    """Thins observations to one a period, and finds the breaks in them."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._last = self._due = -math.inf
        self._interrupts: set[float] = set()

    def interrupt(self, stamp: float = -math.inf) -> None:
        """Make a break of the first observation that is taken at or after a stamp, or else of the next."""
        self._interrupts.add(stamp)

    def take(self, stamp: float) -> Beat | None:
        """None for an observation that repeats the last one, or comes too soon after it."""
        gap = stamp - self._last
        if gap == 0 or (gap > 0 and stamp < self._due - EARLY * self._period):
            return None
        # Keeping to a grid gives the right average rate from a camera whose own rate is no multiple of it.
        on_grid = gap > 0 and stamp < self._due + (1 - EARLY) * self._period
        self._last, self._due = stamp, (self._due if on_grid else stamp) + self._period
        # After a jump back, the stamps that were announced belong to a time that is gone.
        come = {moment for moment in self._interrupts if moment <= stamp or gap < 0}
        self._interrupts -= come
        if not 0 < gap <= LONGEST_GAP * self._period:
            return Beat(self._period, broken=True)
        return Beat(gap, broken=bool(come))
