"""Ways of finding something new: babbling, roaming, probing around a rule, and going back to a surprise."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import numpy as np

from qual_agent.learner.acting.backchain import Aim, Backchainer
from qual_agent.learner.acting.body import Body, Steps, StuckError, until
from qual_agent.learner.acting.motion import hazards, travel
from qual_agent.learner.acting.plans import DEPTH, Plan
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.reach import Option, missing
from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.knowledge.records import Lead
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Effect

HOLDS = (3, 12)  # steps that a babbled command lasts; longer ones mostly push against the end of travel
RESTING = 0.2  # chance that a babbling motor rests
OVERSHOOT = 0.12  # of the range seen so far, by which a roam may aim beyond it
FOLLOW_THROUGH = 1  # steps for which an effect is kept up after it shows, so that its size can be measured
STRAY = 0.4  # of a region's width, by which a probe may aim beside its middle
UNTRIED = 6.0  # how much likelier a side is to be probed while no rule enters from it


def babble(actor: Actor, steps: int, holds: tuple[int, int] = HOLDS) -> Steps:
    yield from _until_startled(actor.body, islice(_random_commands(actor, holds), steps))


def roam(backchainer: Backchainer, careful: bool) -> Steps:
    """Steer to a random place, while the motors that steer nothing babble."""
    actor, body = backchainer.actor, backchainer.body
    steering, senses, random = body.known.steering, body.known.senses.continuous, actor.random
    seen = [name for name in steering.names if not np.isnan(body.value(name))]
    # The variable with the least range for its speed is the one whose range is all within reach.
    seen.sort(key=lambda name: (senses[name].high - senses[name].low) / steering.speeds[steering.index[name]])
    names = steering.independent(seen)
    if not names:
        return
    here = np.nan_to_num(body.settled)
    low, high = np.array([(senses[name].low, senses[name].high) for name in names]).T
    leeway = np.maximum(OVERSHOOT * (high - low), 2 * DEPTH * steering.speeds[[steering.index[name] for name in names]])
    draws = [dict(zip(names, random.uniform(low - leeway, high + leeway), strict=True)) for _ in range(2)]
    # The farther of two, since a long way sweeps more new ground for each step spent turning.
    goal = max(
        (steering.toward(here, draw) for draw in draws), key=lambda to: np.abs((to - here) / steering.speeds).sum()
    )

    def arrived() -> bool:
        reachable = steering.within_limits(goal)
        return bool(np.all(np.abs(reachable - np.nan_to_num(body.position)) < steering.speeds))

    route = travel(body, lambda: goal, hazards(body) if careful else [], pace=random.uniform(0.7, 1.0))
    free = np.array([name not in steering.motors for name in body.known.variables.motors])
    babbling = _random_commands(actor, (2, 8))
    for command in _until_startled(body, until(arrived, route)):
        yield np.where(free, next(babbling), command)


def probe(backchainer: Backchainer, option: Option) -> Steps:
    """Try a rule's cause beside its region, from another side, or without one of its needs."""
    body, random = backchainer.body, backchainer.actor.random
    plan, steering = option.plan, body.known.steering
    if plan.needs and random.random() < 0.5:
        spared = random.integers(len(plan.needs))
        plan = replace(plan, needs=plan.needs[:spared] + plan.needs[spared + 1 :])
    elif plan.box.axes:
        box, axes = plan.surroundings(body), plan.box.axes
        closed = np.isfinite(box.high - box.low)
        middle = np.where(closed, np.nan_to_num(box.low) / 2 + np.nan_to_num(box.high) / 2, plan.middle(body))
        width = np.max((box.high - box.low) / steering.speeds, where=closed, initial=DEPTH) * steering.speeds
        stray = STRAY * (1 if plan.entry else 2) * width * random.uniform(-1, 1, len(middle))
        plan = _across(backchainer, plan, middle + stray, width, axes)
    yield from _try_out(backchainer, plan, option.rule.effect)


def follow(backchainer: Backchainer, lead: Lead) -> Steps:
    """Go back to about where an unexplained effect began, and do about the same."""
    body, random = backchainer.body, backchainer.actor.random
    known, steering = body.known, body.known.steering
    values = [known.senses.value(n, int(lead.values[n])) for n in known.variables.nominal if n in lead.values]
    needs = tuple(
        each for each in values if known.rules_for(each) and not missing(each, body) and random.random() < 0.8
    )
    motors = {
        name: lead.values[name] + random.normal(0, 0.03) * (motor.high - motor.low)
        for name, motor in known.variables.motors.items()
        if name in lead.values and name not in steering.motors
    }
    # Of several variables that move together, the one that varied least probably marks the place, but not surely.
    seen = [name for name in steering.names if name in lead.values and not np.isnan(body.value(name))]
    seen.sort(key=lambda name: lead.spreads.get(name, 1.0) * random.lognormal(0, 0.15))
    axes = tuple(sorted(steering.index[name] for name in steering.independent(seen)))
    place = np.array([lead.values.get(name, 0.0) for name in steering.names])
    plan = Plan(needs, Box.of([], steering), motors)
    if axes:
        place += random.normal(0, 0.7, len(place)) * steering.speeds
        plan = _across(backchainer, plan, place, 2 * DEPTH * steering.speeds, axes)
    yield from _try_out(backchainer, plan, lead.effect)


def sustained(backchainer: Backchainer, effect: Effect) -> Aim:
    """The aim of seeing an effect, and of keeping a change up for a moment."""
    seen = 0

    def finished() -> bool:
        nonlocal seen
        seen += bool(seen or backchainer.body.holds(effect))
        return seen > (FOLLOW_THROUGH if isinstance(effect, Change) else 0)

    return Aim(finished)


def _across(backchainer: Backchainer, plan: Plan, place: Floats, width: Floats, axes: tuple[int, ...]) -> Plan:
    """The plan, but at another place. Unless a motor is to be tried there, it is crossed from some side."""
    body, random = backchainer.body, backchainer.actor.random
    steering = body.known.steering
    half = np.where(np.isin(np.arange(len(place)), axes), steering.speeds, np.inf)
    plan = replace(plan, box=Box(place - half, place + half), entry=None)
    if plan.motors and random.random() < 0.7:
        return plan
    known_entries = {region.entry for rule in body.known.rules for region in rule.regions}
    sides, weights = [], []
    for axis, sign in product(axes, (1, -1)):
        reach = np.where(np.arange(len(place)) == axis, 0.6 * width, half)
        side = replace(plan, box=Box(place - reach, place + reach), entry=Change(steering.names[axis], sign))
        start = side.start(body)
        open_to_us = np.all(np.abs(steering.within_limits(start) - start) < 0.3 * width)
        sides.append(side)
        weights.append((1.0 if side.entry in known_entries else UNTRIED) * (1.0 if open_to_us else 0.01))
    return sides[random.choice(len(sides), p=np.divide(weights, sum(weights)))]


def _try_out(backchainer: Backchainer, plan: Plan, effect: Effect) -> Steps:
    aim = sustained(backchainer, effect)
    with suppress(StuckError):
        yield from _until_startled(backchainer.body, until(aim.finished, backchainer.carry_out(plan, effect, aim)))


def _until_startled(body: Body, steps: Iterator[Floats]) -> Steps:
    """Stop soon after something that is mostly still begins to move, or it would be swept out of reach."""
    known = body.known
    still = [
        name
        for name, sense in known.senses.continuous.items()
        if sense.mostly_still and name not in known.steering.index
    ]
    moving = 0
    for count, command in enumerate(steps):
        yield command
        moving = (
            moving + 1 if count >= known.senses.latency and any(abs(body.change(name)) > 1 for name in still) else 0
        )
        if moving > FOLLOW_THROUGH:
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
