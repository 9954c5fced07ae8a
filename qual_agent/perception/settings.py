"""What perception is told: the camera, the things to track, and the names of their variables."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from qual_agent.perception.arrays import Pair
from qual_agent.settings import Area, Settings, Topic

HAND, BLOCK = "h", "b"
MOST_BLOCKS = 16
DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)  # OpenCV's lens models.

Level = Annotated[int, Field(ge=0, le=255)]
Name = Annotated[str, Field(min_length=1, max_length=64)]


def variables_of(name: str) -> list[str]:
    """An object's place and whether it is seen; for a block, also where the hand is from it and the gap between."""
    own = [f"{name}_x", f"{name}_y", f"{name}_a"]
    prefix = "" if name == BLOCK else f"{name}_"
    return own if name == HAND else [*own, f"{prefix}c_x", f"{prefix}c_y", f"{prefix}d"]


def tray_points(size: Pair) -> list[Pair]:
    """A tray's far left, far right, near right and near left corners, in metres from its middle."""
    x, y = size[0] / 2, size[1] / 2
    return [(-x, y), (x, y), (x, -y), (-x, -y)]


class CameraSettings(Settings):
    """How pixels become metres."""

    pixels: list[Pair] = Field(default=[], description="Four or more marks on the table, such as the tray's corners.")
    points: list[Pair] = Field(default=[], description="Those marks in metres. With none, the variables are pixels.")
    position: tuple[float, float, PositiveFloat] | None = Field(
        default=None, description="The camera's x, y and height in metres. By default it is worked out from the marks."
    )
    resolution: tuple[PositiveInt, PositiveInt] | None = Field(
        default=None, description="Frames of another width and height are refused. By default it is the example's."
    )
    matrix: Annotated[list[float], Field(min_length=9, max_length=9)] | None = Field(
        default=None,
        description="The camera matrix by rows. By default it is `k` of `camera_info`, if that is published.",
    )
    distortion: list[float] = Field(
        default=[], description="OpenCV's distortion coefficients, as in `d` of `camera_info`."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.pixels) != len(self.points) or 0 < len(self.pixels) < 4:
            raise ValueError(
                f"give four or more pixels and as many points, not {len(self.pixels)} and {len(self.points)}"
            )
        if self.position is not None and not self.points:
            raise ValueError("a position needs pixels and points as well")
        if self.matrix is not None and (min(self.matrix[0], self.matrix[4]) <= 0 or self.matrix[6:] != [0, 0, 1]):
            raise ValueError("the matrix is [fx, 0, cx, 0, fy, cy, 0, 0, 1], with fx and fy above 0")
        if len(self.distortion) not in DISTORTION_LENGTHS:
            raise ValueError(f"distortion has 4, 5, 8, 12 or 14 numbers, not {len(self.distortion)}")
        return self


class ObjectSettings(Settings):
    """One thing to track. A hand with neither pixel nor colour is located by the arm's joints."""

    pixel: Pair | None = Field(
        default=None, description="A pixel on it, or on its ArUco marker, in the example picture."
    )
    colour: tuple[Level, Level, Level] | None = Field(
        default=None, description="Red, green and blue, instead of a pixel."
    )
    size: tuple[PositiveFloat, PositiveFloat] | None = Field(
        default=None,
        description="The sides of a rectangular outline. By default the outline is learned from the example.",
    )
    radius: PositiveFloat | None = Field(default=None, description="The radius of a round outline, instead of a size.")
    height: NonNegativeFloat = Field(
        default=0.0, description="Metres from the table to its top, to correct for parallax."
    )


class PerceptionSettings(Settings):
    """The perception node."""

    topic: Topic = Field(
        default="image", description="The camera's topic. One that ends in `/compressed` is a CompressedImage."
    )
    example: Path | None = Field(
        default=None, description="The picture that the pixels refer to, relative to the config file."
    )
    camera: CameraSettings = Field(default=CameraSettings(), description="How pixels become metres.")
    hand: ObjectSettings = Field(description="The hand.")
    blocks: dict[Name, ObjectSettings] = Field(max_length=MOST_BLOCKS, description="The blocks, by name.")
    table_colour: tuple[Level, Level, Level] = Field(
        default=(200, 200, 200), description="For objects given by colour."
    )
    hand_delay: float = Field(
        default=0.0,
        ge=0,
        le=1,
        description="Seconds by which a hand from the joints is held back, to match the camera's delay.",
    )
    ask: bool = Field(
        default=True, description="Hold the arm and ask for a block that is lost, and notice a person moving one."
    )
    reach: Area | None = Field(default=None, description="A block whose centre is outside this is asked for.")
    patience: PositiveFloat = Field(
        default=20.0, description="Seconds that a block may be out of sight before it is asked for."
    )

    @property
    def objects(self) -> dict[str, ObjectSettings]:
        return {HAND: self.hand, **self.blocks}

    @property
    def hand_from_joints(self) -> bool:
        return self.hand.pixel is None and self.hand.colour is None

    @property
    def nominal(self) -> list[str]:
        return [f"{name}_a" for name in self.objects]

    @property
    def continuous(self) -> list[str]:
        return [variable for name in self.objects for variable in variables_of(name) if variable not in self.nominal]

    @model_validator(mode="after")
    def _check(self) -> Self:
        variables = [variable for name in (HAND, *self.blocks) for variable in variables_of(name)]
        if twice := [variable for variable in variables if variables.count(variable) > 1]:
            raise ValueError(f'rename a block: two things would both give the variable "{twice[0]}"')
        for name, block in self.blocks.items():
            if block.pixel is None and block.colour is None:
                raise ValueError(f'the block "{name}" needs a pixel or a colour')
        if self.hand_from_joints and not self.camera.points:
            raise ValueError("a hand with no pixel comes from the joints, which needs camera.pixels and camera.points")
        return self
