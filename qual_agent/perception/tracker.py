"""The tracker: a frame in, the paper's variables out."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import ValidationError

from qual_agent.errors import InputError
from qual_agent.files import first_problem
from qual_agent.perception.arrays import Pair, Picture
from qual_agent.perception.colour import Light, Palette
from qual_agent.perception.coloured import ColouredObject
from qual_agent.perception.example import study
from qual_agent.perception.marked import MarkedObject, Marker
from qual_agent.perception.outline import Outline, Pose, gap
from qual_agent.perception.pictures import as_frame, read_picture
from qual_agent.perception.settings import HAND, ObjectSettings, PerceptionSettings, tray_points, variables_of
from qual_agent.perception.table import Table


class Tracker:
    """Follows the hand and the blocks through the frames of one fixed camera."""

    def __init__(self, settings: PerceptionSettings, example: Picture | None = None) -> None:
        """`example` is the picture that the settings' pixels refer to, if it is not to be read from their file."""
        if example is None and settings.example is not None:
            example = read_picture(settings.example)
        camera = settings.camera
        if example is not None:
            camera = camera.model_copy(update={"resolution": example.shape[1::-1]})
        self.settings = settings
        self.table = Table(camera)
        self.poses: dict[str, Pose | None] = {}  # In the last frame, by name.
        self.outlines: dict[str, Outline] = {}
        self._resolution = camera.resolution
        self._light = None if example is None else Light(example)
        self._objects: dict[str, ColouredObject | MarkedObject] = {}
        for name, described in settings.objects.items():
            try:
                self._add(name, described, example)
            except InputError as error:
                what = "the hand" if name == HAND else f'the block "{name}"'
                raise InputError(f"Cannot track {what}: {error}") from error

    @classmethod
    def from_example(
        cls,
        frame: Picture,
        hand: Pair,
        blocks: Mapping[str, Pair],
        corners: Sequence[Pair] | None = None,
        size: Pair | None = None,
    ) -> "Tracker":
        """A tracker for the things at these pixels of a BGR frame, in which each must be in full view.

        With the tray's `corners` (pixels: far left, far right, near right, near left) and its `size` (width and
        depth), the variables are metres from the tray's middle. Without, they are pixels.
        """
        if (corners is None) != (size is None):
            raise InputError("Give both the tray's corners and its size, or neither")
        try:
            settings = PerceptionSettings.model_validate(
                {
                    "camera": {} if size is None else {"pixels": corners, "points": tray_points(size)},
                    "hand": {"pixel": hand},
                    "blocks": {name: {"pixel": pixel} for name, pixel in blocks.items()},
                }
            )
        except ValidationError as error:
            raise InputError(first_problem(error)) from error
        return cls(settings, as_frame(frame))

    def track(self, frame: Picture, hand: Pair | None = None) -> dict[str, float]:
        """The variables in a BGR frame, NaN for what is not seen. `hand` is for a hand that the joints locate."""
        frame = as_frame(frame)
        if self._resolution not in (None, frame.shape[1::-1]):
            sizes = (*frame.shape[1::-1], *(self._resolution or ()))
            raise InputError("The frame is {}×{}, but the camera was set up at {}×{}".format(*sizes))
        gains = np.ones(3) if self._light is None else self._light.gains(frame)
        self.poses = {HAND: None if hand is None else Pose(*hand)}
        self.poses |= {name: thing.locate(frame, gains) for name, thing in self._objects.items()}

        observation: dict[str, float] = {}
        for name, pose in self.poses.items():
            values = [math.nan, math.nan, False] if pose is None else [float(pose.x), float(pose.y), True]
            if name != HAND:
                values += self._relation(name)
            observation |= zip(variables_of(name), values, strict=True)
        return observation

    def _relation(self, name: str) -> list[float]:
        """Where the hand is from a block, and the gap between them."""
        hand, block = self.poses[HAND], self.poses[name]
        if hand is None or block is None:
            return [math.nan] * 3
        between = gap(hand.place(self.outlines[HAND].polygon), block.place(self.outlines[name].polygon))
        return [float(hand.x - block.x), float(hand.y - block.y), between]

    def _add(self, name: str, described: ObjectSettings, example: Picture | None) -> None:
        outline = None
        if described.size is not None:
            outline = Outline.rectangle(*described.size)
        elif described.radius is not None:
            outline = Outline.disc(described.radius)
        if self.table.viewpoint is not None and described.height >= self.table.viewpoint[2]:
            raise InputError(f"its height, {described.height:g} m, reaches the camera")

        if described.pixel is not None:
            self._objects[name] = self._picked(name, described.pixel, example, outline, described.height)
            outline = self._objects[name].outline
        elif outline is None:
            raise InputError("give it a pixel, or else a size or a radius")
        elif described.colour is not None:
            colour, table = np.array([described.colour, self.settings.table_colour], float)[:, ::-1]
            palette = Palette.among(colour, table[None], table[None])
            self._objects[name] = ColouredObject(palette, outline, described.height, self.table, rests=name != HAND)
        self.outlines[name] = outline

    def _picked(
        self, name: str, pixel: Pair, example: Picture | None, outline: Outline | None, height: float
    ) -> ColouredObject | MarkedObject:
        if example is None:
            raise InputError("it is given by a pixel, but there is no example picture")
        rows, columns = example.shape[:2]
        if not (0 <= pixel[0] <= columns - 1 and 0 <= pixel[1] <= rows - 1):
            raise InputError(f"({pixel[0]:g}, {pixel[1]:g}) is outside the picture, which is {columns}×{rows}")
        if marker := Marker.at(example, pixel):
            return MarkedObject(marker, outline, height, self.table, rests=name != HAND)
        picked = [each.pixel for each in self.settings.objects.values() if each.pixel is not None]
        palette, silhouette = study(example, pixel, picked)
        seen, pose = Outline.within(self.table.lift(self.table.to_table(silhouette), np.array([0, height])))
        for other, place in self.poses.items():
            if place is not None and math.dist(place.centre, pose.centre) < seen.radius / 4:
                raise InputError(f'its pixel is on the same thing as that of "{other}"')
        self.poses[name] = pose
        coloured = ColouredObject(palette, outline or seen, height, self.table, rests=name != HAND)
        coloured.start(example, pose)
        return coloured
