"""A config file in the making."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from qual_agent.commissioning.picks import Picks
from qual_agent.commissioning.showing import DECIMALS, Shown
from qual_agent.commissioning.touring import Sighting, fit_camera
from qual_agent.config import Config, read_config_file, validated
from qual_agent.errors import FileError, InputError, suggestion
from qual_agent.files import write_atomically
from qual_agent.learner.qualitative.conditions import quoted
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception import Tracker
from qual_agent.perception.arrays import Pair, Picture
from qual_agent.perception.drawing import annotate
from qual_agent.perception.pictures import write_png
from qual_agent.perception.settings import HAND, CameraSettings, tray_points
from qual_agent.settings import Area
from qual_agent.share import share_path

EXAMPLE_ARMS = ("gantry", "so101", "servo")
HEADING = "# Written by `qual-agent setup`. docs/settings.md lists every setting.\n"
LARGEST_TRAY = 5.0  # Metres. More than that was meant as centimetres.
KEPT_SHARE = 0.5  # The middle part of the block's area, on each axis, in which practice tries to keep it.


class Draft:
    """Starts from an arm's settings, and takes in what the user points out and shows."""

    def __init__(self, arm: str | None, out: Path, *, overwrite: bool) -> None:
        """`arm` is a config file, or the name of an example."""
        self.out = out.absolute()
        self.example, self.tracked = (self.out.with_name(f"{out.stem}.{part}.png") for part in ("example", "tracked"))
        for path in (self.out, self.example, self.tracked):
            if path.exists() and not overwrite:
                raise FileError(f"{path} exists. Choose another --out, or give --overwrite")
        self._sections: dict[str, Any] = {}
        self.motor: MotorSettings | None = None
        if arm is not None:
            if arm not in EXAMPLE_ARMS and not Path(arm).exists():
                raise FileError(f'--arm "{arm}" is neither a file nor an example. {suggestion(arm, EXAMPLE_ARMS)}')
            self._sections = read_config_file(share_path("config", f"{arm}.yaml") if arm in EXAMPLE_ARMS else arm)
            self.motor = validated(MotorSettings, self._sections.get("motor"), f"{arm}: motor")
        self.jointed = self.motor is not None and self.motor.tip is not None
        self._perception = self._sections["perception"] = self._section(self._sections, "perception")
        self._camera = self._perception["camera"] = {}

    def use_camera(self, topic: str, lens: dict[str, list[float]]) -> None:
        self._perception["topic"] = topic
        self._camera |= lens

    def pick(self, picks: Picks, block_height: float, hand_height: float) -> None:
        if picks.hand is None and not self.jointed:
            raise InputError("Give --hand too. Only on an arm with a `tip` does the hand come from the joints")
        self._perception["blocks"] = {
            name: {"pixel": list(pixel), "height": block_height} for name, pixel in picks.blocks.items()
        }
        if picks.hand is not None:
            self._perception["hand"] = {"pixel": list(picks.hand), "height": hand_height}
        self._camera["pixels"] = [list(corner) for corner in picks.corners]

    def measure_tray(self, size: Pair) -> None:
        if not 0 < min(size) <= max(size) <= LARGEST_TRAY:
            raise InputError(f"The tray's width and depth are metres, above 0 and at most {LARGEST_TRAY:g}")
        self._camera["points"] = [list(point) for point in tray_points(size)]
        self._perception["reach"] = Area(x=(-size[0] / 2, size[0] / 2), y=(-size[1] / 2, size[1] / 2)).model_dump(
            mode="json"
        )

    def show(self, shown: Shown) -> None:
        self._sections["motor"]["workspace"] = shown.workspace.model_dump(mode="json")
        if shown.marks:
            self._camera["points"] = shown.marks
        if self.jointed:
            # From beyond the workspace, no push can bring a block back.
            self._perception["reach"] = shown.workspace.model_dump(mode="json")

    def start_at(self, pose: dict[str, float]) -> None:
        self._sections["motor"]["start"] = pose

    def write_for_tour(self, folder: Path, example: Picture, mark: Pair) -> Path:
        """A passing config, in which the camera follows only the mark on the tip, in pixels."""
        write_png(folder / "example.png", example)
        kept = {key: value for key, value in self._perception.items() if key == "topic"}
        perception = {**kept, "example": "example.png", "hand": {"pixel": mark}, "blocks": {}, "ask": False}
        config = validated(Config, {"perception": perception, "motor": self._sections["motor"]}, "The set-up")
        write_atomically(folder / "tour.yaml", yaml.safe_dump(config.model_dump(mode="json")))
        return folder / "tour.yaml"

    def fit(self, example: Picture, sightings: list[Sighting], mark_height: float, camera_height: float | None) -> None:
        camera = validated(CameraSettings, self._camera | {"resolution": example.shape[1::-1]}, "The camera")
        self._camera |= fit_camera(camera, sightings, mark_height, camera_height)

    def finish(self, example: Picture, camera_height: float | None) -> tuple[Tracker, Picture]:
        """Write the config, once it is known to work on the example. Gives its tracker, and what that sees."""
        self._perception["example"] = self.example.name
        tracker = self._tracker(example)
        if camera_height is not None:
            below = tracker.table.to_table((np.array(example.shape[1::-1]) - 1) / 2)[0]
            self._camera["position"] = [*below.round(DECIMALS).tolist(), camera_height]
            tracker = self._tracker(example)
        tracker.track(example)
        if tracker.settings.hand_from_joints:
            del tracker.poses[HAND]
        for name, pose in tracker.poses.items():
            if pose is None:
                raise InputError(
                    f'"{name}" cannot be followed in this picture. Is all of it in view, and of one colour?'
                )
        if tracker.settings.reach is not None:
            self._sections.setdefault("keep", _keep(tracker.settings.reach, list(tracker.settings.blocks)))
        if self.motor is not None and self.motor.urdf is not None:
            self._sections["motor"]["urdf"] = os.path.relpath(self.motor.urdf, self.out.parent)

        tracked = annotate(example, tracker)
        write_png(self.example, example)
        write_png(self.tracked, tracked)
        text = yaml.safe_dump(self._sections, default_flow_style=None, sort_keys=False, allow_unicode=True, width=120)
        write_atomically(self.out, HEADING + text)
        return tracker, tracked

    def _tracker(self, example: Picture) -> Tracker:
        return Tracker(validated(Config, self._sections, "The set-up").perception, example)

    @staticmethod
    def _section(sections: dict[str, Any], name: str) -> dict[str, Any]:
        if not isinstance(section := sections.get(name) or {}, dict):
            raise FileError(f"`{name}:` is followed by indented settings, not by {section!r}")
        return section


def _keep(area: Area, blocks: list[str]) -> str:
    conditions = []
    for block in blocks:
        for axis, (low, high) in area:
            margin = (high - low) * (1 - KEPT_SHARE) / 2
            name = quoted(f"{block}_{axis}")
            conditions.append(f"{low + margin:.3f} < {name} < {high - margin:.3f}")
    return " and ".join(conditions)
