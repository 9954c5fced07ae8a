"""Experiments near what is half known: the edges of a rule, the other sides of a place, and a surprise seen once."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from qual_agent.learner.acting.backchain import Aim, Backchainer
from qual_agent.learner.acting.body import Body, Steps, StuckError, until
from qual_agent.learner.acting.exploring import roam
from qual_agent.learner.acting.keeping import entered, favour
from qual_agent.learner.acting.motion import with_motors
from qual_agent.learner.acting.outline import Outline
from qual_agent.learner.acting.plans import DEPTH, Plan, margins
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.reach import Option, missing
from qual_agent.learner.acting.startle import until_startled
from qual_agent.learner.acting.surveying import survey
from qual_agent.learner.knowledge.places import Box
from qual_agent.learner.knowledge.records import Lead
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Effect, Value

ELSEWHERE, WEAKER, SPARING = 0.5, 0.3, 0.5  # chances that a probe roams, presses less hard, or does without a need
ROAMS = 3  # in one search for another place
STRAY = 0.3  # of a region's width, by which a probe may aim beside its middle

UNTRIED = 30.0  # how much likelier a side is to be probed while no rule enters from it
WORTHWHILE = 0.3  # the appeal of not probing at all, so that no side is tried merely for want of a better
UNKNOWN_WIDTHS = (6.0, 12.0)  # steps of travel: the guesses at how wide a place is, before its far side is known


def probe(backchainer: Backchainer, option: Option) -> Steps:
    """Vary one thing about a rule: how hard, with what in force, or where."""
    body, random = backchainer.body, backchainer.actor.random
    plan: Plan | None = option.plan
    effect, motors, needs = option.rule.effect, option.plan.motors, option.plan.needs
    if isinstance(effect, Value) and option.plan.box.axes and random.random() < ELSEWHERE:
        yield from until(lambda: body.holds(effect), _elsewhere(backchainer, option.plan))
        return
    if motors and random.random() < WEAKER:
        rests = {name: body.known.variables.motors[name].rest for name in motors}
        weaker = {name: rest + (motors[name] - rest) * random.uniform(0.3, 1) for name, rest in rests.items()}
        plan = replace(option.plan, motors=weaker)
    elif needs and random.random() < SPARING:
        spared = random.integers(len(needs))
        plan = replace(option.plan, needs=needs[:spared] + needs[spared + 1 :])
    elif option.plan.box.axes:
        plan = _beside(backchainer, option.plan)
    yield from _try_out(backchainer, plan, effect)


def follow(backchainer: Backchainer, lead: Lead) -> Steps:
    """Go back to about where an unexplained effect began, and do about the same."""
    body, random = backchainer.body, backchainer.actor.random
    known, steering = body.known, body.known.steering
    values = [known.senses.value(n, int(lead.values[n])) for n in known.variables.nominal if n in lead.values]
    needs = tuple(v for v in values if known.rules_for(v) and not missing(v, body) and random.random() < 0.9)
    motors = {
        name: lead.values[name] + random.normal(0, 0.03) * (motor.high - motor.low)
        for name, motor in known.variables.motors.items()
        if name in lead.values and name not in steering.motors
    }
    # Of several variables that move together, the one that varied least probably marks the place, but not surely.
    seen = [name for name in steering.names if name in lead.values and not np.isnan(body.value(name))]
    seen.sort(key=lambda name: lead.spreads.get(name, 1.0) * random.lognormal(0, 0.05))
    place = np.array([lead.values.get(name, 0.0) for name in steering.names])
    marked = np.isin(steering.names, steering.independent(seen))
    plan = Plan(needs, Box(np.where(marked, place, -np.inf), np.where(marked, place, np.inf)), motors)
    if not plan.box.axes:
        yield from _try_out(backchainer, plan, lead.effect)
    elif isinstance(lead.effect, Change) and not motors and not is_familiar(lead, body):
        outline = Outline(plan.box.axes, place)
        yield from survey(backchainer, plan, lead.effect, outline, outline.untried)
    else:
        width = random.uniform(*UNKNOWN_WIDTHS) if isinstance(lead.effect, Change) else DEPTH
        stray = random.normal(0, 0.7, len(place)) * steering.speeds
        yield from _try_out(backchainer, _across(backchainer, plan, place, stray, width), lead.effect)


def is_familiar(lead: Lead, body: Body) -> bool:
    """A change that has a rule also comes as a by-product. A nominal value seen elsewhere has another way to it."""
    known = body.known
    place = np.array([lead.values.get(name, np.nan) for name in known.steering.names])
    at_hotspot = any(each.box.widened(known.steering.speeds).contains(place) for each in known.hotspots)
    return isinstance(lead.effect, Change) and bool(at_hotspot or known.rules_for(lead.effect))


def is_cornered(plan: Plan, body: Body) -> bool:
    """Whether the side of a place that is opposite this plan's lies beyond a limit."""
    if plan.entry is None:
        return False
    steering, box = body.known.steering, plan.surroundings(body)
    width = max(UNKNOWN_WIDTHS[0], *((box.high - box.low) / steering.speeds)[list(box.axes)])
    middle, name = plan.middle(body), plan.entry.variable
    targets = {steering.names[axis]: middle[axis] for axis in box.axes}
    along = steering.index[name]
    targets[name] = middle[along] + plan.entry.sign * min(width, UNKNOWN_WIDTHS[1]) * steering.speeds[along]
    behind = steering.toward(middle, targets)
    return body.steps_between(behind, steering.within_limits(behind)) > 1


def sweep(backchainer: Backchainer, option: Option) -> Steps:
    """Keep an effect going until it ends. What is cornered teaches little, and may come back somewhere better."""
    with suppress(StuckError):
        yield from backchainer.carry_out(option.plan, option.rule.effect, Aim(lambda: False))


def has_untried_sides(plan: Plan, body: Body) -> bool:
    outline = Outline.of(plan, body)
    return bool(outline.untried) if outline else plan.entry is not None


def _elsewhere(backchainer: Backchainer, plan: Plan) -> Steps:
    """Keep a plan's needs and motors, but roam around its place, in case there is another."""
    with suppress(StuckError):
        yield from backchainer.achieve(plan.needs)
        for _ in range(ROAMS):
            for command in roam(backchainer.actor, careful=True, gaps=()):
                inside = plan.box.widened(margins(plan.box, backchainer.body)).contains(backchainer.body.position)
                rests = {name: backchainer.body.known.variables.motors[name].rest for name in plan.motors}
                yield with_motors(command, backchainer.body, rests if inside else plan.motors)


def _beside(backchainer: Backchainer, plan: Plan) -> Plan | None:
    """A plan for a place near this one's, or for the same place from another side."""
    body, random, steering = backchainer.body, backchainer.actor.random, backchainer.body.known.steering
    box = plan.surroundings(body)
    closed = np.isfinite(box.high - box.low)
    middle = np.where(closed, np.nan_to_num(box.low) / 2 + np.nan_to_num(box.high) / 2, plan.middle(body))
    widths = np.where(closed, box.high - box.low, 0.0) / steering.speeds
    width = max(float(widths.max()), DEPTH)
    if plan.entry and has_untried_sides(plan, body):
        # What has been entered from one side only probably goes on behind that side.
        width, axis = max(width, random.uniform(*UNKNOWN_WIDTHS)), steering.index[plan.entry.variable]
        middle[axis] += plan.entry.sign * (width - widths[axis]) / 2 * steering.speeds[axis]
    stray = (STRAY if plan.entry else 3 * STRAY) * width * random.uniform(-1, 1, len(middle)) * steering.speeds
    return _across(backchainer, plan, middle, stray, width)


def _appeal(entry: Change, actor: Actor) -> float:
    effects = entered(entry, actor.body)
    favoured = min((favour(effect, actor.body, actor.keep) for effect, _ in effects), default=1.0)
    return favoured * (1 + UNTRIED / (1 + sum(count for _, count in effects)) ** 2)


def sustained(body: Body, effect: Effect) -> Aim:
    """The aim of seeing an effect, and of keeping a change up for one step more so that its size can be measured."""
    seen = 0

    def finished() -> bool:
        nonlocal seen
        seen += bool(seen or body.holds(effect))
        return seen > isinstance(effect, Change)

    return Aim(finished)


def _across(backchainer: Backchainer, plan: Plan, middle: Floats, stray: Floats, width: float) -> Plan | None:
    """The plan, but for a place `width` steps wide. Unless a motor is to be tried there, it is crossed from a side."""
    body, random = backchainer.body, backchainer.actor.random
    steering, axes = body.known.steering, plan.box.axes
    step = np.where(np.isin(np.arange(len(middle)), axes), steering.speeds, np.inf)
    around, aim = Box(middle - width / 2 * step, middle + width / 2 * step), middle + stray
    if plan.motors and random.random() < 0.8:
        return replace(plan, box=Box(aim - step, aim + step), entry=None)
    sides, weights = [], []
    for axis, sign in product(axes, (1, -1)):
        along, entry = np.arange(len(middle)) == axis, Change(steering.names[axis], sign)
        box = Box(np.where(along, around.low, aim - step), np.where(along, around.high, aim + step))
        sides.append(replace(plan, box=box, entry=entry, keep_out=around))
        start = sides[-1].start(body)
        reachable = body.steps_between(start, steering.within_limits(start)) < 2
        weights.append(_appeal(entry, backchainer.actor) * (1.0 if reachable else 0.01))
    weights.append(WORTHWHILE)
    return [*sides, None][random.choice(len(weights), p=np.divide(weights, sum(weights)))]


def _try_out(backchainer: Backchainer, plan: Plan | None, effect: Effect) -> Steps:
    body = backchainer.body
    if plan is None:
        return
    with suppress(StuckError):
        steps = backchainer.carry_out(plan, effect, Aim(lambda: False))
        yield from until_startled(
            body, steps if isinstance(effect, Change) else until(lambda: body.holds(effect), steps)
        )
