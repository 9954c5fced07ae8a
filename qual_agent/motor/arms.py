"""How an arm's joints place its hand."""

from typing import Protocol

import numpy as np

from qual_agent.motor.guard import Vector
from qual_agent.motor.settings import MotorSettings


class Arm(Protocol):
    """Joint positions are in the order of the settings' joints."""

    height: float
    """The height that the hand is to keep."""

    def hand(self, joints: Vector) -> Vector:
        """The hand's place on each motor's axis, and last its height."""

    def move(self, joints: Vector, velocity: Vector, seconds: float) -> Vector:
        """The joints after the hand has moved at a velocity on those axes, or as they are if it cannot."""


class Gantry:
    """Each motor drives one joint, such as the hand's x and y. Any others stay as they are."""

    height = 0.0

    def __init__(self, settings: MotorSettings) -> None:
        self.axes = [settings.joints.index(name) for name in settings.axis_joints] or list(range(len(settings.motors)))

    def hand(self, joints: Vector) -> Vector:
        return np.append(joints[self.axes], self.height)

    def move(self, joints: Vector, velocity: Vector, seconds: float) -> Vector:
        moved = joints.copy()
        moved[self.axes] += velocity[:-1] * seconds
        return moved
