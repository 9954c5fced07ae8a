"""The paper's controller: it tests the rules that are likely to work now, and are getting better."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from qual_agent.learner.acting.backchain import Aim, Backchainer
from qual_agent.learner.acting.body import Body, Steps, StuckError
from qual_agent.learner.acting.plans import Plan
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.reach import Option
from qual_agent.learner.knowledge.records import Hints
from qual_agent.learner.knowledge.rules import Rule
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change

LEAST_WEIGHT = 0.001  # the paper's ε
# The paper leaves the rest open.
BABBLING = 0.1  # share of the choices; without some, no event that lacks a rule would be met
LONGEST_HOLD = 40  # steps, of a babbled command
FEWEST_TRIES = 10  # until which a rule counts as improving as fast as can be


@dataclass(frozen=True)
class PublishedWeights:
    def choose(self, backchainer: Backchainer, hints: Hints, steps: int) -> Steps:
        body, random = backchainer.body, backchainer.actor.random
        rules = body.known.rules
        if not rules or random.random() < BABBLING:
            yield from _babble(backchainer.actor)
            return
        weights = np.array([weight(rule, body) for rule in rules])
        rule = rules[random.choice(len(rules), p=weights / weights.sum())]
        region = max(rule.regions, key=lambda each: each.tally.estimate)
        with suppress(StuckError):
            if body.holds(rule.effect):
                yield body.rest  # an effect that already holds cannot follow anything
            elif rule.drive and isinstance(rule.effect, Change):
                yield from backchainer.steer([rule.effect])
            else:
                option = Option(rule, region, Plan.of(rule, region, body.known))
                yield from backchainer.invoke(option, Aim(lambda: body.holds(rule.effect)))


def weight(rule: Rule, body: Body) -> float:
    """max(ε, w₁·w₂): the rule's chance of success in the present state, and how fast its reliability is rising."""
    here = (region.tally for region in rule.regions if all(map(body.holds, region.conditions)))
    half = len(rule.tries) // 2
    rise = 1.0 if len(rule.tries) < FEWEST_TRIES else (sum(rule.tries[-half:]) - sum(rule.tries[:half])) / half
    return max(LEAST_WEIGHT, next(here, rule.elsewhere).estimate * rise)


def _babble(actor: Actor) -> Iterator[Floats]:
    variables = actor.body.known.variables
    command = actor.random.uniform(variables.low, variables.high)
    for _ in range(actor.random.integers(LONGEST_HOLD) + 1):
        yield command.copy()
