"""Noticing when a person is needed, and when a person has moved a block or the camera."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from qual_agent.perception.arrays import Picture
from qual_agent.perception.mount import Mount
from qual_agent.perception.outline import Outline, Pose
from qual_agent.perception.pictures import read_picture
from qual_agent.perception.settings import HAND, PerceptionSettings

SETTLE_SECONDS = 2.0  # At rest for this long, a block has been let go of and the person's hand is away.
FLICKER_SECONDS = 1.0  # A block that is all but covered comes and goes. For longer, a person's hand may be over it.
HELD_PATIENCE_SECONDS = 5.0  # A person has put a block down by then.
OUT_OF_REACH_SECONDS = 1.0
STRANDED_CROSSINGS = 10  # Of its whole range by the hand. Practice that can use a block comes back to it far sooner.
LEAST_RANGE_CONTACTS = 6  # A hand that has kept to less has yet to show where it can go.
AFTER_TOUCH_SECONDS = 1.0  # A block may still be seen to move: it slides, and the camera is late.
MOVED_RADII = 0.4  # Well above the tracker's error.
NEAR_RADII = 1.0  # The hand may be touching from this far, for all that its outline and calibration tell.
TRAIL_LENGTH = 1000  # Places of the hand, a few millimetres apart: more than it passes while a block is hidden.
MOUNT_SECONDS = 1.0  # Between looks at whether the camera is where it was.
CAMERA_MOVED = "The camera has been moved since set-up. Move it back, or run `qual-agent setup` again."
PUT_BACK = "Please put it back, clear of the arm."


@dataclass
class _Block:
    seen: float
    within_reach: float
    moved: float
    place: Pose | None = None  # Where it was when it last moved.
    neglected: float = 0.0  # How far the hand has gone since then.


class Attendant:
    """Keeps a request for the person in charge, during which the arm holds still and nothing is learned."""

    def __init__(self, settings: PerceptionSettings, outlines: Mapping[str, Outline]) -> None:
        self.request = ""
        self._settings, self._outlines = settings, outlines
        self._blocks: dict[str, _Block] = {}
        self._trail: deque[tuple[float, Pose]] = deque(maxlen=TRAIL_LENGTH)  # When the hand was last at each place.
        self._low, self._high = np.full(2, np.inf), np.full(2, -np.inf)  # The range that the hand has been seen in.
        self._touched = -math.inf  # When the hand may last have pushed a block, and by that block another.
        self._mount = None if settings.example is None else Mount(read_picture(settings.example))
        self._mount_checked, self._camera_moved = -math.inf, False

    def watch(self, poses: Mapping[str, Pose | None], now: float, frame: Picture | None = None) -> None:
        """Update `request` from one frame and its poses, at a time in seconds."""
        if self._mount and frame is not None and abs(now - self._mount_checked) >= MOUNT_SECONDS:
            self._mount_checked, self._camera_moved = now, self._mount.shift(frame) > 0
        stride = self._follow_hand(poses[HAND], now)
        troubles = [CAMERA_MOVED] if self._camera_moved else []
        for name in self._settings.blocks:
            block = self._blocks.setdefault(name, _Block(now, now, now))
            block.neglected += stride
            troubles.append(self._follow(name, block, poses[name], poses[HAND], now))
        settled = (block.within_reach == now and now - block.moved >= SETTLE_SECONDS for block in self._blocks.values())
        self.request = next(filter(None, troubles), "" if all(settled) else self.request)

    def _follow_hand(self, hand: Pose | None, now: float) -> float:
        """Add to the hand's trail, and give the length that was added."""
        if hand is None:
            return 0.0
        stride = _apart(hand, self._trail[-1][1]) if self._trail else 0.0
        if self._trail and stride < MOVED_RADII * self._outlines[HAND].radius:
            hand, stride = self._trail.pop()[1], 0.0
        self._trail.append((now, hand))
        self._low, self._high = np.minimum(self._low, hand.centre), np.maximum(self._high, hand.centre)
        return stride

    def _follow(self, name: str, block: _Block, pose: Pose | None, hand: Pose | None, now: float) -> str:
        radius = self._outlines[name].radius
        contact = self._outlines[HAND].radius + radius
        near = contact + NEAR_RADII * radius
        if hand is None or any(_apart(hand, place) < near for place in (pose, block.place) if place is not None):
            self._touched = now
        if pose is None:
            if self.request and now - block.seen > FLICKER_SECONDS:
                block.moved = now
            # While the arm holds still, nothing will uncover it.
            lost = now - block.seen > (HELD_PATIENCE_SECONDS if self.request else self._settings.patience)
            return f'The block "{name}" is out of sight. {PUT_BACK}' if lost else ""

        by_itself = False
        if block.place is None or _apart(pose, block.place) > MOVED_RADII * radius:
            since = block.seen - AFTER_TOUCH_SECONDS
            # A push takes the hand along, in sight or not. So a block that turns up far from its trail was carried.
            by_itself = block.place is not None and (
                self._touched < since or (_apart(pose, block.place) > near and not self._came(pose, near, since))
            )
            block.place, block.moved, block.neglected = pose, now, 0.0
        block.seen, reach = now, self._settings.reach
        if reach is None or reach.holds(pose.x, pose.y, MOVED_RADII * radius):
            block.within_reach = now
        if now - block.within_reach > OUT_OF_REACH_SECONDS:
            return f'The block "{name}" is out of reach. {PUT_BACK}'
        if self._is_stranded(pose, block.neglected, contact):
            return f'The block "{name}" is where the hand cannot get behind it. {PUT_BACK}'
        return f'Someone is moving the block "{name}". Waiting until it is at rest.' if by_itself else ""

    def _is_stranded(self, place: Pose, neglected: float, contact: float) -> bool:
        if neglected <= STRANDED_CROSSINGS * max(*self._high - self._low, LEAST_RANGE_CONTACTS * contact):
            return False
        return bool(min(*place.centre - self._low, *self._high - place.centre) < contact)

    def _came(self, place: Pose, near: float, since: float) -> bool:
        return any(when >= since and _apart(hand, place) < near for when, hand in self._trail)


def _apart(first: Pose, second: Pose) -> float:
    return math.hypot(first.x - second.x, first.y - second.y)
