"""The steps of `qual-agent setup`, which ask for whatever the command line left out."""

from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
import typer

from qual_agent.commissioning.draft import Draft
from qual_agent.commissioning.picks import Picks, click_picks, numbers, pair, photograph, show
from qual_agent.commissioning.showing import show_corners, show_marks, show_start
from qual_agent.errors import InputError
from qual_agent.motor.arms import Gantry
from qual_agent.motor.guard import Vector
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception.pictures import read_picture
from qual_agent.ros.presence import needs_ros
from qual_agent.settings import is_topic

if TYPE_CHECKING:
    from qual_agent.ros.bench import Bench


class Interview(ExitStack):
    """ROS is started only once a step needs it, so that a picture and flags work without."""

    def __init__(self, draft: Draft, namespace: str, poses: list[str], *, moves: bool) -> None:
        super().__init__()
        if poses and draft.motor is None:
            raise InputError("--pose goes with --arm")
        if moves and not draft.jointed:
            raise InputError("--moves is for an --arm with a `tip`")
        self._moves = moves
        self._draft, self._namespace, self._poses = draft, namespace, poses
        self._unused_poses = list(poses)
        self._has_window = False

    @cached_property
    def _bench(self) -> "Bench":
        with needs_ros():
            from qual_agent.ros.bench import open_bench
        return self.enter_context(open_bench(self._namespace))

    def look(self, source: str) -> None:
        is_device = source.isdecimal() or source.startswith("/dev/")
        if is_device or not is_topic(source) or Path(source).is_file():
            if self._moves:
                raise InputError("--moves needs the camera's topic, not a picture or a device")
            self._example = photograph(source) if is_device else read_picture(source)
        else:
            self._example, lens = self._bench.photograph(source)
            self._draft.use_camera(source, lens)

    def point_out(self, picks: Picks, tray: str | None, block_height: float | None, hand_height: float) -> None:
        if not picks.blocks:
            clicked = click_picks(self._example, jointed=self._draft.jointed, moves=self._moves)
            self._has_window = True
            picks = Picks(clicked.blocks, picks.hand or clicked.hand, picks.corners or clicked.corners)
        if self._moves:
            if picks.hand is None or picks.corners:
                raise InputError("With --moves, give --hand for the mark on the tip, and no --corner")
            self._mark, picks = picks.hand, Picks(picks.blocks)
        elif self._draft.jointed and not picks.corners:
            raise InputError(
                "A jointed arm needs four marks that its tip can touch: --corner for each. Or give --moves"
            )
        if tray is not None and (self._draft.jointed or not picks.corners):
            raise InputError("--tray goes with the tray's four corners. A jointed arm measures its marks by touch")
        if picks.corners and not self._draft.jointed:
            size = tray or typer.prompt("The tray's width and depth in metres, such as 0.4,0.3")
            self._draft.measure_tray(pair(size, "--tray"))
        if block_height is None and (self._draft.jointed or (picks.corners and self._has_window)):
            block_height = typer.prompt("The block's height in metres, such as 0.03", type=float)
        self._block_height = block_height or 0.0
        self._draft.pick(picks, self._block_height, hand_height)

    def show_arm(self) -> None:
        if (motor := self._draft.motor) is None:
            return
        pose = partial(self._pose, motor)
        if motor.tip is not None:
            from qual_agent.motor.jointed import Kinematics  # Only a jointed arm needs Pinocchio.

            hand = Kinematics(motor, motor.read_urdf() or self._bench.description(motor.robot_description)).hand
            self._draft.show(shown := (show_corners if self._moves else show_marks)(hand, pose))
            self._draft.start_at(
                dict(zip(motor.joints, show_start(hand, shown, self._block_height, pose), strict=True))
            )
        elif motor.workspace is None or self._poses:
            self._draft.show(show_corners(Gantry(motor).hand, pose))
        if self._unused_poses:
            raise InputError(f"--pose was given {len(self._unused_poses)} more times than there are poses to show")

    def move_arm(self, mark_height: float, camera_height: float | None) -> None:
        from qual_agent.ros.tour import tour

        self.close()  # The tour starts ROS afresh, with its own config.
        with TemporaryDirectory() as folder:
            config = self._draft.write_for_tour(Path(folder), self._example, self._mark)
            sightings = tour(config, self._namespace, typer.confirm)
        self._draft.fit(self._example, sightings, mark_height or self._block_height / 2, camera_height)

    def conclude(self, camera_height: float | None) -> None:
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
