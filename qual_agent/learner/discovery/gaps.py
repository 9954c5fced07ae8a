"""Places that the agent has never been to, and might go."""

import numpy as np

from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Gap
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.history import Trace

GAPS_A_VIEW = 6
MOST_VIEWS = 3  # sets of variables in which gaps are looked for
TRIED, COMPARED = 80, 400  # random places, and visited ones
LEAST_FITTED = 40  # steps since the last interruption, before a trough is looked for
AHEAD = 12.0  # steps of travel beyond the best place so far, up to which a fitted slope is trusted
ROUGH = 0.1  # share of a variable's variance; if a bowl leaves more, the variable does not depend on place alone
VISITED = 2.0  # steps of travel from a place, within which the agent has been there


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
        visited = _places(trace, view, known)[:: len(trace) // COMPARED + 1]
        visited = visited[~np.isnan(visited).any(axis=1)]
        if len(visited):
            places = random.uniform(visited.min(axis=0), visited.max(axis=0), (TRIED, len(view)))
            emptiness = np.abs(places[:, None] - visited).max(axis=2).min(axis=1)
            for _ in range(GAPS_A_VIEW):
                best = int(np.argmax(emptiness))
                gaps.append(Gap(_named(places[best], view, known), float(emptiness[best])))
                emptiness = np.minimum(emptiness, np.abs(places - places[best]).max(axis=1))
        yield
    return gaps if known.hotspots else gaps + (yield from _troughs(trace, known, random))


def _troughs(trace: Trace, known: Knowledge, random: np.random.Generator) -> Sliced[list[Gap]]:
    """Where a magnitude that depends on place alone heads for a trough, or a peak, that has not been reached.

    A distance to something does, and following it down is the quickest way to meet that thing.
    """
    view = known.steering.independent(known.narrowest_first)
    trace = trace.last(min(COMPARED, int(trace.ages[-1]) + 1))
    names = [name for name in known.senses.continuous if name not in {*known.steering.names, *known.still}]
    troughs = []
    for count, name in enumerate(names if view else ()):
        places, values = _places(trace, view, known), trace.series(name)
        seen = ~np.isnan(places).any(axis=1) & ~np.isnan(values)
        if seen.sum() >= LEAST_FITTED and (place := _bottom(places[seen], values[seen], random)) is not None:
            emptiness = float(np.abs(places[seen] - place).max(axis=1).min())
            troughs += [Gap(_named(place, view, known), emptiness, trough=True)] if emptiness > VISITED else []
        if count % 4 == 0:
            yield
    return troughs


def _bottom(places: Floats, values: Floats, random: np.random.Generator) -> Floats | None:
    """The place near the best so far that lies lowest in a fitted bowl, or highest on a dome."""
    middle, (first, second) = places.mean(axis=0), np.triu_indices(places.shape[1])

    def terms(where: Floats) -> Floats:
        where = (where - middle) / AHEAD
        return np.column_stack([np.ones(len(where)), where, where[:, first] * where[:, second]])

    values = values - values.mean()
    weights = np.linalg.lstsq(terms(places), values, rcond=0.01)[0]
    if not np.var(terms(places) @ weights - values) < ROUGH * np.var(values):
        return None
    upward = np.sign(weights[-len(first) :][first == second].sum())
    tried = places[np.argmin(upward * values)] + random.uniform(-AHEAD, AHEAD, (TRIED, len(middle)))
    return np.asarray(tried[np.argmin(upward * terms(tried) @ weights)])


def _places(trace: Trace, view: list[str], known: Knowledge) -> Floats:
    """A row for each step, in steps of travel."""
    return np.column_stack([trace.series(name) for name in view]) / _speeds(view, known)


def _named(place: Floats, view: list[str], known: Knowledge) -> dict[str, float]:
    return dict(zip(view, (place * _speeds(view, known)).tolist(), strict=True))


def _speeds(view: list[str], known: Knowledge) -> Floats:
    return known.steering.speeds[[known.steering.index[name] for name in view]]
