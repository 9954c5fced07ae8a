"""Whether a chain of rules leads from a condition down to the motors, and if not, which link is missing."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qual_agent.learner.acting.body import Body
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Place, PolicyRule, Region, Rule, outcome, phrase
from qual_agent.learner.qualitative.conditions import Change, Condition, Interval, State, quoted

NOT_SEEN = "is not seen"  # how a reason ends when looking might mend it
DEEPEST_CHAIN = 12  # links, of which the way to a place takes two
UNHEARD_OF = 0.5  # of a variable's known range: in a bounded world, a goal further outside it is out of reach
MISJUDGED = 0.12  # of a distance
WEAKER = 0.7  # of the best size of an effect, below which a region is a last resort
HOPELESS = 0.2  # the chance that a policy arrives, below which it is not worth setting out
# The share of an option's promise that is left for each step to its place, for each condition to be brought about
# first, and for each of those that means moving a thing, which nobody asked for.
PER_STEP, PER_NEED, PER_THING_MOVED = 0.998, 0.85, 0.3
Path = tuple[Condition, ...]  # the goals that are waiting on this one


@dataclass(frozen=True)
class Option:
    """One way to bring an effect about."""

    rule: Rule
    region: Region
    plan: Plan


def missing(condition: Condition, body: Body, path: Path = ()) -> str | None:
    """Why a condition cannot be brought about from the present state, or nothing if it can."""
    steering, name = body.known.steering, condition.variable
    if isinstance(condition, Change):
        if not condition.sign:
            return (
                None if name in body.known.senses.continuous else f"the noise of {quoted(name)} has not been measured"
            )
    elif body.holds(condition):
        return None
    opposite = isinstance(condition, Change) and Change(name, -condition.sign) in path
    if condition in path or opposite or len(path) >= DEEPEST_CHAIN:
        return f'"{condition}" would be needed to bring itself about'
    if isinstance(condition, Interval):
        if math.isnan(body.value(name)):
            return f"{quoted(name)} {NOT_SEEN}"
        if not path and ways_to_cause(condition, body):
            return None
        change = Change(name, 1 if body.value(name) <= condition.low else -1)
        return missing(change, body, (*path, condition)) or _out_of_range(condition, body.known)
    rules = [rule for rule in body.known.rules_for(condition) if rule.possible_regions]
    if not rules:
        return f'no rule makes {outcome(condition)} ("{condition}")'
    if name in steering.index:
        return first_missing(gates(rules[0], body.known), body, (*path, condition))
    path = (*path, condition)
    reasons = [_obstacle(way, body, path) or _barred(way, body, path) for way in _all_options(rules, body.known)]
    return reasons[0] if all(reasons) else None


def first_missing(conditions: Iterable[Condition], body: Body, path: Path = ()) -> str | None:
    return next(filter(None, (missing(condition, body, path) for condition in conditions)), None)


def options(effect: Condition, body: Body, path: Path) -> list[tuple[float, Option]]:
    """The ways to an effect that are open now, each with its promise: reliable, strong and near at hand is best."""
    every = _all_options(body.known.rules_for(effect), body.known)
    strongest = max((o.region.size for o in every if o.region.tally.estimate > 0.5), default=0.0)
    found = []
    for option in every:
        if not _obstacle(option, body, (*path, effect)):
            plan, tries = option.plan, option.rule.succeeds
            promise = option.region.tally.estimate * (1 + tries.estimate) / 2
            promise *= 0.5 if option.region.size < WEAKER * strongest else 1.0
            promise *= _chance_of_arriving(option, body, (*path, effect))
            steps = body.steps_between(body.here, plan.middle(body))
            found.append((promise * PER_STEP**steps * _readiness(plan.needs, body), option))
    return found


def ways_to_cause(goal: Interval, body: Body) -> list[Option]:
    """The open ways into a site where the cause that occurs lies in this interval, the nearest first."""
    known = body.known
    causes = ((rule, rule.cause) for rule in known.rules if known.has_site(rule))
    rules = [
        r
        for r, c in causes
        if isinstance(c, Interval) and c.variable == goal.variable and c.low < goal.high and goal.low <= c.low
    ]
    ways = [option for option in _all_options(rules, known) if not _obstacle(option, body, (goal,))]
    return sorted(ways, key=lambda way: body.steps_between(body.here, way.plan.start(body)))


def gates(rule: Rule, known: Knowledge) -> list[State]:
    """What must hold for a motor rule to work, the limits of travel aside."""
    return [each for each in rule.regions[0].conditions if each.variable not in known.steering.index]


def policy_rule(key: str, plan: Plan, body: Body) -> PolicyRule | None:
    """The rule of the policy that leads to a plan's place, unless the robot is there already."""
    rule = body.known.policy_rules.get(key)
    return rule if rule and not plan.ready(body) else None


def _chance_of_arriving(option: Option, body: Body, path: Path) -> float:
    rule = policy_rule(option.rule.key, option.plan, body)
    if rule is None:
        return 1.0
    if first_missing(rule.conditions, body, path):
        return rule.elsewhere.estimate
    return rule.tally.hope * _readiness(rule.conditions, body)


def _readiness(needs: Iterable[State], body: Body) -> float:
    unmet = (need for need in needs if not body.holds(need))
    return math.prod(PER_THING_MOVED if need.variable in body.known.still else PER_NEED for need in unmet)


def _barred(option: Option, body: Body, path: Path) -> str | None:
    """Why an option's policy would not arrive. Practice sets out all the same, in case that has changed."""
    rule = policy_rule(option.rule.key, option.plan, body)
    if rule is None or rule.elsewhere.estimate >= HOPELESS:
        return None
    for condition in rule.conditions:
        if reason := missing(condition, body, path):
            return f"{rule.cause} reaches {rule.effect} only when {phrase(condition)}, and {reason}"
    return None


def _all_options(rules: list[Rule], known: Knowledge) -> list[Option]:
    return [Option(rule, region, Plan.of(rule, region, known)) for rule in rules for region in rule.possible_regions]


def _obstacle(option: Option, body: Body, path: Path) -> str | None:
    plan, steering = option.plan, body.known.steering
    needs = [*plan.needs, *filter(None, [plan.cause])]
    if reason := first_missing(needs, body, path):
        return f'it takes "{next(each for each in needs if missing(each, body, path))}", and {reason}'
    places = [c for c in (option.rule.cause, *option.region.conditions) if c.variable in steering.index]
    if unseen := [quoted(place.variable) for place in places if math.isnan(body.value(place.variable))]:
        return f"{unseen[0]} {NOT_SEEN}"
    if reason := first_missing([*places, *filter(None, [plan.entry])], body, path):
        return reason
    rule, known = option.rule, body.known
    if rule.key not in known.policy_rules and known.needs_policy(rule) and not plan.ready(body):
        return f"no rule reaches {Place(rule.cause.variable, rule.effect)}"
    middle = plan.middle(body)
    # Gains are never exact, so a far place may seem to be beyond a limit when it is not.
    doubt = MISJUDGED * body.steps_between(body.here, middle) * steering.speeds
    reachable = steering.within_limits(middle)
    cramped = False
    if plan.entry:
        axis = steering.index[plan.entry.variable]
        cramped = abs(reachable - middle)[axis] > (plan.slack(body) / 2 + doubt)[axis]
    if cramped or not plan.box.widened(plan.slack(body) + doubt).contains(reachable):
        name = steering.names[int(np.argmax(np.maximum(steering.low - middle, middle - steering.high)))]
        return f"the place from which to make {outcome(option.rule.effect)} is beyond the limit of {quoted(name)}"
    return None


def _out_of_range(condition: Interval, known: Knowledge) -> str | None:
    steering, name = known.steering, condition.variable
    sense = known.senses.continuous[name]
    limited = [
        each for each, low, high in zip(steering.names, steering.low, steering.high, strict=True) if high - low < np.inf
    ]
    low, high = -math.inf, math.inf
    if name in steering.index:
        low, high = steering.low[steering.index[name]], steering.high[steering.index[name]]
    if limited and name not in limited and len(steering.independent(limited)) == len(steering.motors):
        leeway = UNHEARD_OF * (sense.high - sense.low)
        low, high = max(low, sense.low - leeway), min(high, sense.high + leeway)
    if condition.high <= low or condition.low >= high:
        return f'"{condition}" is out of reach: {quoted(name)} ranges from {sense.low:.3g} to {sense.high:.3g}'
    return None
