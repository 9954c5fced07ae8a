"""Taking the tip round its workspace, within the motor node's limits, to see where the camera has it."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from qual_agent.commissioning.diagnosis import MOST_DELAY_SECONDS
from qual_agent.commissioning.touring import Sighting, stops
from qual_agent.errors import InputError
from qual_agent.motor.guard import Vector, shorten
from qual_agent.perception.settings import HAND
from qual_agent.ros.checkup import COMMAND_SECONDS, Checkup, open_checkup

ARRIVED_METRES = 0.01  # Any place nearby will do, since the joints say which it is.
SLOWING_SECONDS = 0.3
STUCK_SECONDS = 5.0  # Without getting nearer by ARRIVED_METRES / 2.
QUESTION = "Move the tip slowly round the whole workspace? Clear the table, and have the emergency stop at hand"


def tour(config: Path, namespace: str, confirm: Callable[[str], bool]) -> list[Sighting]:
    """`config` has the hand tracked in pixels. The arm moves only if all is well at rest, and `confirm` agrees."""
    with open_checkup(config, namespace) as checkup:
        for finding in checkup.at_rest():
            if not finding.good:
                raise InputError(finding.text)
        if (workspace := checkup.motor.settings.workspace) is None or not confirm(QUESTION):
            raise InputError("The arm was not moved, so set-up was left unfinished")
        checkup.enable()
        return [_visit(checkup, stop) for stop in stops(workspace)]


def _visit(checkup: Checkup, stop: Vector) -> Sighting:
    motor, nearest, since = checkup.motor, np.inf, time.monotonic()
    while time.monotonic() - since < STUCK_SECONDS:
        if (hand := motor.drive.hand(motor.now())) is None:
            checkup.bench.wait(seconds=COMMAND_SECONDS)
        elif (left := float(np.linalg.norm(way := stop - hand[:2]))) > ARRIVED_METRES:
            if left < nearest - ARRIVED_METRES / 2:
                nearest, since = left, time.monotonic()
            shares = shorten(way / (SLOWING_SECONDS * motor.settings.max_speed), 1.0)
            checkup.push(dict(zip(motor.settings.motors, shares.tolist(), strict=True)))
        else:
            motor.drive.cancel()
            checkup.bench.wait(seconds=SLOWING_SECONDS + MOST_DELAY_SECONDS)
            seen, hand = checkup.perception.tracker.poses[HAND], motor.drive.hand(motor.now())
            if seen is not None and hand is not None and not motor.obstacle:
                return Sighting((seen.x, seen.y), (hand[0], hand[1]))
    why = motor.describe() if motor.obstacle else "Is it within the arm's reach, and the controller active?"
    raise InputError(f"The tip did not get to x {stop[0]:.2f}, y {stop[1]:.2f}. {why}")
