"""Places that are worth a visit: where an unexplained effect began, and where the agent has never been."""

import numpy as np

from qual_agent.learner.discovery.evidence import Evidence
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Gap, Lead
from qual_agent.learner.qualitative.arrays import Indices
from qual_agent.learner.qualitative.conditions import Change
from qual_agent.learner.qualitative.history import Trace

LEADS_AN_EFFECT = 4
GAPS_A_VIEW = 6
MOST_VIEWS = 3  # sets of variables in which gaps are looked for
TRIED, COMPARED = 80, 400  # random places, and visited ones


def find_leads(evidence: Evidence, unexplained: Indices, known: Knowledge) -> list[Lead]:
    effect, steering, senses = evidence.effect, known.steering, known.senses.continuous
    during = evidence.successes
    if isinstance(effect, Change):
        # While a change lasts, the variables that mark its place are the ones that stay put.
        during = np.flatnonzero(np.abs(senses[effect.variable].directions(evidence.trace, effect.variable)) > 0)
    spreads = {}
    for name, speed in zip(steering.names, steering.speeds, strict=True):
        values = evidence.series(name)[during]
        if not np.isnan(values).all():
            spreads[name] = float((np.nanstd(values) + speed) / (senses[name].high - senses[name].low))
    leads = []
    for step in unexplained[-LEADS_AN_EFFECT:]:
        names = (*steering.names, *known.variables.nominal, *known.variables.motors)
        seen = {name: value for name in names if not np.isnan(value := float(evidence.series(name)[step]))}
        leads.append(Lead(effect, seen, spreads, len(unexplained)))
    return leads


def find_gaps(trace: Trace, known: Knowledge, turn: int) -> Sliced[list[Gap]]:
    """The emptiest places in each view, a view being a set of variables that can be steered apart.

    A hand's place on a table is one view, and its place beside an object is another. The gaps differ between them.
    """
    steering, remaining, random = known.steering, known.narrowest_first, np.random.default_rng(turn)
    gaps = []
    for _ in range(MOST_VIEWS):
        if not (view := steering.independent(remaining)):
            break
        remaining = [name for name in remaining if name not in view]
        speeds = steering.speeds[[steering.index[name] for name in view]]
        visited = np.array([trace.series(name)[:: len(trace) // COMPARED + 1] for name in view]).T / speeds
        visited = visited[~np.isnan(visited).any(axis=1)]
        if len(visited):
            places = random.uniform(visited.min(axis=0), visited.max(axis=0), (TRIED, len(view)))
            emptiness = np.abs(places[:, None] - visited).max(axis=2).min(axis=1)
            for _ in range(GAPS_A_VIEW):
                best = int(np.argmax(emptiness))
                gaps.append(Gap(dict(zip(view, (places[best] * speeds).tolist(), strict=True)), float(emptiness[best])))
                emptiness = np.minimum(emptiness, np.abs(places - places[best]).max(axis=1))
        yield
    return gaps
