"""The paper's controller: it tests the rules that are likely to work now, and are getting better."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from qual_agent.learner.acting.backchain import Aim, Backchainer
from qual_agent.learner.acting.body import Body, Steps, StuckError
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.reach import Option
from qual_agent.learner.knowledge.records import Hints
from qual_agent.learner.knowledge.rules import SUFFICIENTLY_RELIABLE, Region, Rule
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change

LEAST_WEIGHT = 0.001  # the paper's ε
# The paper leaves the rest open.
YOUNG = 200  # activations in its regions, until which a rule counts as improving as fast as can be
LUCK = 0.2  # a rise in reliability that chance alone often gives a rule's latest tries
EXPLORING, SEARCHING = 0.25, 0.75  # shares of tries that begin anywhere: for a rule with a good cell, and without
LONGEST_HOLD = 20  # steps, of a babbled command


@dataclass(frozen=True)
class PublishedWeights:
    def choose(self, backchainer: Backchainer, hints: Hints, steps: int) -> Steps:
        actor, body = backchainer.actor, backchainer.body
        if not (rules := body.known.rules):
            yield from _babble(actor)
            return
        weights = np.array([weight(rule, body) for rule in rules])
        rule = rules[actor.random.choice(len(rules), p=weights / weights.sum())]
        if actor.random.random() < (EXPLORING if rule.reliability > SUFFICIENTLY_RELIABLE else SEARCHING):
            # A rule that was only ever tried in its best cells would never learn of the others.
            yield from _babble(actor)
            rule = replace(rule, regions=(Region((), rule.tally),))
        with suppress(StuckError):
            if body.holds(rule.effect):
                yield body.rest  # an effect that already holds cannot follow anything
            elif rule.drive and isinstance(rule.effect, Change):
                yield from backchainer.steer([rule.effect])
            else:
                option = Option(rule, rule.regions[0], Plan.of(rule, rule.regions[0], body.known))
                yield from backchainer.invoke(option, Aim(lambda: body.holds(rule.effect)))


def weight(rule: Rule, body: Body) -> float:
    """max(ε, w₁·w₂): the rule's chance of success in the present state, and how fast its reliability is rising."""
    half = max(len(rule.tries) // 2, 1)
    rise = (sum(rule.tries[-half:]) - sum(rule.tries[:half])) / half - LUCK
    if rule.trials < YOUNG and not rule.drive:
        rise = 1.0
    here = (region.tally for region in rule.regions if all(map(body.holds, region.conditions)))
    return max(LEAST_WEIGHT, next(here, rule.elsewhere).estimate * rise) if rise > 0 else LEAST_WEIGHT


def _babble(actor: Actor) -> Iterator[Floats]:
    variables = actor.body.known.variables
    command = actor.random.uniform(variables.low, variables.high)
    for _ in range(actor.random.integers(LONGEST_HOLD) + 1):
        yield command.copy()
