"""Backing off when something is set moving, or it would be swept out of reach."""

from collections.abc import Generator, Iterator

import numpy as np

from qual_agent.learner.acting.body import Body, Steps
from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change

STARTLED = 2  # steps for which something may be seen to move before the agent backs off
RETREAT = 3  # steps, and half of those that a command takes to show; after fewer, the next touch would not count as new


def until_startled(
    body: Body, steps: Iterator[Floats], most: int = STARTLED, expected: Box | None = None
) -> Generator[Floats, None, Floats | None]:
    """These steps, until something that is mostly still has moved for a few of them. Returns where, if it has.

    What cannot be seen is taken to move while the robot heads into the place where it is `expected`, or known, to be.
    """
    moving = 0
    for count, command in enumerate(steps):
        yield command
        known = body.known
        startled = count >= known.senses.latency and any(abs(body.change(name)) > 1 for name in known.still)
        if not all(map(body.sees, known.still)):
            solid = (each.box for each in known.hotspots if any(isinstance(effect, Change) for effect in each.effects))
            startled |= any(_heads_into(box, body, command) for box in ([expected] if expected else solid))
        moving = moving + 1 if startled else 0
        if moving >= most and known.steering.names:
            place = body.position
            yield from back_off(body, command)
            return place
    return None


def back_off(body: Body, command: Floats) -> Steps:
    back = body.move(-body.known.steering.velocity(command))
    yield from (back.copy() for _ in range(RETREAT + body.known.senses.latency // 2))


def _heads_into(box: Box, body: Body, command: Floats) -> bool:
    steering, closed = body.known.steering, np.isfinite(box.high - box.low)
    inward = (box.low[closed] + box.high[closed]) / 2 - body.position[closed]
    return box.contains(body.position) and bool(inward @ (steering.velocity(command) / steering.speeds**2)[closed] > 0)
