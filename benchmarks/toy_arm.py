"""A stand-in for an arm, its controller and its camera, for the latency benchmark and the tests."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from numpy.typing import NDArray

from qual_agent.perception.pictures import write_png

GANTRY_JOINTS = ["x_axis", "y_axis", "gripper"]
JOINTS = ["pan", "lift", "elbow", "wrist", "gripper"]
START = {"pan": 0.0, "lift": -0.9, "elbow": 1.5, "wrist": 0.9708, "gripper": 0.4}
MIDDLE = np.array([0.26, 0.0])  # Of the picture, the workspace and, nearly, the start pose.
BLOCK = (0.33, 0.06)
WORKSPACE = {"x": [0.18, 0.34], "y": [-0.1, 0.1]}
MARKS = [(0.18, 0.1), (0.34, 0.1), (0.34, -0.1), (0.18, -0.1)]
VIEW_METRES = 0.48


def _link(name: str, parent: str, kind: str, xyz: str, axis: str = "0 1 0", limit: float = 2.0) -> str:
    return f"""<link name="{name}_link"/>
      <joint name="{name}" type="{kind}"><parent link="{parent}_link"/><child link="{name}_link"/>
        <origin xyz="{xyz}"/><axis xyz="{axis}"/><limit lower="{-limit}" upper="{limit}" effort="1" velocity="2"/>
      </joint>"""


URDF = f"""<robot name="toy"><link name="base_link"/>
    {_link("pan", "base", "continuous", "0 0 0.08", "0 0 1")}
    {_link("lift", "pan", "revolute", "0 0 0")}
    {_link("elbow", "lift", "revolute", "0.18 0 0")}
    {_link("wrist", "elbow", "revolute", "0.18 0 0")}
    {_link("gripper", "wrist", "revolute", "0.05 0 0")}
    {_link("tip", "wrist", "fixed", "0.1 0 0")}
</robot>"""


def pose(x: float, y: float, height: float) -> list[float]:
    """The joints that hold the tip at a place, pointing down."""
    radius, drop = np.hypot(x, y), 0.08 - 0.1 - height
    bend = np.arccos(np.hypot(radius, drop) / 0.36)
    lift = np.arctan2(drop, radius) - bend
    return [float(angle) for angle in (np.arctan2(y, x), lift, 2 * bend, np.pi / 2 - lift - 2 * bend, 0.4)]


def pixel(place: Any, width: int = 320) -> list[float]:
    """Where the overhead camera sees a place."""
    return ((np.array(place) - MIDDLE) * (1, -1) * width / VIEW_METRES + (width / 2, width * 3 / 8)).tolist()


def picture(hand: Any, block: Any = BLOCK, width: int = 320, noisy: bool = True) -> NDArray[np.uint8]:
    """A red hand and a blue block, either of which may be None."""
    frame = np.full((width * 3 // 4, width, 3), 190, np.uint8)
    cv2.polylines(frame, [np.array([pixel(mark, width) for mark in MARKS], np.int32)], True, (150, 150, 150))
    for place, half, colour in ((block, 0.02, (200, 60, 30)), (hand, 0.015, (30, 30, 200))):
        if place is not None:
            corners = [
                pixel(np.add(place, corner), width) for corner in half * np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])
            ]
            cv2.fillPoly(frame, [np.round(16 * np.array(corners)).astype(np.int32)], colour, cv2.LINE_AA, 4)
    return frame + cv2.randu(np.empty_like(frame), (0,) * 3, (5,) * 3) if noisy else frame


def write_config(folder: Path, width: int = 320, jointed: bool = False, **motor: Any) -> Path:
    """The config of the toy as a gantry or as a jointed arm. The camera tracks the hand of either."""
    write_png(folder / "example.png", picture(MIDDLE, width=width))
    arm = {"joints": JOINTS, "tip": "tip_link", "start": START} if jointed else {"joints": GANTRY_JOINTS}
    sections = {
        "perception": {
            "example": "example.png",
            "camera": {"pixels": [pixel(mark, width) for mark in MARKS], "points": [list(mark) for mark in MARKS]},
            "hand": {"pixel": pixel(MIDDLE, width)},
            "blocks": {"b": {"pixel": pixel(BLOCK, width)}},
            "reach": WORKSPACE,
        },
        "motor": {**arm, "workspace": WORKSPACE, **motor},
    }
    (path := folder / "my arm é.yaml").write_text(yaml.safe_dump(sections))
    return path
