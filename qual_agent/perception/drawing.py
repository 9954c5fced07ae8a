"""A picture of what is tracked."""

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats, Picture
from qual_agent.perception.tracker import Tracker

WHITE, BLACK, YELLOW = (255, 255, 255), (0, 0, 0), (0, 220, 255)
LINE_PIXELS = 18


def annotate(frame: Picture, tracker: Tracker, request: str = "") -> Picture:
    """The frame that was last tracked, with each object's outline at its top and foot, and what is not seen."""
    picture = frame.copy()
    if (reach := tracker.settings.reach) is not None:
        corners = np.array([(reach.x[i], reach.y[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))])
        _draw(picture, tracker.table.to_pixels(corners), YELLOW)
    notes = [request] if request else []
    for name, pose in tracker.poses.items():
        if pose is None:
            notes.append(f"{name}: not seen")
            continue
        outline = pose.place(tracker.outlines[name].polygon)
        for height in sorted({0.0, tracker.settings.objects[name].height}):
            pixels = tracker.table.to_pixels(outline, height)
            _draw(picture, pixels, WHITE)
        _write(picture, name, int(pixels[:, 0].max()) + 4, int(pixels[:, 1].min()))
    for line, note in enumerate(notes, start=1):
        _write(picture, note, 4, line * LINE_PIXELS)
    return picture


def _draw(picture: Picture, polygon: Floats, colour: tuple[int, int, int]) -> None:
    corners = [np.round(polygon * 16).astype(np.int32)]
    for ink, thickness in ((BLACK, 2), (colour, 1)):
        cv2.polylines(picture, corners, True, ink, thickness, cv2.LINE_AA, shift=4)


def _write(picture: Picture, text: str, x: int, y: int) -> None:
    for ink, offset in ((BLACK, 1), (WHITE, 0)):
        cv2.putText(picture, text, (x + offset, y + offset), cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, 1, cv2.LINE_AA)
