"""The paper's variables and goals, which are the same whichever simulator holds the tray."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qual_agent.errors import InputError
from qual_agent.worlds.description import DIMENSIONS, JOINTS
from qual_agent.worlds.world import Command, Direction, Layout, Motors, Observation, Pose, Poses

BLOCK = "b"
LAYOUT = Layout(DIMENSIONS.reach_x, DIMENSIONS.reach_y, DIMENSIONS.hand_size, DIMENSIONS.block_size)


def goal_text(block: str, direction: Direction) -> str:
    """Hitting a block in a direction, as a goal over the paper's variables."""
    x, y = direction.value
    return f"{block}_{'x' if x else 'y'} {'increasing' if x + y > 0 else 'decreasing'}"


def block_pose(position: Sequence[float], wxyz: Sequence[float]) -> Pose | None:
    """A simulator's pose of the block as one on the tray, or None once it has dropped over the edge."""
    if position[2] < -DIMENSIONS.block_height / 2:
        return None
    w, x, y, z = wxyz
    return Pose(position[0], position[1], math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))


def gap(first: Pose, first_size: float, second: Pose, second_size: float) -> float:
    """The distance between the outlines of two solid squares, which is 0 when they touch."""
    return min(
        _nearest_corner(first, first_size, second, second_size), _nearest_corner(second, second_size, first, first_size)
    )


def _nearest_corner(square: Pose, size: float, other: Pose, other_size: float) -> float:
    """The distance from a square to the nearest corner of another, worked out in the first one's frame."""
    centre = complex(other.x - square.x, other.y - square.y) * complex(math.cos(square.yaw), -math.sin(square.yaw))
    turn = other.yaw - square.yaw
    to_corner = complex(math.cos(turn), math.sin(turn)) * complex(other_size / 2, other_size / 2)
    corners = (centre + to_corner * quarter for quarter in (1, 1j, -1, -1j))
    return min(math.hypot(max(abs(c.real) - size / 2, 0.0), max(abs(c.imag) - size / 2, 0.0)) for c in corners)


class SimulatedTray(ABC):
    """A `TrayWorld` built from urdf/. It observes the true state; give `frame()` to a tracker to see as a camera."""

    motors: Motors = dict.fromkeys(JOINTS, (-DIMENSIONS.max_force, DIMENSIONS.max_force))
    continuous = ("h_x", "h_y", "b_x", "b_y", "c_x", "c_y", "d")
    nominal = ("h_a", "b_a")
    layout = LAYOUT
    goal = staticmethod(goal_text)

    @abstractmethod
    def step(self, command: Command) -> None: ...

    @abstractmethod
    def poses(self) -> Poses: ...

    @abstractmethod
    def place(self, block: str, pose: Pose) -> None: ...

    @abstractmethod
    def frame(self) -> NDArray[np.uint8]:
        """The overhead camera's picture now, in BGR."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the simulator."""

    def observe(self) -> Observation:
        hand, blocks = self.poses()
        seen: Observation = dict.fromkeys(self.continuous, math.nan)
        seen.update(h_x=hand.x, h_y=hand.y, h_a=True, b_a=False)
        if (block := blocks[BLOCK]) is not None:
            seen.update(b_x=block.x, b_y=block.y, b_a=True, c_x=hand.x - block.x, c_y=hand.y - block.y)
            seen["d"] = gap(hand, LAYOUT.hand_size, block, LAYOUT.block_size)
        return seen

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()


def joint_forces(command: Command) -> list[float]:
    """A command as the force on each joint, within the motors' range. A motor that it leaves out rests."""
    if not command.keys() <= JOINTS.keys() or not all(map(math.isfinite, command.values())):
        raise InputError(f"A command gives finite forces for {' and '.join(JOINTS)}, unlike {dict(command)}")
    return [min(max(command.get(motor, 0.0), -DIMENSIONS.max_force), DIMENSIONS.max_force) for motor in JOINTS]
