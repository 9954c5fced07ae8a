"""Finding something new with nothing to go on: babbling and roaming."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from qual_agent.learner.acting.body import Steps, until
from qual_agent.learner.acting.motion import hazards, travel
from qual_agent.learner.acting.plans import DEPTH
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.startle import until_startled
from qual_agent.learner.knowledge.records import Gap
from qual_agent.learner.qualitative.arrays import Floats

HOLDS = (3, 12)  # steps that a babbled command lasts; longer ones mostly push against the end of travel
QUICK_HOLDS = (2, 8)  # for the motors that babble while the others steer
RESTING = 0.2  # chance that a babbling motor rests
OVERSHOOT = 0.9  # of the range seen so far, by which a roam may aim beyond it where no limit is known
FILLING = 0.5  # chance that a roam heads for a gap in what has been visited
GAUGING, GAUGED = 8, (-0.25, 0.55)  # steps, and the levels tried: shares of the way from a landmark to full command
DOUBTING = 0.3  # chance that a roam ignores the known limits, which is how a wrong one is found out


def babble(actor: Actor, steps: int) -> Steps:
    yield from until_startled(actor.body, islice(_random_commands(actor, HOLDS), steps))


def roam(actor: Actor, careful: bool, gaps: Sequence[Gap]) -> Steps:
    """Steer to somewhere new. To be `careful` is to stay out of the places where something is known to happen."""
    body = actor.body
    goal = _gap(actor, gaps) if actor.random.random() < FILLING else None
    if goal is None:
        # The farther of two, since a long way sweeps more new ground for each step spent turning.
        goal = max((_anywhere(actor) for _ in range(2)), key=partial(body.steps_between, body.here))
    if not (careful and any(box.widened(margin).contains(goal) for box, margin, _ in hazards(body))):
        yield from _head_for(actor, goal, careful)


def visit(actor: Actor, gap: Gap) -> Steps:
    steering = actor.body.known.steering
    if gap.values.keys() <= steering.index.keys():
        yield from _head_for(actor, steering.toward(actor.body.here, gap.values), careful=False)


def _head_for(actor: Actor, goal: Floats, careful: bool) -> Steps:
    """Steer to a place, while the motors that steer nothing babble."""
    body, random, steering, start = actor.body, actor.random, actor.body.known.steering, actor.body.here
    pace = random.uniform(0.7, 1.0)
    route: Iterator[Floats]
    if not careful and random.random() < DOUBTING:
        route = (body.move(goal - start, pace) for _ in range(int(body.steps_between(start, goal)) + 3))
    else:
        route = until(
            lambda: body.steps_between(body.here, body.known.steering.within_limits(goal)) < 1,
            travel(body, lambda: goal, hazards(body) if careful else [], pace),
        )
    free = np.array([name not in steering.motors for name in body.known.variables.motors])
    babbling = _random_commands(actor, QUICK_HOLDS)
    for command in until_startled(body, route):
        yield np.where(free, next(babbling), command)


def gauge(actor: Actor) -> Steps:
    """Hold the steering motors at levels near their landmarks. Only a steady push shows just where a dead band ends."""
    body, steering, random = actor.body, actor.body.known.steering, actor.random
    steps, here = body.known.senses.latency + GAUGING, body.here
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
    here, places, weights = body.here, [], []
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
    return steering.toward(body.here, dict(zip(names, values, strict=True)))


def _random_commands(actor: Actor, holds: tuple[int, int]) -> Iterator[Floats]:
    variables, random = actor.body.known.variables, actor.random
    while True:
        # Strong commands are favoured, since weak ones may lie in a dead band and show nothing.
        ends = np.where(random.random(len(variables.rest)) < 0.5, variables.low, variables.high)
        command = variables.rest + (ends - variables.rest) * np.minimum(1.05 * np.sqrt(random.random(len(ends))), 1)
        command = np.where(random.random(len(command)) < RESTING, variables.rest, command)
        for _ in range(random.integers(holds[0], holds[1] + 1)):
            yield command.copy()
