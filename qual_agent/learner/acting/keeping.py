"""Leaving the world fit for more practice: what was moved one way is better moved back than further."""

import math
from collections.abc import Sequence

from qual_agent.learner.acting.body import Body
from qual_agent.learner.qualitative.conditions import Change, Condition, Effect, Interval, Value

# How steeply an effect loses favour as its variable goes from the middle of a range to the edge that it heads for.
WITHIN_SEEN, WITHIN_KEPT = 1.5, 5.0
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
