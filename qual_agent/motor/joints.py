"""The arm's joint positions, gathered by name from messages in any order."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from qual_agent.motor.guard import Vector

SPEED_WINDOW_SECONDS = 0.04  # Messages come in bursts, so a shorter difference would be mostly noise.


class JointReadings:
    """The latest finite position of each joint, and when it came."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.positions = np.zeros(len(names))
        self.velocities = np.zeros(len(names))
        self._times = np.full(len(names), -np.inf)
        self._earlier: tuple[Vector, Vector] = (self.positions.copy(), self._times.copy())

    def update(self, positions: Mapping[str, float], now: float) -> None:
        then_at, then = self._earlier
        for index, name in enumerate(self.names):
            if math.isfinite(position := positions.get(name, math.nan)):
                self.positions[index], self._times[index] = position, now
                if abs(now - then[index]) >= SPEED_WINDOW_SECONDS:
                    self.velocities[index] = (position - then_at[index]) / (now - then[index])
                    then_at[index], then[index] = position, now

    def older_than(self, seconds: float, now: float) -> list[str]:
        return [name for name, time in zip(self.names, self._times, strict=True) if not 0 <= now - time < seconds]
