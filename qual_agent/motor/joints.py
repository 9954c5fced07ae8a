"""The arm's joint positions, gathered by name from messages in any order."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

SPEED_WINDOW_SECONDS = 0.04  # Messages come in bursts, so a shorter difference would be mostly noise.


class JointReadings:
    """The latest finite position of each joint, and when it came."""

    def __init__(self, names: Sequence[str], longest_stride: float) -> None:
        """A position that is more than `longest_stride` from the one before it is a jump."""
        self.names = list(names)
        self.positions = np.zeros(len(names))
        self.velocities = np.zeros(len(names))
        self.jumped = -math.inf  # When any last did.
        self._longest_stride = longest_stride
        self._times, self._stamps = [-math.inf] * len(names), [0.0] * len(names)
        self._earlier = [(0.0, -math.inf)] * len(names)

    def update(self, positions: Mapping[str, float], now: float, stamp: float = 0.0) -> None:
        """A position that comes again under the same stamp is no news. A stamp of zero is no stamp."""
        for index, name in enumerate(self.names):
            stride = abs((position := positions.get(name, math.nan)) - self.positions[index])
            if not math.isfinite(position) or (stamp and stamp == self._stamps[index] and not stride):
                continue
            if stride > self._longest_stride and self._times[index] > -math.inf:
                self.jumped = now
            self.positions[index], self._times[index], self._stamps[index] = position, now, stamp
            then_at, then = self._earlier[index]
            if abs(now - then) >= SPEED_WINDOW_SECONDS:
                self.velocities[index], self._earlier[index] = (position - then_at) / (now - then), (position, now)

    def older_than(self, seconds: float, now: float) -> list[str]:
        return [name for name, time in zip(self.names, self._times, strict=True) if not 0 <= now - time < seconds]
