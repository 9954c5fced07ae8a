"""Finding something new with nothing to go on: babbling and roaming."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from qual_agent.learner.acting.body import Body, Steps, until
from qual_agent.learner.acting.motion import hazards, travel
from qual_agent.learner.acting.plans import DEPTH
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.knowledge.records import Gap
from qual_agent.learner.qualitative.arrays import Floats

HOLDS = (3, 12)  # steps that a babbled command lasts; longer ones mostly push against the end of travel
QUICK_HOLDS = (2, 8)  # for the motors that babble while the others steer
RESTING = 0.2  # chance that a babbling motor rests
OVERSHOOT = 0.9  # of the range seen so far, by which a roam may aim beyond it where no limit is known
FILLING = 0.5  # chance that a roam heads for a gap in what has been visited
GAUGING, GAUGED = 8, (-0.25, 0.55)  # steps, and the levels tried: shares of the way from a landmark to full command
DOUBTING = 0.3  # chance that a roam ignores the known limits, which is how a wrong one is found out
STARTLED = 2  # steps for which something may be seen to move before the agent backs off
RETREAT = 2  # steps, and those that a command takes to show


def babble(actor: Actor, steps: int, holds: tuple[int, int] = HOLDS) -> Steps:
    yield from until_startled(actor.body, islice(_random_commands(actor, holds), steps))


def roam(actor: Actor, careful: bool, gaps: Sequence[Gap]) -> Steps:
    """Steer to somewhere new, while the motors that steer nothing babble."""
    body, random = actor.body, actor.random
    steering, here = body.known.steering, np.nan_to_num(body.settled)
    goal = _gap(actor, gaps) if random.random() < FILLING else None
    if goal is None:
        # The farther of two, since a long way sweeps more new ground for each step spent turning.
        goal = max((_anywhere(actor) for _ in range(2)), key=lambda place: body.steps_between(here, place))
    if careful and any(box.widened(margin).contains(goal) for box, margin, _ in hazards(body)):
        return
    pace = random.uniform(0.7, 1.0)
    if not careful and random.random() < DOUBTING:
        route: Iterator[Floats] = (body.move(goal - here, pace) for _ in range(int(body.steps_between(here, goal)) + 3))
    else:
        route = until(
            lambda: body.steps_between(np.nan_to_num(body.settled), steering.within_limits(goal)) < 1,
            travel(body, lambda: goal, hazards(body) if careful else [], pace),
        )
    free = np.array([name not in steering.motors for name in body.known.variables.motors])
    babbling = _random_commands(actor, QUICK_HOLDS)
    for command in until_startled(body, route):
        yield np.where(free, next(babbling), command)


def gauge(actor: Actor) -> Steps:
    """Hold the steering motors at levels near their landmarks. Only a steady push shows just where a dead band ends."""
    body, steering, random = actor.body, actor.body.known.steering, actor.random
    steps, here = body.known.senses.latency + GAUGING, np.nan_to_num(body.settled)
    command = body.rest
    for number in random.permutation(len(steering.sides)):
        side, trial = steering.sides[number], command.copy()
        motor, index = body.known.variables.motors[side.variable], body.known.variables.motor_index[side.variable]
        edge, end = (side.low, motor.high) if side.below is None else (side.high, motor.low)
        trial[index] = edge + random.uniform(*GAUGED) * (end - edge)
        there = here + steps * steering.velocity(trial)
        clear = not any(box.widened(margin).contains(there) for box, margin, _ in hazards(body))
        if clear and body.steps_between(there, steering.within_limits(there)) == 0:
            command = trial
    yield from until_startled(body, (command.copy() for _ in range(steps)))


def _gap(actor: Actor, gaps: Sequence[Gap]) -> Floats | None:
    """One of the gaps that can be reached, the emptier the likelier."""
    body, steering = actor.body, actor.body.known.steering
    here, places, weights = np.nan_to_num(body.settled), [], []
    for gap in gaps:
        if all(name in steering.index and not np.isnan(body.value(name)) for name in gap.values):
            place = steering.toward(here, gap.values)
            beyond = body.steps_between(place, steering.within_limits(place))
            if gap.emptiness > beyond and body.steps_between(here, place) > gap.emptiness:
                places.append(place)
                weights.append((gap.emptiness - beyond) ** 3)
    return places[actor.random.choice(len(places), p=np.divide(weights, sum(weights)))] if places else None


def _anywhere(actor: Actor) -> Floats:
    """A random place in the range seen so far, or a little beyond it."""
    body, steering, senses = actor.body, actor.body.known.steering, actor.body.known.senses.continuous
    names = steering.independent(name for name in body.known.narrowest_first if not np.isnan(body.value(name)))
    low, high = (np.array([getattr(senses[name], end) for name in names]) for end in ("low", "high"))
    axes = [steering.index[name] for name in names]
    leeway = np.where(np.isinf([steering.low[axes], steering.high[axes]]), OVERSHOOT * (high - low), 0.0)
    leeway += DEPTH * steering.speeds[axes]
    values = actor.random.uniform(low - leeway[0], high + leeway[1])
    return steering.toward(np.nan_to_num(body.settled), dict(zip(names, values, strict=True)))


def until_startled(body: Body, steps: Iterator[Floats], most: int = STARTLED) -> Steps:
    """Back off soon after something that is mostly still begins to move, or it would be swept out of reach."""
    known = body.known
    senses = known.senses.continuous
    still = [name for name, sense in senses.items() if sense.mostly_still and name not in known.steering.index]
    moving = 0
    for count, command in enumerate(steps):
        yield command
        startled = count >= known.senses.latency and any(abs(body.change(name)) > 1 for name in still)
        moving = moving + 1 if startled else 0
        if moving >= most and known.steering.names:
            back = body.move(-known.steering.velocity(command))
            yield from (back.copy() for _ in range(RETREAT + known.senses.latency // 2))
            return


def _random_commands(actor: Actor, holds: tuple[int, int]) -> Iterator[Floats]:
    variables, random = actor.body.known.variables, actor.random
    while True:
        # Strong commands are favoured, since weak ones may lie in a dead band and show nothing.
        ends = np.where(random.random(len(variables.rest)) < 0.5, variables.low, variables.high)
        command = variables.rest + (ends - variables.rest) * np.minimum(1.05 * np.sqrt(random.random(len(ends))), 1)
        command = np.where(random.random(len(command)) < RESTING, variables.rest, command)
        for _ in range(random.integers(holds[0], holds[1] + 1)):
            yield command.copy()
