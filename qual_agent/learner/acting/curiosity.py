"""Practice choosers: what to do next, when nobody has asked for anything."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from qual_agent.learner.acting.backchain import Backchainer
from qual_agent.learner.acting.body import Steps, StuckError
from qual_agent.learner.acting.exploring import babble, gauge, roam, visit
from qual_agent.learner.acting.keeping import favour, until_worse
from qual_agent.learner.acting.outline import Outline
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.probing import (
    follow,
    has_untried_sides,
    is_cornered,
    is_familiar,
    probe,
    sustained,
    sweep,
)
from qual_agent.learner.acting.reach import Option, first_missing, missing, options
from qual_agent.learner.acting.startle import until_startled
from qual_agent.learner.acting.stretching import open_ends, stretch
from qual_agent.learner.acting.surveying import survey
from qual_agent.learner.knowledge.places import is_brink
from qual_agent.learner.knowledge.records import Gap, Hints, Lead
from qual_agent.learner.knowledge.rules import Rule, Tally
from qual_agent.learner.qualitative.conditions import Change, Value

BABBLING = 30  # steps at a time
FIRST_BABBLING = 200  # steps that are all babbling, so that every motor is tried both ways
# How often each activity is chosen, against a weight of up to PRACTICE for all the rules together.
BABBLE, GAUGE, ROAM, LEADS, PRACTICE = 0.25, 2.0, 2.0, 6.0, 12.0
NEW_RULE, NEW_LEAD, KNOWN_LEAD = 5.0, 3.0, 0.1  # the weights of one rule or lead, before those shares cap them
FIRST_TOUCH = 3.5  # a factor on the leads, until some place is known
SLIGHT = 0.02  # a factor for what is worth doing only now and then
FEW_SIGHTINGS = 5  # of an effect that has no rule, beyond which its leads fade
RESTORE = 100.0  # the weight of making true again what is to be kept
CONFUSED = 15.0  # the weight of babbling while the motors do not do what their rules say
ONE_SIDED = 15.0  # the weight of babbling while some motor is known to steer one way only
STRETCH = 30.0  # the weight of looking for the limits of travel
INFANCY = 500  # steps in which every motor is expected to steer something, and to have limits
TROUGH = 10.0  # the weight of following a magnitude down, while nothing has been met
SURVEY = 70.0  # the weight of tapping the untried sides of a place; it fades as its rules are practised
SWEEP = 20.0  # the weight of driving a cornered thing on, as far as it goes
GENTLE = 0.55  # of full speed, at most, while there is something to keep
FIRST_GAUGING = 1_000  # steps; until then, finding things matters more than exact dead bands
SURE = 2  # trials of a brink
FAMILIAR = 8  # tries after which a rule that works is a third as interesting
PROBING, PROBING_NEW = 0.4, 0.8  # share of the practice that tests edges and sides; more while some side is untried
BULLDOZING = 5  # steps of moving something after which a try has plainly gone wrong


Choice = tuple[float, Callable[[], Steps]]


class PracticeChooser(Protocol):
    def choose(self, backchainer: Backchainer, hints: Hints, steps: int) -> Steps:
        """The next activity. `steps` is the agent's age."""


@dataclass(frozen=True)
class MostToLearn:
    """Go where there is most to learn: to new or failing rules, to surprises, and to states seldom seen."""

    def choose(self, backchainer: Backchainer, hints: Hints, steps: int) -> Steps:
        actor, body = backchainer.actor, backchainer.body
        # A touch that comes as a surprise sends a thing as far as the robot goes before it can stop.
        body.top_pace = GENTLE if actor.keep else 1.0
        choices = list(self._motor_work(actor, steps))
        if steps >= FIRST_BABBLING and not body.known.senses.relearning:
            leads = [lead for lead in hints.leads if not body.holds(lead.effect)]
            rules = [rule for rule in body.known.rules if not body.holds(rule.effect)]

            testing = [(self._interest(rule, backchainer), partial(self._test, backchainer, rule)) for rule in rules]
            troughs = [(TROUGH, partial(visit, actor, gap)) for gap in hints.gaps if gap.trough and not leads]
            choices.append((ROAM, partial(self._wander, backchainer, hints.gaps)))
            choices += [*_sharing(TROUGH, troughs), *self._leads(backchainer, leads), *_sharing(PRACTICE, testing)]
            choices += [*_sharing(SURVEY, list(self._surveys(backchainer))), *self._housekeeping(backchainer)]
        return until_worse(body, actor.keep, _draw(choices, actor.random))

    def _motor_work(self, actor: Actor, steps: int) -> Iterator[Choice]:
        known = actor.body.known
        # Babbling is blind, so it all but stops once there is something to keep and a known way to disturb it.
        yield BABBLE * (SLIGHT if actor.keep and known.hotspots else 1), partial(babble, actor, BABBLING)
        motors = [m for name, m in known.variables.motors.items() if steps < INFANCY or name in known.steering.motors]
        if len(known.steering.sides) < sum((motor.low < motor.rest) + (motor.rest < motor.high) for motor in motors):
            yield ONE_SIDED, partial(babble, actor, BABBLING)
        elif steps < INFANCY and any(open_ends(actor.body).values()):
            yield STRETCH, partial(stretch, actor)
        if steps >= FIRST_GAUGING and known.steering.names and not known.senses.relearning:
            yield GAUGE, partial(gauge, actor)
            if not actor.body.obeys():
                yield CONFUSED, partial(babble, actor, BABBLING)

    def _leads(self, backchainer: Backchainer, leads: Sequence[Lead]) -> list[Choice]:
        """Something that has been set moving for the first time is the most promising of all."""
        following = [(self._surprise(lead, backchainer), partial(follow, backchainer, lead)) for lead in leads]
        moved = any(isinstance(lead.effect, Change) for lead in leads) and not backchainer.body.known.hotspots
        return [(weight * (FIRST_TOUCH if moved else 1), each) for weight, each in _sharing(LEADS, following)]

    def _surveys(self, backchainer: Backchainer) -> Iterator[Choice]:
        body = backchainer.body
        rules = [rule for rule in body.known.rules if body.known.has_site(rule) and isinstance(rule.effect, Change)]
        for way in (way for rule in rules for way in _ways(backchainer, rule)):
            if outline := Outline.of(way.plan, body):
                # A side that has just been tapped is not in the rules yet.
                sides = [each for each in outline.untried if not (outline.faces(each, body) and body.lately_startled())]
                if outline.next_side(sides, body, sparing=bool(backchainer.actor.keep)):
                    activity = partial(survey, backchainer, way.plan, way.rule.effect, outline, sides)
                    yield SURVEY / (1 + len(way.rule.tries)), activity

    def _housekeeping(self, backchainer: Backchainer) -> Iterator[Choice]:
        body, keep = backchainer.body, backchainer.actor.keep
        if not all(map(body.holds, keep)) and not first_missing(keep, body):
            yield RESTORE, partial(_restore, backchainer)
        for rule in filter(body.known.has_site, () if keep else body.known.rules):
            if has_untried_sides(Plan.of(rule, rule.regions[0], body.known), body):
                ways = (way for way in _ways(backchainer, rule) if is_cornered(way.plan, body))
                yield from ((SWEEP, partial(sweep, backchainer, way)) for way in ways)

    def _surprise(self, lead: Lead, backchainer: Backchainer) -> float:
        """An effect that has been seen often and still has no rule is probably not the agent's doing."""
        familiar = is_familiar(lead, backchainer.body)
        keep = backchainer.actor.keep
        welcome = min(favour(lead.effect, backchainer.body, keep), 1.0) if keep else 1.0
        return welcome * (KNOWN_LEAD if familiar else NEW_LEAD) / max(lead.sightings / FEW_SIGHTINGS, 1) ** 2

    def _interest(self, rule: Rule, backchainer: Backchainer) -> float:
        """A rule is interesting while it is new, and while its latest tries go either way."""
        chance = Tally(sum(rule.tries[-FAMILIAR:]), len(rule.tries[-FAMILIAR:])).estimate
        interest: float = NEW_RULE / (1 + len(rule.tries) / FAMILIAR) ** 1.5 + 2 * chance * (1 - chance)
        interest *= favour(rule.effect, backchainer.body, backchainer.actor.keep)
        if is_brink(rule, backchainer.body.known.still):
            # To take a thing over a brink is to lose it, so that is done only to make sure, and never against `keep`.
            interest *= rule.trials < SURE and not backchainer.actor.keep
        # What merely follows from moving is exercised by everything else.
        return interest * (SLIGHT if backchainer.body.known.follows_motion(rule) else 1.0)

    def _test(self, backchainer: Backchainer, rule: Rule) -> Steps:
        random = backchainer.actor.random
        ways = [] if backchainer.body.known.follows_motion(rule) else _ways(backchainer, rule)
        way = ways[random.integers(len(ways))] if ways else None
        if way and random.random() < (PROBING_NEW if has_untried_sides(way.plan, backchainer.body) else PROBING):
            return probe(backchainer, way)
        return practise(backchainer, rule)

    def _wander(self, backchainer: Backchainer, gaps: Sequence[Gap]) -> Steps:
        """Roam, and where some nominal value is seldom seen, mostly with that value in force."""
        body, random = backchainer.body, backchainer.actor.random
        shares = body.known.senses.shares
        values = {
            rule.effect: shares[rule.effect.variable].get(rule.effect.value, 0.0)
            for rule in body.known.rules
            if isinstance(rule.effect, Value) and not is_brink(rule, body.known.still)
        }
        rare = [value for value, share in values.items() if random.random() > 1.5 * share and not missing(value, body)]
        if rare and random.random() < 0.7:
            with suppress(StuckError):
                yield from backchainer.achieve([rare[random.integers(len(rare))]])
        careful = bool(backchainer.actor.keep) or (bool(rare) and random.random() < 0.5)
        for _ in range(3 if rare else 1):
            yield from (
                roam(backchainer.actor, careful, () if rare else gaps)
                if body.known.steering.names
                else babble(backchainer.actor, BABBLING // 3)
            )


def practise(backchainer: Backchainer, rule: Rule) -> Steps:
    """One whole try of a rule, just as a goal would use it."""
    with suppress(StuckError):
        if rule.drive and isinstance(rule.effect, Change):
            yield from until_startled(backchainer.body, backchainer.steer([rule.effect]))
        elif ways := _ways(backchainer, rule):
            way = ways[backchainer.actor.random.integers(len(ways))]
            steps = backchainer.invoke(way, sustained(backchainer.body, rule.effect))
            yield from until_startled(backchainer.body, steps, BULLDOZING)


def _restore(backchainer: Backchainer) -> Steps:
    with suppress(StuckError):
        yield from until_startled(backchainer.body, backchainer.achieve(backchainer.actor.keep), 2 * BULLDOZING)


def _ways(backchainer: Backchainer, rule: Rule) -> list[Option]:
    return [option for _, option in options(rule.effect, backchainer.body, ()) if option.rule is rule]


def _sharing(most: float, choices: Sequence[Choice]) -> list[Choice]:
    scale = most / max(most, sum(weight for weight, _ in choices))
    return [(weight * scale, activity) for weight, activity in choices]


def _draw(choices: list[Choice], random: np.random.Generator) -> Steps:
    weights = np.array([weight for weight, _ in choices])
    return choices[random.choice(len(choices), p=weights / weights.sum())][1]()
