"""Leaving the world fit for more practice: what was moved one way is better moved back than further."""

import math
from collections.abc import Sequence

import numpy as np

from qual_agent.learner.acting.body import Body, Steps
from qual_agent.learner.acting.startle import back_off
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Condition, Effect, Interval, Value

# How steeply an effect loses favour as its variable goes from the middle of a range to the edge that it heads for.
WITHIN_SEEN, WITHIN_KEPT = 1.5, 5.0
WORSE = 3.0  # changes that can just be seen; fewer may be the by-product of a push that is along the edge
AGAINST_KEPT = 0.01  # the favour of an effect that undoes a nominal value which is to be kept


def favour(effect: Effect, body: Body, keep: Sequence[Condition]) -> float:
    """A factor on the chance of practising an effect now. It is 1 where nothing speaks for or against it."""
    kept = next((each for each in keep if each.variable == effect.variable), None)
    if isinstance(effect, Value):
        return AGAINST_KEPT if isinstance(kept, Value) and kept != effect else 1.0
    sense = body.known.senses.continuous[effect.variable]
    low, high, steepness = sense.low, sense.high, WITHIN_SEEN
    if isinstance(kept, Interval):
        width = sense.high - sense.low
        low = kept.low if kept.above else kept.high - width
        high, steepness = (kept.high if kept.below else kept.low + width), WITHIN_KEPT
    offset = (2 * body.value(effect.variable) - low - high) / ((high - low) or 1.0)
    return 1.0 if math.isnan(offset) else min(math.exp(-steepness * effect.sign * max(min(offset, 2), -2)), 3.0)


def entered(entry: Change, body: Body) -> list[tuple[Effect, int]]:
    """The effects of entering a region this way, each with how often it has followed."""
    regions = ((rule.effect, region) for rule in body.known.rules for region in rule.regions)
    return [(effect, region.tally.successes) for effect, region in regions if region.entry == entry]


def until_worse(body: Body, keep: Sequence[Condition], steps: Steps) -> Steps:
    """Back off from whatever takes a magnitude that is to be kept further out of its interval."""
    kept = [each for each in keep if isinstance(each, Interval) and each.variable in body.known.still]
    least = _outside(kept, body)
    for command in steps:
        yield command
        if kept and body.known.steering.names:
            least = np.fmin(least, outside := _outside(kept, body))
            if (outside > least + WORSE).any():
                yield from back_off(body, command)
                return


def _outside(kept: Sequence[Interval], body: Body) -> Floats:
    """How far each magnitude is out of its interval, in the least changes that can be seen."""
    distances = [max(each.low - body.value(each.variable), body.value(each.variable) - each.high, 0) for each in kept]
    return np.divide(distances, [body.known.senses.continuous[each.variable].threshold or 1.0 for each in kept])
