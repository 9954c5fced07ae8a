"""Backing off when something is set moving, or it would be swept out of reach."""

from collections.abc import Generator, Iterator

from qual_agent.learner.acting.body import Body, Steps
from qual_agent.learner.qualitative.arrays import Floats

STARTLED = 2  # steps for which something may be seen to move before the agent backs off
RETREAT = 3  # steps, and half of those that a command takes to show; after fewer, the next touch would not count as new


def until_startled(body: Body, steps: Iterator[Floats], most: int = STARTLED) -> Generator[Floats, None, Floats | None]:
    """These steps, until something that is mostly still has moved for a few of them. Returns where, if it has."""
    moving = 0
    for count, command in enumerate(steps):
        yield command
        known = body.known
        startled = count >= known.senses.latency and any(abs(body.change(name)) > 1 for name in known.still)
        moving = moving + 1 if startled else 0
        if moving >= most and known.steering.names:
            place = body.position
            yield from back_off(body, command)
            return place
    return None


def back_off(body: Body, command: Floats) -> Steps:
    back = body.move(-body.known.steering.velocity(command))
    yield from (back.copy() for _ in range(RETREAT + body.known.senses.latency // 2))
