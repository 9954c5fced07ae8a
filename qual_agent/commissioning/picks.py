"""What the user points out in the example picture, by clicking or on the command line."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from qual_agent.errors import InputError
from qual_agent.perception.arrays import Pair, Picture
from qual_agent.perception.pictures import as_frame
from qual_agent.perception.settings import BLOCK

CORNERS = ("far left", "far right", "near right", "near left")
WARM_UP_FRAMES = 20  # A webcam's first frames are dark, until its exposure has settled.
NO_WINDOW = "No window can be opened here. Give the pixels with --block, --hand and --corner instead"


@dataclass
class Picks:
    blocks: dict[str, Pair] = field(default_factory=dict)
    hand: Pair | None = None
    corners: list[Pair] = field(default_factory=list)


def numbers(text: str, count: int, option: str) -> list[float]:
    """So many finite numbers, separated by commas."""
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        values = []
    if len(values) != count or not np.isfinite(values).all():
        raise InputError(f'{option} takes {count} numbers separated by commas, not "{text}"')
    return values


def pair(text: str, option: str) -> Pair:
    first, second = numbers(text, 2, option)
    return first, second


def parse_picks(blocks: list[str], hand: str | None, corners: list[str]) -> Picks:
    named = [text.rpartition("=") for text in blocks]
    pixels = {name or BLOCK: pair(pixel, "--block") for name, _, pixel in named}
    if len(pixels) != len(blocks):
        raise InputError("Give each block a name of its own, as in --block red=120,80")
    if len(corners) not in (0, len(CORNERS)):
        raise InputError(f"Give --corner four times ({', '.join(CORNERS)}), not {len(corners)}")
    return Picks(pixels, None if hand is None else pair(hand, "--hand"), [pair(text, "--corner") for text in corners])


def click_picks(example: Picture, *, jointed: bool, moves: bool) -> Picks:
    """Ask in a window. A jointed arm needs the four marks that it touches, or the one on its tip if it moves."""
    picks = Picks({BLOCK: _clicks(example, "Click the middle of the block", 1)[0]})
    if moves:
        picks.hand = _clicks(example, "Click the mark on the tip", 1)[0]
    elif jointed:
        picks.corners = _clicks(example, f"Click the four marks: {', '.join(CORNERS)}", 4)
    else:
        picks.hand = _clicks(example, "Click the middle of the hand", 1)[0]
        picks.corners = _clicks(example, f"Click the tray's corners: {', '.join(CORNERS)}. Or Enter", 4, optional=True)
    return picks


def show(picture: Picture, title: str) -> None:
    _clicks(picture, title, 1, optional=True)


def photograph(device: str) -> Picture:
    """A frame from a camera, given by its number or as /dev/videoN."""
    camera = cv2.VideoCapture(int(device)) if device.isdecimal() else cv2.VideoCapture(device, cv2.CAP_V4L2)
    try:
        for _ in range(WARM_UP_FRAMES):
            taken, frame = camera.read()
            if not taken:
                raise InputError(f"The camera {device} gives no picture. If a ROS driver has it open, give its topic")
    finally:
        camera.release()
    return as_frame(frame)


def _clicks(picture: Picture, title: str, count: int, *, optional: bool = False) -> list[Pair]:
    from matplotlib import pyplot  # Slow to import, and not needed when the pixels are given.

    figure, axes = pyplot.subplots(num="qual-agent setup", layout="tight")
    try:
        if figure.canvas.required_interactive_framework is None:
            raise InputError(NO_WINDOW)
        axes.imshow(picture[..., ::-1])
        axes.set_title(title)
        clicked = [(round(float(x), 1), round(float(y), 1)) for x, y in figure.ginput(count, timeout=0)]
    finally:
        pyplot.close(figure)
    if len(clicked) != count and (clicked or not optional):
        raise InputError(f"Set-up was left unfinished at: {title}")
    return clicked
