"""Noticing when a block needs a person, and when a person has moved one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from qual_agent.perception.outline import Outline, Pose
from qual_agent.perception.settings import HAND, PerceptionSettings

SETTLE_SECONDS = 2.0  # At rest for this long, a block has been let go of and the person's hand is away.
OUT_OF_REACH_SECONDS = 1.0
AFTER_TOUCH_SECONDS = 1.0  # A block may still be seen to move: it slides, and the camera is late.
MOVED_RADII = 0.4  # Well above the tracker's error.
NEAR_RADII = 1.0  # The hand may be touching from this far, for all that its outline and calibration tell.


@dataclass
class _Block:
    seen: float
    within_reach: float
    moved: float
    place: Pose | None = None  # Where it was when it last moved.
    touched: bool = False  # Whether the hand has been near since it was last seen.


class Attendant:
    """Keeps a request for the person in charge, during which the arm holds still and nothing is learned."""

    def __init__(self, settings: PerceptionSettings, outlines: Mapping[str, Outline]) -> None:
        self.request = ""
        self._settings, self._outlines = settings, outlines
        self._blocks: dict[str, _Block] = {}
        self._touched = -math.inf

    def watch(self, poses: Mapping[str, Pose | None], now: float) -> None:
        """Update `request` from one frame's poses, at a time in seconds."""
        for name in self._settings.blocks:
            block = self._blocks.setdefault(name, _Block(now, now, now))
            if (trouble := self._follow(name, block, poses[name], poses[HAND], now)) is not None:
                self.request = trouble
        settled = (block.within_reach == now and now - block.moved >= SETTLE_SECONDS for block in self._blocks.values())
        if all(settled):
            self.request = ""

    def _follow(self, name: str, block: _Block, pose: Pose | None, hand: Pose | None, now: float) -> str | None:
        radius = self._outlines[name].radius
        near = self._outlines[HAND].radius + (1 + NEAR_RADII) * radius
        if hand is None or any(_apart(hand, place) < near for place in (pose, block.place) if place is not None):
            self._touched, block.touched = now, True
        if pose is None:
            if self.request:
                block.moved = now
            lost = now - block.seen > self._settings.patience
            return f'The block "{name}" is out of sight. Please put it back, clear of the arm.' if lost else None

        by_itself = False
        if block.place is None or _apart(pose, block.place) > MOVED_RADII * radius:
            by_itself = block.place is not None and not block.touched and now - self._touched > AFTER_TOUCH_SECONDS
            block.place, block.moved = pose, now
        block.seen, block.touched = now, False
        if self._settings.reach is None or self._settings.reach.holds(pose.x, pose.y):
            block.within_reach = now
        if now - block.within_reach > OUT_OF_REACH_SECONDS:
            return f'The block "{name}" is out of reach. Please put it back, clear of the arm.'
        return f'Someone is moving the block "{name}". Waiting until it is at rest.' if by_itself else None


def _apart(first: Pose, second: Pose) -> float:
    return math.hypot(first.x - second.x, first.y - second.y)
