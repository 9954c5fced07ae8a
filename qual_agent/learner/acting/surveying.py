"""Feeling the way round a place where something was set moving: light taps on each side, in one circuit.

A review takes as long as a tap or two, so the circuit keeps its own outline of the edges that it has met.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from qual_agent.learner.acting.backchain import Aim, Backchainer
from qual_agent.learner.acting.body import Body, Steps, StuckError
from qual_agent.learner.acting.outline import TRIED, Outline, Side
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.acting.startle import until_startled
from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.qualitative.conditions import Change, Effect

PACE, SPARING_PACE = 0.7, 0.45  # of full speed, for a tap, and for one while there is something to keep
MISHAPS = 3  # taps that miss, or touches on the way, after which the place is not as it was thought to be
DOUBT = 0.25  # of its guessed width, by which an edge that has not been met is given a wider berth
IN_LINE = 2.0  # steps of travel beside a tap's line, within which a touch is on the side that was meant


def survey(backchainer: Backchainer, plan: Plan, effect: Effect, outline: Outline, sides: Iterable[Side]) -> Steps:
    """Tap these sides of a place, with a plan's needs met."""
    body, sparing = backchainer.body, bool(backchainer.actor.keep)
    aim = Aim(lambda: False, lambda: SPARING_PACE if sparing else PACE)
    taps, mishaps = dict.fromkeys(sides, TRIED), 0
    while mishaps < MISHAPS and (side := outline.next_side(filter(taps.get, taps), body, sparing)):
        tap, touch, axis = _tap(plan, outline, side, body), None, side[0]
        steps = _within_reach(backchainer.carry_out(tap, effect, aim), outline, side, body)
        speeds = body.known.steering.speeds
        with suppress(StuckError):
            touch = yield from until_startled(body, steps, expected=outline.box(speeds))
        if touch is None:
            if outline.edges:
                return  # By now the rules know more than the outline does.
            taps[side], mishaps = 0, mishaps + 1
        elif (abs(touch - tap.middle(body)) < IN_LINE * speeds)[outline.across(axis)].all():
            taps[side] -= 1
            if all(map(body.sees, body.known.still)):
                outline.edges[side] = touch[axis]
        else:
            outline.middle, outline.width = (outline.middle + touch) / 2, outline.width * (1 + DOUBT)
            mishaps += 1


def _tap(plan: Plan, outline: Outline, side: Side, body: Body) -> Plan:
    """The plan for a narrow lane through the middle of the place."""
    steering, (axis, sign) = body.known.steering, side
    likely, around = outline.box(steering.speeds), outline.box(steering.speeds, DOUBT)
    lane = Box(around.low.copy(), around.high.copy())
    for other in outline.across(axis):
        middle = (likely.low[other] + likely.high[other]) / 2
        lane.low[other], lane.high[other] = middle + np.array([-1, 1]) * steering.speeds[other]
    return replace(plan, box=lane, motors={}, entry=Change(steering.names[axis], sign), cause=None, keep_out=around)


def _within_reach(steps: Steps, outline: Outline, side: Side, body: Body) -> Steps:
    """End a tap if a limit that is found on the way puts its side out of reach."""
    known = body.known
    for command in steps:
        yield command
        if body.known is not known and not outline.next_side([side], body, sparing=False):
            return
        known = body.known
