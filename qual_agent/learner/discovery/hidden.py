"""What happened while something was out of sight, worked out from where it was before and after.

A steerable variable that is hidden can be reckoned from those that are seen. If it comes back short of the reckoning,
motion was lost on the way, and whatever else has changed meanwhile is taken to have changed in those very steps.
"""

import numpy as np

from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.history import LONGEST_UNSEEN, Trace

ACCOUNTED = 0.7  # of the lost motion, that the robot must have made; otherwise somebody else moved the thing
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
    rows[:, steering.columns] = np.where(np.isnan(places), reckoned - done * lost * steering.speeds, places)
    columns = [known.variables.column[name] for name in known.still]
    values = rows[:, columns]
    rows[:, columns] = np.where(np.isnan(values), values[0] + done * (values[-1] - values[0]), values)
