"""Looking for the limits of travel. Most plans depend on knowing how much room there is."""

from collections.abc import Mapping

from qual_agent.learner.acting.body import Body, Steps
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.startle import until_startled

FAR = 60  # steps that one leg may take, since there may be no limit
STALLED = 11  # steps without motion, which are enough for discovery to see a limit
LEGS = 4  # two would do, if nothing were in the way

Ends = dict[str, list[int]]  # for each of some variables that can be steered apart, the ways to go


def open_ends(body: Body) -> Ends:
    """The ways in which no limit is known, but for those in which the robot is already as far out as it has been."""
    steering, here = body.known.steering, body.here
    ends: Ends = {}
    for name in steering.independent(filter(body.sees, body.known.narrowest_first)):
        sense, axis = body.known.senses.continuous[name], steering.index[name]
        ends[name], step = [], steering.speeds[axis]
        for sign, end in ((-1, sense.low), (1, sense.high)):
            far = steering.toward(here, {name: end + sign * FAR * step})
            if abs(steering.within_limits(far) - far)[axis] < FAR / 2 * step and sign * (end - here[axis]) > step:
                ends[name].append(sign)
    return ends


def stretch(actor: Actor) -> Steps:
    """Go to an open end of every variable at once, and then to the other ends. Turn round at whatever is met."""
    body, ends = actor.body, open_ends(actor.body)
    signs = {name: int(actor.random.choice(left)) if left else 0 for name, left in ends.items()}
    for _ in range(LEGS):
        if (yield from until_startled(body, _leg(body, signs), 1)) is not None:
            signs = {name: -sign for name, sign in signs.items()}
            continue
        ends = {name: [sign for sign in left if sign != signs[name]] for name, left in ends.items()}
        signs = {name: left[0] if left else 0 for name, left in ends.items()}


def _leg(body: Body, signs: Mapping[str, int]) -> Steps:
    """Move each variable its way at full speed, until it has stalled."""
    steering, stalled = body.known.steering, dict.fromkeys(signs, 0)
    axes = tuple(steering.index[name] for name in signs)
    for _ in range(FAR):
        ways = [sign * (stalled[name] < STALLED) for name, sign in signs.items()]
        if not any(ways):
            return
        yield body.move(2 * steering.followers(axes) @ (steering.speeds[list(axes)] * ways))
        for name, way in zip(signs, ways, strict=True):
            stalled[name] = 0 if way * body.change(name) > 1 else stalled[name] + 1
