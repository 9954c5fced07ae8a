"""Where an effect began that no rule explains."""

import numpy as np

from qual_agent.learner.discovery.evidence import Evidence
from qual_agent.learner.discovery.sites import spread
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.places import GUESSED_WIDTH
from qual_agent.learner.knowledge.records import Lead
from qual_agent.learner.qualitative.arrays import Indices
from qual_agent.learner.qualitative.conditions import Change

LEADS_AN_EFFECT = 4
AHEAD = 0.4 * GUESSED_WIDTH  # steps of travel from a touch to the middle of what was touched, which is often met aslant


def find_leads(evidence: Evidence, unexplained: Indices, known: Knowledge) -> list[Lead]:
    effect, steering, senses = evidence.effect, known.steering, known.senses.continuous
    during, steps = evidence.successes, unexplained[-LEADS_AN_EFFECT:]
    names = (*steering.names, *known.variables.nominal, *known.variables.motors)
    values = np.array([evidence.series(name)[steps] for name in names]).T
    if isinstance(effect, Change) and steering.names:
        # While a change lasts, the variables that mark its place are the ones that stay put.
        during = np.flatnonzero(np.abs(senses[effect.variable].directions(evidence.trace, effect.variable)) > 0)
        # Whatever was set moving lay ahead.
        headings = np.array([evidence.approach(name, steps) for name in steering.names]).T
        paces = np.abs(headings / steering.speeds).max(axis=1, keepdims=True)
        values[:, : len(steering.names)] += AHEAD * headings / np.maximum(paces, 1e-9)
    spreads = {}
    for name in steering.names:
        if not np.isnan(seen := evidence.series(name)[during]).all():
            spreads[name] = spread(name, float(np.nanstd(seen)), known.senses, steering)
    named = ({n: v for n, v in zip(names, row, strict=True) if not np.isnan(v)} for row in values.tolist())
    return [Lead(effect, each, spreads, len(unexplained)) for each in named]
