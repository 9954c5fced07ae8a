"""What the motor node is told: the arm, its controller and its limits."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from qual_agent.errors import suggestion
from qual_agent.files import read_bytes
from qual_agent.learner.qualitative.variables import Motor
from qual_agent.settings import Area, Settings, Span, Topic

# In the paper's world a command is newtons. On other arms its ends stand for the top speed.
PAPER_MOTORS: dict[str, tuple[float, ...]] = {"u_x": (-500.0, 500.0), "u_y": (-500.0, 500.0)}
TWIST_AXES = 6
DEFAULT_TOPICS = {
    "forward": "arm/commands",
    "joints": "arm",
    "trajectory": "arm/joint_trajectory",
    "twist": "arm/twist",
}

Interface = Literal["effort", "velocity", "position"]


class MotorSettings(Settings):
    """The motor node."""

    output: Literal["forward", "joints", "trajectory", "twist"] = Field(
        default="forward",
        description="`forward`, `joints`, `trajectory` or `twist`: see [arm.md](arm.md#outputs).",
    )
    interface: Interface | None = Field(
        default=None,
        description="What the controller takes: `effort`, `velocity` or `position`. For `forward` and `joints`.",
    )
    topic: Topic | None = Field(
        default=None,
        description="The controller's topic. By default `arm/commands`, `arm/joint_trajectory` or `arm/twist`.",
    )
    motors: dict[str, tuple[float, ...]] = Field(
        default=PAPER_MOTORS,
        min_length=1,
        description="Each motor's `[low, high]` or `[low, high, rest]`. A motor drives an axis.",
    )
    joints: list[str] = Field(
        default=[], description="All of the controller's joints, in its order. On a gantry the first ones are the axes."
    )
    axes: list[str] = Field(
        default=[], description="The joint of each motor on a gantry, if they are not the first joints."
    )
    joint_states: Topic = Field(
        default="/joint_states", description="The topic of the joints' positions. It is only read."
    )

    tip: str | None = Field(default=None, description="The link that pushes, on an arm with revolute joints.")
    tip_offset: tuple[float, float, float] = Field(
        default=(0, 0, 0), description="The point that pushes, in the tip's frame."
    )
    base: str | None = Field(
        default=None,
        description="The link that places and twists refer to, with z up. By default the description's root.",
    )
    robot_description: Topic = Field(default="/robot_description", description="The topic of the arm's URDF.")
    urdf: Path | None = Field(default=None, description="A URDF file to use instead, relative to the config file.")
    start: dict[str, float] = Field(
        default={}, description="Joint positions at which the tip has the height and the tilt that it is to keep."
    )

    workspace: Area | None = Field(
        default=None, description="Where the hand may go, in metres from the base or in a gantry's joint positions."
    )
    joint_limits: dict[str, Span] = Field(
        default={}, description="Lowest and highest positions, besides those in the URDF."
    )
    max_speed: float = Field(default=0.05, gt=0, le=1, description="Of the hand, in m/s.")
    max_acceleration: float = Field(default=0.5, gt=0, le=20, description="Of the hand, in m/s². A stop is immediate.")
    max_joint_speed: PositiveFloat = Field(
        default=0.8, description="In rad/s, or the URDF's limit where that is lower."
    )
    max_effort: PositiveFloat = Field(default=5.0, description="In newtons, for the `effort` interface.")
    needs_camera: bool = Field(
        default=True, description="Move only while `observation` arrives and has the hand in it."
    )

    @property
    def quantity(self) -> Interface:
        """What a set-point is."""
        implied: dict[str, Interface] = {"trajectory": "position", "twist": "velocity"}
        return implied.get(self.output) or self.interface or "effort"

    @property
    def ranges(self) -> dict[str, Motor]:
        return {name: Motor(*ends) for name, ends in self.motors.items()}

    @property
    def axis_joints(self) -> list[str]:
        """The joint that each motor drives, where there is no tip."""
        return [] if self.tip else self.axes or self.joints[: len(self.motors)]

    @property
    def bounded(self) -> bool:
        """Whether there is an end to how far each motor can take the arm."""
        return self.workspace is not None or (
            bool(self.axis_joints) and set(self.axis_joints) <= self.joint_limits.keys()
        )

    def read_urdf(self) -> str | None:
        return None if self.urdf is None else read_bytes(self.urdf).decode("utf-8-sig", "replace")

    @property
    def output_topic(self) -> str:
        return self.topic or DEFAULT_TOPICS[self.output]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.output in ("forward", "joints") and self.interface is None:
            raise ValueError("say whether the controller's interface is effort, velocity or position")
        if self.output_topic.rpartition("/")[2] in ("joint_states", self.joint_states.rpartition("/")[2]):
            raise ValueError(f"the topic {self.output_topic} is for the joints' states, and must not be published on")
        if self.tip is not None and self.quantity == "effort":
            raise ValueError("an arm with a tip takes positions or velocities, not efforts")
        return self

    @model_validator(mode="after")
    def _check_motors(self) -> Self:
        for name, ends in self.motors.items():
            if len(ends) not in (2, 3) or not (ends[0] < ends[1] and ends[0] <= Motor(*ends).rest <= ends[1]):
                raise ValueError(f'the motor "{name}" is [low, high] around 0, or [low, high, rest]')
        if (self.workspace or self.tip) and len(self.motors) != 2:
            raise ValueError("a workspace and a tip are for two motors, x and y")
        if self.output == "twist" and len(self.motors) > TWIST_AXES:
            raise ValueError(f"a twist carries at most {TWIST_AXES} motors")
        return self

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        if not self.joints and (self.quantity == "position" or self.workspace or self.tip):
            raise ValueError("list the joints: positions, a workspace and a tip all need them")
        if self.joints and not len(self.motors) <= len(set(self.joints)) == len(self.joints):
            raise ValueError("the joints are different names, at least one for each motor")
        if unknown := [name for name in (*self.axes, *self.joint_limits) if name not in self.joints]:
            raise ValueError(f'"{unknown[0]}" is not among the joints. {suggestion(unknown[0], self.joints)}')
        if self.axes and not len(set(self.axes)) == len(self.axes) == len(self.motors):
            raise ValueError("the axes are one joint for each motor")
        return self
