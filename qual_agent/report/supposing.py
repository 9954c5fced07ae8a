"""States in which to ask the acting code what it would do, with no robot at hand."""

import math
from collections.abc import Mapping

from qual_agent.learner.acting.body import Body
from qual_agent.learner.knowledge.knowledge import Knowledge


def typical_state(known: Knowledge) -> dict[str, float]:
    """Each magnitude in the middle of its range, and each nominal variable at its commonest value."""
    senses = known.senses
    middles = {name: (sense.low + sense.high) / 2 for name, sense in senses.continuous.items()}
    commonest = {name: max(shares, key=shares.__getitem__) for name, shares in senses.shares.items() if shares}
    return dict.fromkeys(known.variables.sensed, math.nan) | middles | commonest


def body_in(state: Mapping[str, float], known: Knowledge) -> Body:
    """A body at rest that has just seen this state."""
    body = Body(known)
    body.observe(known.variables.read(state))
    return body
