"""The steps of `qual-agent setup`, which ask for whatever the command line left out."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import typer

from qual_agent.commissioning.draft import Draft
from qual_agent.commissioning.picks import Picks, click_picks, numbers, pair, photograph, show
from qual_agent.commissioning.showing import show_gantry, show_jointed
from qual_agent.errors import InputError
from qual_agent.motor.guard import Vector
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception.pictures import read_picture
from qual_agent.ros.presence import needs_ros

if TYPE_CHECKING:
    from qual_agent.ros.bench import Bench


class Interview(ExitStack):
    """ROS is started only once a step needs it, so that a picture and flags work without."""

    def __init__(self, draft: Draft, namespace: str, poses: list[str]) -> None:
        super().__init__()
        self._draft, self._namespace, self._poses = draft, namespace, poses
        self._unused_poses = list(poses)
        self._has_window = False

    @cached_property
    def _bench(self) -> "Bench":
        with needs_ros():
            from qual_agent.ros.bench import open_bench
        return self.enter_context(open_bench(self._namespace))

    def look(self, source: str) -> None:
        if source.isdecimal() or source.startswith("/dev/"):
            self._example = photograph(source)
        elif Path(source).suffix or Path(source).is_file():  # No topic has a dot in its name.
            self._example = read_picture(source)
        else:
            self._example, lens = self._bench.photograph(source)
            self._draft.use_camera(source, lens)

    def point_out(self, picks: Picks, tray: str | None, block_height: float | None, hand_height: float) -> None:
        if not picks.blocks:
            clicked, self._has_window = click_picks(self._example, jointed=self._draft.jointed), True
            picks = Picks(clicked.blocks, picks.hand or clicked.hand, picks.corners or clicked.corners)
        if tray is not None and (self._draft.jointed or not picks.corners):
            raise InputError("--tray goes with the tray's four corners. A jointed arm measures its marks by touch")
        if picks.corners and not self._draft.jointed:
            size = tray or typer.prompt("The tray's width and depth in metres, such as 0.4,0.3")
            self._draft.measure_tray(pair(size, "--tray"))
        if picks.corners and block_height is None and (self._has_window or self._draft.jointed):
            block_height = typer.prompt("The block's height in metres, such as 0.03", type=float)
        self._block_height = block_height or 0.0
        self._draft.pick(picks, self._block_height, hand_height)

    def show_arm(self) -> None:
        if (motor := self._draft.motor) is None:
            return
        if motor.tip is not None:
            urdf = motor.read_urdf() or self._bench.description(motor.robot_description)
            self._draft.show(show_jointed(motor, urdf, self._block_height, lambda where: self._pose(motor, where)))
        elif motor.workspace is None or self._poses:
            self._draft.show(show_gantry(motor, lambda where: self._pose(motor, where)))

    def conclude(self, camera_height: float | None) -> None:
        if self._unused_poses:
            raise InputError(f"--pose was given {len(self._unused_poses)} more times than there are poses to show")
        tracker, tracked = self._draft.finish(self._example, camera_height)
        typer.echo(f"Wrote {self._draft.out}. {self._draft.tracked.name} shows what is tracked.")
        if self._block_height and tracker.table.viewpoint is None:
            typer.echo("The camera's height is not known, so parallax is not corrected. --camera-height gives it.")
        if self._draft.motor is None:
            typer.echo("It describes no arm yet: run this again with --arm, or add a `motor:` section.")
        else:
            typer.echo(f"Next: qual-agent check {self._draft.out}")
        if self._has_window:
            show(tracked, "This is what is tracked. Press Enter to close")

    def _pose(self, motor: MotorSettings, where: str) -> Vector:
        if not motor.joints:
            raise InputError("List the arm's joints in motor.joints. Its workspace is held by their positions")
        if self._unused_poses:
            return np.array(numbers(self._unused_poses.pop(0), len(motor.joints), "--pose"))
        if self._poses:
            raise InputError(f"One more --pose is needed, for: {where}")
        typer.prompt(f"{where}, then press Enter", default="", show_default=False)
        return self._bench.joints(motor)
