"""Practice choosers: what to do next, when nobody has asked for anything."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from qual_agent.learner.acting.backchain import Backchainer
from qual_agent.learner.acting.body import Steps, StuckError
from qual_agent.learner.acting.exploring import babble, follow, probe, roam, sustained
from qual_agent.learner.acting.reach import Option, missing, options
from qual_agent.learner.knowledge.records import Lead
from qual_agent.learner.knowledge.rules import Rule, Tally
from qual_agent.learner.qualitative.conditions import Change, Value

BABBLING = 30  # steps at a time
FIRST_BABBLING = 200  # steps that are all babbling, so that every motor is tried both ways
# How often each activity is chosen, against a weight of up to PRACTICE for all the rules together.
BABBLE, ROAM, LEADS, PRACTICE = 0.6, 2.0, 6.0, 12.0
FAMILIAR = 6  # tries after which a rule that works is half as interesting
PROBING = 0.5  # share of the practice at a place that tests its edges and its other sides
PAPER_HOLDS = (1, 40)
PAPER_LEAST_WEIGHT = 0.001  # the paper's ε

Choice = tuple[float, Callable[[], Steps]]


class PracticeChooser(Protocol):
    def choose(self, backchainer: Backchainer, leads: Sequence[Lead], steps: int) -> Steps:
        """The next activity. `steps` is the agent's age."""


@dataclass(frozen=True)
class MostToLearn:
    """Go where there is most to learn: to new or failing rules, to surprises, and to states seldom seen."""

    def choose(self, backchainer: Backchainer, leads: Sequence[Lead], steps: int) -> Steps:
        body = backchainer.body
        choices: list[Choice] = [(BABBLE, partial(babble, backchainer.actor, BABBLING))]
        if steps >= FIRST_BABBLING:
            choices.append((ROAM, partial(self._wander, backchainer)))
            open_leads = [lead for lead in leads if not body.holds(lead.effect)]
            weighed = [(self._surprise(lead, backchainer), partial(follow, backchainer, lead)) for lead in open_leads]
            choices += _sharing(LEADS, weighed)
            rules = [rule for rule in body.known.rules if not body.holds(rule.effect)]
            choices += _sharing(
                PRACTICE, [(self._interest(r, backchainer), partial(self._test, backchainer, r)) for r in rules]
            )
        return _draw(choices, backchainer.actor.random)

    def _surprise(self, lead: Lead, backchainer: Backchainer) -> float:
        """An effect that has been seen often and still has no rule is probably not the agent's doing."""
        return (0.1 if backchainer.body.known.rules_for(lead.effect) else 2.0) / max(lead.sightings / 5, 1) ** 2

    def _interest(self, rule: Rule, backchainer: Backchainer) -> float:
        recent = Tally(sum(rule.tries[-8:]), len(rule.tries[-8:]))
        interest = 5 / (1 + len(rule.tries) / FAMILIAR) + 2 * recent.estimate * (1 - recent.estimate)
        # What merely follows from moving is exercised by everything else.
        return interest * (0.02 if rule.cause.variable in backchainer.body.known.steering.motors else 1.0)

    def _test(self, backchainer: Backchainer, rule: Rule) -> Steps:
        random = backchainer.actor.random
        follows_motion = rule.cause.variable in backchainer.body.known.steering.motors
        if not follows_motion and random.random() < PROBING:
            ways = _ways(backchainer, rule)
            return probe(backchainer, ways[random.integers(len(ways))]) if ways else babble(backchainer.actor, 0)
        return practise(backchainer, rule)

    def _wander(self, backchainer: Backchainer) -> Steps:
        """Roam, and where some nominal value is seldom seen, mostly with that value in force."""
        body, random = backchainer.body, backchainer.actor.random
        shares = body.known.senses.shares
        values = {
            rule.effect: shares[rule.effect.variable].get(rule.effect.value, 0.0)
            for rule in body.known.rules
            if isinstance(rule.effect, Value)
        }
        rare = [value for value, share in values.items() if random.random() > 1.5 * share and not missing(value, body)]
        if rare and random.random() < 0.7:
            with suppress(StuckError):
                yield from backchainer.achieve([rare[random.integers(len(rare))]])
        careful = bool(rare) and random.random() < 0.5
        for _ in range(3 if rare else 1):
            yield from (
                roam(backchainer, careful) if body.known.steering.names else babble(backchainer.actor, BABBLING // 3)
            )


@dataclass(frozen=True)
class PublishedWeights:
    """The paper's controller: a rule's weight is its chance of success now, times how fast that chance is rising."""

    def choose(self, backchainer: Backchainer, leads: Sequence[Lead], steps: int) -> Steps:
        actor = backchainer.actor
        choices: list[Choice] = [
            (
                max(PAPER_LEAST_WEIGHT, self._chance(rule, backchainer) * self._rise(rule)),
                partial(practise, backchainer, rule),
            )
            for rule in backchainer.body.known.rules
        ]
        total = sum(weight for weight, _ in choices)
        choices.append((total / 2 or 1.0, partial(babble, actor, BABBLING, PAPER_HOLDS)))
        return _draw(choices, actor.random)

    def _chance(self, rule: Rule, backchainer: Backchainer) -> float:
        here = (region.tally for region in rule.regions if all(map(backchainer.body.holds, region.conditions)))
        return next(here, rule.elsewhere).estimate

    def _rise(self, rule: Rule) -> float:
        half = len(rule.tries) // 2
        return float(np.mean(rule.tries[half:]) - np.mean(rule.tries[:half])) if half > 1 else 1.0


def practise(backchainer: Backchainer, rule: Rule) -> Steps:
    """One whole try of a rule, just as a goal would use it."""
    with suppress(StuckError):
        if rule.drive and isinstance(rule.effect, Change):
            yield from backchainer.steer([rule.effect])
        elif ways := _ways(backchainer, rule):
            way = ways[backchainer.actor.random.integers(len(ways))]
            yield from backchainer.invoke(way, sustained(backchainer, rule.effect))


def _ways(backchainer: Backchainer, rule: Rule) -> list[Option]:
    return [option for _, option in options(rule.effect, backchainer.body, ()) if option.rule is rule]


def _sharing(most: float, choices: Sequence[Choice]) -> list[Choice]:
    scale = most / max(most, sum(weight for weight, _ in choices))
    return [(weight * scale, activity) for weight, activity in choices]


def _draw(choices: list[Choice], random: np.random.Generator) -> Steps:
    weights = np.array([weight for weight, _ in choices])
    return choices[random.choice(len(choices), p=weights / weights.sum())][1]()
