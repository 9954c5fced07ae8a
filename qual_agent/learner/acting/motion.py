"""Moving the steerable variables: to a place, around what would have side effects, or on through a region."""

from collections.abc import Callable, Mapping

import numpy as np

from qual_agent.learner.acting.body import Body, Steps, StuckError, until
from qual_agent.learner.acting.plans import Plan, margins
from qual_agent.learner.acting.routes import Hazard, Router
from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Value

GAIN = 0.7  # of the remaining distance that one step tries to cover; below 1, so that a misjudged speed still settles
PROGRESS = 0.2  # steps of travel that count as getting nearer
MOST_DETOURS = 2
HARMS = {Change: 1.0, Value: 0.03}  # where one or the other cannot be avoided, a value is the easier to put back
MOST_SIDEWAYS = 0.4  # of full speed, spent on staying centred while entering a region


def hazards(body: Body, except_at: Floats | None = None) -> list[Hazard]:
    """The places where passing through would now have a side effect."""
    return [
        Hazard(hotspot.box, margins(hotspot.box, body), max(HARMS[type(effect)] for effect in hotspot.effects))
        for hotspot in body.known.hotspots
        if all(map(body.holds, hotspot.given))
        and not all(isinstance(effect, Value) and body.holds(effect) for effect in hotspot.effects)
        and not np.isnan(body.position[list(hotspot.box.axes)]).any()
        and (except_at is None or not hotspot.box.contains(except_at))
    ]


def travel(body: Body, goal: Callable[[], Floats], avoiding: list[Hazard], pace: float = 1.0) -> Steps:
    """Head for a goal, which may move, until no way gets any nearer. A waypoint that proves blocked is given up."""
    steering = body.known.steering
    router = Router(steering, avoiding)
    blocked: set[object] = set()
    nearest, waited = np.inf, 0
    while True:
        here = body.here
        label, waypoint, remaining = router.waypoint(here, body.known.steering.within_limits(goal()), blocked)
        nearest, waited = (remaining, 0) if remaining < nearest - PROGRESS else (nearest, waited + 1)
        if waited > body.patience:
            if label is None or len(blocked) >= MOST_DETOURS:
                return
            blocked.add(label)
            nearest = np.inf
        yield body.move(GAIN * (waypoint - here), pace)


def leave(body: Body, box: Box, clearance: float) -> Steps:
    """Get out of a box, by so many margins and on the nearest side that has the room."""
    steering, here = body.known.steering, body.here
    near, far = (box.widened((clearance + more) * margins(box, body)) for more in (0, 1))
    exits = [
        steering.within_limits(steering.toward(here, {steering.names[axis]: side[axis]}))
        for axis in box.axes
        for side in (far.low, far.high)
        if np.isfinite(side[axis])
    ]
    if exits := [place for place in exits if not near.contains(place)]:
        nearest = min(exits, key=lambda place: body.steps_between(here, place))
        yield from until(lambda: not near.contains(body.position), travel(body, lambda: nearest, hazards(body)))


def hold(body: Body, plan: Plan) -> Floats:
    """The command that keeps to the middle of a plan's box, and gives the plan's own motors their values."""
    steered = plan.box.axes and body.known.steering.motors.isdisjoint(plan.motors)
    command = body.move(GAIN * (plan.middle(body) - body.here)) if steered else body.rest
    return with_motors(command, body, plan.motors)


def enter(body: Body, plan: Plan, pace: Callable[[], float]) -> Steps:
    """Move along a plan's entry, centred in the other variables, for as long as the box is ahead or around."""
    assert plan.entry is not None
    steering, sign = body.known.steering, plan.entry.sign
    axes = tuple(sorted({*plan.box.axes, steering.index[plan.entry.variable]}))
    axis = steering.index[plan.entry.variable]
    wide = plan.box.widened(margins(plan.box, body))
    behind = Box(wide.low.copy(), wide.high.copy())
    (behind.low if sign > 0 else behind.high)[axis] = -sign * np.inf
    while behind.contains(np.nan_to_num(body.position)):
        sideways = MOST_SIDEWAYS * pace() * steering.speeds
        step = np.clip(GAIN / 2 * (plan.middle(body) - body.here), -sideways, sideways)
        step[axis] = sign * pace() * steering.speeds[axis]
        yield with_motors(body.move(steering.followers(axes) @ step[list(axes)]), body, plan.motors)
    raise StuckError(f"{plan.entry} led out of the region where the rule works")


def with_motors(command: Floats, body: Body, values: Mapping[str, float]) -> Floats:
    for name, value in values.items():
        command[body.known.variables.motor_index[name]] = value
    return command
