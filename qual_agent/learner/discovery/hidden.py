"""What happened while something was out of sight, worked out from where it was before and after.

A steerable variable that is hidden can be reckoned from those that are seen. If it comes back short of the reckoning,
motion was lost on the way, and whatever else has changed meanwhile is taken to have changed in those very steps.
"""

import numpy as np

from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Interval
from qual_agent.learner.qualitative.history import LONGEST_UNSEEN, Trace

ACCOUNTED = 0.7  # of the lost motion, that the robot must have made; otherwise somebody else moved the thing
STRAIGHT = 1.3  # times the lost motion; a longer way to make it was several pushes, which cannot be told apart
PUSHED = 0.5  # steps of travel; less is lost in noise
GAPS_A_SLICE = 8


def unveiled(trace: Trace, known: Knowledge) -> Sliced[Trace]:
    """The trace, with such gaps filled in the steerable variables and in those that are mostly still."""
    unseen = np.isnan(trace.rows[:, known.steering.columns])
    partly = np.diff(unseen.any(axis=1).astype(int))
    starts, ends = np.flatnonzero(partly > 0), np.flatnonzero(partly < 0) + 1
    if not len(starts):
        return trace
    rows = trace.rows.copy()
    for count, (start, end) in enumerate(zip(starts, ends[ends > starts[0]], strict=False)):
        if end - start <= min(LONGEST_UNSEEN, trace.ages[end]):
            _fill(rows[start : end + 1], known)
        if count % GAPS_A_SLICE == 0:
            yield
    return Trace(trace.variables, rows, trace.ages)


def _fill(rows: Floats, known: Knowledge) -> None:
    """The first and last rows have every steerable variable."""
    steering = known.steering
    places = rows[:, steering.columns]
    hidden = np.isnan(places).any(axis=0)
    if len(steering.independent(np.compress(~hidden, steering.names))) < len(steering.motors):
        return
    seen = np.flatnonzero(~hidden)
    reckoned = places[0] + (places - places[0])[:, seen] @ steering.followers(tuple(seen.tolist())).T
    lost = (reckoned[-1] - places[-1]) * hidden / steering.speeds
    length = max(float(np.linalg.norm(lost)), 1e-9)
    farthest = np.maximum.accumulate((reckoned - places[0]) / steering.speeds @ lost / length)
    if farthest[-1] < ACCOUNTED * length - 1:
        return
    done = np.clip(1 - (farthest[-1] - farthest) / length, 0, 1)[:, None]
    path = np.linalg.norm(np.diff(reckoned[:, hidden] / steering.speeds[hidden], axis=0), axis=1)
    pushing = np.flatnonzero(np.diff(done[:, 0]))
    if length > PUSHED and path[pushing].sum() > STRAIGHT * length + 1:
        return
    rows[:, steering.columns] = np.where(np.isnan(places), reckoned - done * lost * steering.speeds, places)
    columns = [known.variables.column[name] for name in known.still]
    values = rows[:, columns]
    rows[:, columns] = np.where(np.isnan(values), values[0] + done * (values[-1] - values[0]), values)
    # A flag that says only that the thing is out of sight would pass for a condition of all that it does there.
    flags = rows[:, [known.variables.column[name] for name in known.variables.nominal]]
    for name in np.compress((flags[1:-1] != flags[0]).all(axis=0) & (flags[-1] == flags[0]), known.variables.nominal):
        rows[:, known.variables.column[name]] = rows[0, known.variables.column[name]]
    for name, value in _causes(known).items() if length > PUSHED else ():
        series = rows[1:, known.variables.column[name]]
        series[np.isnan(series) & (np.diff(done[:, 0]) > 0)] = value


def _causes(known: Knowledge) -> dict[str, float]:
    """What sets things moving at a site, each with a value at which it does. It held while motion was lost."""
    ranges: dict[str, list[tuple[float, float]]] = {}
    for rule in known.rules:
        cause, sense = rule.cause, known.senses.continuous.get(rule.cause.variable)
        if sense and known.has_site(rule) and isinstance(rule.effect, Change) and isinstance(cause, Interval):
            ranges.setdefault(cause.variable, []).append((max(cause.low, sense.low), min(cause.high, sense.high)))
    # The narrowest, since the rules are then fitted to these values, and a loose one would loosen the others.
    return {name: sum(min(found, key=lambda ends: ends[1] - ends[0])) / 2 for name, found in ranges.items()}
