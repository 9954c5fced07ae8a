"""Finding something new with nothing to go on: babbling and roaming."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from qual_agent.learner.acting.body import Body, Steps, until
from qual_agent.learner.acting.motion import hazards, travel
from qual_agent.learner.acting.plans import DEPTH
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.qualitative.arrays import Floats

HOLDS = (3, 12)  # steps that a babbled command lasts; longer ones mostly push against the end of travel
QUICK_HOLDS = (2, 8)  # for the motors that babble while the others steer
RESTING = 0.2  # chance that a babbling motor rests
OVERSHOOT = 0.12  # of the range seen so far, by which a roam may aim beyond it
DOUBTING = 0.3  # chance that a roam ignores the known limits, which is how a wrong one is found out
STARTLED = 2  # steps for which something may be seen to move before the agent backs off
RETREAT = 2  # steps, and those that a command takes to show


def babble(actor: Actor, steps: int, holds: tuple[int, int] = HOLDS) -> Steps:
    yield from until_startled(actor.body, islice(_random_commands(actor, holds), steps))


def roam(actor: Actor, careful: bool) -> Steps:
    """Steer to a random place, while the motors that steer nothing babble."""
    body, random = actor.body, actor.random
    steering, senses = body.known.steering, body.known.senses.continuous
    seen = [name for name in steering.names if not np.isnan(body.value(name))]
    # The variable with the least range for its speed is the one whose range is all within reach.
    seen.sort(key=lambda name: (senses[name].high - senses[name].low) / steering.speeds[steering.index[name]])
    names = steering.independent(seen)
    if not names:
        return
    here = np.nan_to_num(body.settled)
    low, high = np.array([(senses[name].low, senses[name].high) for name in names]).T
    leeway = np.maximum(OVERSHOOT * (high - low), DEPTH * steering.speeds[[steering.index[name] for name in names]])
    draws = (dict(zip(names, random.uniform(low - leeway, high + leeway), strict=True)) for _ in range(2))
    # The farther of two, since a long way sweeps more new ground for each step spent turning.
    goal = max((steering.toward(here, draw) for draw in draws), key=lambda to: body.steps_between(here, to))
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
