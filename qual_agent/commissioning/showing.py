"""What the user shows with the arm itself: where it may go, and how it holds its tip."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from qual_agent.commissioning.picks import CORNERS
from qual_agent.errors import InputError
from qual_agent.motor.guard import Vector
from qual_agent.perception.arrays import Pair
from qual_agent.settings import Area

Show = Callable[[str], Vector]
"""Asks the user to bring the arm somewhere, and gives the joints' positions there."""
Locate = Callable[[Vector], Vector]
"""From the joints' positions to the hand's place."""

# In metres.
MOST_UNEVEN = 0.015  # Between touches of one table: a cheap arm's sag and backlash.
LEAST_CLEARANCE = 0.004  # Of the tip over the table.
NARROWEST_WORKSPACE = 0.03
DECIMALS = 4


@dataclass(frozen=True)
class Shown:
    workspace: Area
    marks: list[Pair] = field(default_factory=list)  # In metres from a jointed arm's base.
    table_height: float | None = None


def show_corners(hand: Locate, show: Show) -> Shown:
    """A workspace, from two opposite corners."""
    first, second = (
        hand(show(f"Move the hand to {which} corner of its workspace")) for which in ("one", "the opposite")
    )
    return Shown(_area(np.minimum(first, second), np.maximum(first, second)))


def show_marks(hand: Locate, show: Show) -> Shown:
    """The marks' places, and the rectangle inside them as the workspace."""
    marks = np.array([hand(show(f"Touch the {corner} mark with the tip")) for corner in CORNERS])
    if (uneven := np.ptp(marks[:, 2])) > MOST_UNEVEN:
        raise InputError(
            f"The four touches differ in height by {1000 * uneven:.0f} mm. Check that `tip` and `tip_offset` are the "
            "point that touched, that z of `base` is up, and that the joints are calibrated"
        )
    (_, low, high, _) = np.sort(marks[:, :2], axis=0)
    return Shown(_area(low, high), marks[:, :2].round(DECIMALS).tolist(), table_height=marks[:, 2].mean())


def show_start(hand: Locate, shown: Shown, block_height: float, show: Show) -> list[float]:
    """The joints' positions in the start pose."""
    start = show("Hold the tip as it is to push: in the middle, pointing down, and at half the block's height")
    x, y, z = hand(start)
    if shown.table_height is not None and not LEAST_CLEARANCE <= z - shown.table_height <= (block_height or np.inf):
        raise InputError(
            f"In the start pose the tip is {1000 * (z - shown.table_height):.0f} mm above the table. "
            f"It must be {1000 * LEAST_CLEARANCE:.0f} mm clear of it, and below the block's top"
        )
    if not shown.workspace.holds(x, y):
        raise InputError("In the start pose the tip must be inside the workspace")
    return [round(position, DECIMALS) for position in start.tolist()]


def _area(low: Vector, high: Vector) -> Area:
    if (high - low)[:2].min() < NARROWEST_WORKSPACE:
        raise InputError(
            f"The workspace is under {100 * NARROWEST_WORKSPACE:.0f} cm across. Show the corners of a rectangle whose "
            "sides run along the arm's x and y"
        )
    x, y = np.transpose([low, high])[:2].round(DECIMALS).tolist()
    return Area(x=x, y=y)
