"""The seam between an agent and wherever it acts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Protocol

from qual_agent.learner.qualitative.variables import Motor

# A world gives what an agent takes, and takes what it gives, so these are the agent's two types the other way round.
Observation = dict[str, float]
Command = Mapping[str, float]
Motors = Mapping[str, tuple[float, float] | tuple[float, float, float]]


class Robot(Protocol):
    """Something with motors and variables, named as `Agent` takes them."""

    @property
    def motors(self) -> Motors: ...

    @property
    def continuous(self) -> Sequence[str]: ...

    @property
    def nominal(self) -> Sequence[str]: ...


class World(Robot, Protocol):
    """A robot that an agent can drive."""

    def observe(self) -> Observation:
        """What the agent senses now. Call it once a step: a noisy world draws its noise here."""

    def step(self, command: Command) -> None:
        """Hold a command for one period."""


class EpisodicWorld(World, Protocol):
    """A world that comes to an end now and then, and has to be started again."""

    @property
    def ended(self) -> bool: ...

    def reset(self) -> None: ...


def rest_command(motors: Motors) -> dict[str, float]:
    """The command that moves nothing."""
    return {name: Motor(*span).rest for name, span in motors.items()}


class Pose(NamedTuple):
    """Where something's centre truly is, in metres (x right, y forward), and how far it has turned, in radians."""

    x: float
    y: float
    yaw: float = 0.0


class Poses(NamedTuple):
    """The truth, which only an experimenter may see. A block that has left the tray is None."""

    hand: Pose
    blocks: Mapping[str, Pose | None]


class Direction(Enum):
    """A way to hit a block, as a unit vector."""

    LEFT = (-1, 0)
    RIGHT = (1, 0)
    FORWARD = (0, 1)


@dataclass(frozen=True)
class Layout:
    """The sizes that trials depend on, in metres."""

    reach_x: tuple[float, float]
    """The lowest and highest x of the hand's centre."""
    reach_y: tuple[float, float]
    hand_size: float
    """The side of a square, or the diameter of a disc."""
    block_size: float

    @property
    def contact(self) -> float:
        """The distance between the centres of hand and block when they touch face to face."""
        return (self.hand_size + self.block_size) / 2

    def reaches(self, x: float, y: float, beyond: float = 0.0) -> bool:
        """Whether the hand's centre can get to a point, or to within `beyond` of it on each axis."""
        return all(low - beyond <= at <= high + beyond for at, (low, high) in ((x, self.reach_x), (y, self.reach_y)))


class TrayWorld(World, Protocol):
    """A world with a hand and blocks, in which an experimenter can run trials."""

    @property
    def layout(self) -> Layout: ...

    def poses(self) -> Poses:
        """Where the hand and the blocks truly are."""

    def place(self, block: str, pose: Pose) -> None:
        """Stand a block at rest on the tray. It may take until the next step to get there."""

    def goal(self, block: str, direction: Direction) -> str:
        """Hitting a block in a direction, as a goal over this world's variables."""
