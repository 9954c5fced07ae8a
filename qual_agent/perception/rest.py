"""Keeping a block exactly in its place until it is seen to have moved, so that a cover does not pass for a push."""

import math
from dataclasses import replace

from qual_agent.perception.outline import Pose

# A shift below this is noise. Losing sight of some edges changes which of the pixels' errors are averaged.
STILL_PIXELS, STILL_PIXELS_IF_COVERED = 0.25, 0.55
COVERED = 0.85  # A coverage below this.
# The fewer edges pin an outline, the further it can be off: by this over its grip, up to the second.
SLIP_PIXELS, MOST_SLIP_PIXELS = 0.14, 2.0
MOVING_FRAMES = 2  # In a row. One shift alone may be a slip.


class Rest:
    """Where one block lies."""

    def __init__(self) -> None:
        self._place: Pose | None = None
        self._doubt = STILL_PIXELS  # How far that place, or what it will be compared with, may be off.
        self._shifts = 0

    def settle(self, pose: Pose, pixel_size: float, coverage: float = 1.0, grip: float = 1.0) -> Pose:
        """A pose, at the place where the block rests if it is within its error of that."""
        noise = slip = STILL_PIXELS
        if coverage < COVERED:
            noise = STILL_PIXELS_IF_COVERED
            slip = min(max(SLIP_PIXELS / grip, noise), MOST_SLIP_PIXELS)
        self._doubt = max(self._doubt, noise)
        # A block that is on the move is given no benefit of the doubt, or it would be seen to lag.
        still = max(self._doubt, slip) if self._shifts < MOVING_FRAMES else noise
        if self._place is not None and math.dist(pose.centre, self._place.centre) < still * pixel_size:
            self._shifts = 0
            return replace(pose, x=self._place.x, y=self._place.y)
        self._place, self._doubt, self._shifts = pose, slip, self._shifts + 1
        return pose
