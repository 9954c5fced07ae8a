"""The limits on speed, acceleration and workspace. Whatever is asked for, what comes out is within them."""

import math
from collections.abc import Mapping
from dataclasses import astuple

import numpy as np
from numpy.typing import NDArray

from qual_agent.errors import InputError
from qual_agent.motor.settings import MotorSettings

Vector = NDArray[np.float64]

# How long a set-point may be in force before a newer one takes effect, with late joint states and a slow controller.
REACTION_SECONDS = 0.25


class Guard:
    """Vectors have one entry for each motor. A `place` is where the joints have those axes, if that is known."""

    def __init__(self, limits: MotorSettings) -> None:
        self._limits = limits
        self._low, self._high, self.rest = np.transpose([astuple(motor) for motor in limits.ranges.values()])
        self._bounds = np.tile([-np.inf, np.inf], (len(limits.motors), 1))
        if limits.workspace is not None:
            self._bounds[:] = limits.workspace.x, limits.workspace.y
        for axis, joint in enumerate(limits.axis_joints):
            if joint in limits.joint_limits:
                self._bounds[axis] = np.clip(self._bounds[axis], *limits.joint_limits[joint])

    def clamp(self, command: Mapping[str, float]) -> Vector:
        """A command within the motors' ranges. A motor that it leaves out rests."""
        motors = self._limits.motors
        if not any(motor in command for motor in motors):
            raise InputError(f"the command names none of the motors {', '.join(motors)}")
        if not all(math.isfinite(value) for value in command.values()):
            raise InputError("the command is not finite")
        values = [command.get(motor, rest) for motor, rest in zip(motors, self.rest, strict=True)]
        return np.clip(values, self._low, self._high)

    def velocity(self, command: Vector, previous: Vector, place: Vector | None, seconds: float) -> Vector:
        """The next velocity, `seconds` after it was `previous`."""
        shares = (command - self.rest) / np.maximum(self._high - self.rest, self.rest - self._low)
        low, high = self._speed_range(place)
        wanted = np.clip(shorten(shares, 1.0) * self._limits.max_speed, low, high)
        return np.clip(previous + shorten(wanted - previous, self._limits.max_acceleration * seconds), low, high)

    def effort(self, command: Vector, velocity: Vector | None = None, place: Vector | None = None) -> Vector:
        """The command, scaled down to the most effort, and cut while it would add to a speed that is at its limit."""
        scale = np.minimum(1.0, self._limits.max_effort / np.maximum(self._high, -self._low))
        if velocity is not None:
            low, high = self._speed_range(place)
            too_fast = np.where(command > self.rest, (velocity >= high) | (high == 0), (velocity <= low) | (low == 0))
            command = np.where(too_fast, self.rest, command)
        return np.asarray(command * scale)

    def _speed_range(self, place: Vector | None) -> tuple[Vector, Vector]:
        """The lowest and highest velocity on each axis from which it can still stop inside its bounds."""
        low, high = self._bounds.T
        room = np.full((2, len(low)), np.inf) if place is None else np.maximum([place - low, high - place], 0)
        braking = self._limits.max_acceleration / len(low)  # In a corner, all the axes brake at once.
        lost = braking * REACTION_SECONDS
        speeds = np.minimum(np.sqrt(lost**2 + 2 * braking * room) - lost, self._limits.max_speed)
        backwards, forwards = np.where(room > 0, np.maximum(speeds, 0), 0.0)
        return -backwards, forwards


def shorten(vector: Vector, longest: float) -> Vector:
    length = float(np.linalg.norm(vector))
    return vector if length <= longest else vector * (longest / length)
