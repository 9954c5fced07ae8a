"""The description in urdf/, as numbers for Python and as files for the simulators."""

from pathlib import Path

import xacro
import yaml
from pydantic import BaseModel

from qual_agent.files import read_bytes, write_atomically
from qual_agent.share import share_path

Point = tuple[float, float]

JOINTS = {"u_x": "slide_x", "u_y": "slide_y"}
"""The joint that each motor drives."""

# What the description calls things in Gazebo. The hand is a link of the arm, and the block is its model's one link.
WORLD_NAME, ARM_MODEL, HAND_LINK, BLOCK_MODEL = "tray", "arm", "hand", "block"
CAMERA_TOPIC = "/camera/image"


class Dimensions(BaseModel, frozen=True):
    """What Python needs of urdf/dimensions.yaml, which explains each value."""

    reach_x: Point
    reach_y: Point
    margin: float
    hand_size: float
    block_size: float
    block_height: float
    hand_height: float
    camera_height: float
    image_size: tuple[int, int]
    pixel_size: float
    hand_start: Point
    block_start: Point
    max_force: float
    surface_friction: float
    physics_step: float
    period: float

    @property
    def substeps(self) -> int:
        """The physics steps in one period."""
        return round(self.period / self.physics_step)

    @property
    def middle(self) -> Point:
        """The middle of the tray, which the camera is above."""
        return sum(self.reach_x) / 2, sum(self.reach_y) / 2

    @property
    def tray_corners(self) -> tuple[Point, Point, Point, Point]:
        """Near left, near right, far right and far left, in metres."""
        left, right = self.reach_x[0] - self.margin, self.reach_x[1] + self.margin
        near, far = self.reach_y[0] - self.margin, self.reach_y[1] + self.margin
        return (left, near), (right, near), (right, far), (left, far)

    def pixel(self, x: float, y: float) -> Point:
        """The column and row at which the camera sees a point of the tray. The first pixel's centre is (0, 0)."""
        (width, height), (middle_x, middle_y) = self.image_size, self.middle
        return (width - 1) / 2 + (x - middle_x) / self.pixel_size, (height - 1) / 2 - (y - middle_y) / self.pixel_size


DIMENSIONS = Dimensions.model_validate(yaml.safe_load(read_bytes(share_path("urdf", "dimensions.yaml"))))


def expand(name: str, **arguments: object) -> str:
    """The XML of a description, such as "arm.urdf"."""
    mappings = {key: str(value) for key, value in arguments.items()}
    return str(xacro.process_file(str(share_path("urdf", f"{name}.xacro")), mappings=mappings).toprettyxml(indent="  "))


def write_gazebo_world(folder: Path, *, real_time: bool = True) -> Path:
    """Write the world and its models into a folder, and return the file to give to `gz sim`."""
    for model in ("arm.urdf", "tray.urdf", "block.urdf"):
        write_atomically(folder / model, expand(model))
    world = folder / "world.sdf"
    write_atomically(world, expand(world.name, models=folder.resolve(), real_time_factor=int(real_time)))
    return world
