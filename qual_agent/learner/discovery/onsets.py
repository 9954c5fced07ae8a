"""Which beginnings of a change are worth explaining: not flickers, leaps or the by-products of something else."""

import numpy as np

from qual_agent.learner.qualitative.arrays import Flags, Floats, Indices, earlier
from qual_agent.learner.qualitative.conditions import Change
from qual_agent.learner.qualitative.history import Trace
from qual_agent.learner.qualitative.senses import Senses

MEASURED = 2  # steps beyond those that detect a change, over which its size is taken
LEAP = 0.15  # of a variable's range, in one step
GOES_ON = 0.1  # of that step; a motion that adds more in the next is merely quick
MOSTLY_LEAPS = 0.7  # share of its onsets above which leaping is just how a variable moves
CLEAR = 1.3  # thresholds that a change must add up to; the false ones that noise makes barely pass one
LEADING = 0.8  # of the largest motion that began with it, each measured in its own thresholds
ALWAYS_WITH_OTHERS = 15  # onsets, none of them leading, after which a change is taken to be the lesser of a pair
TYPICAL, FAINT = 0.85, 0.4  # the quantile of the sizes that is typical, and the share of it that is too faint to count


def sizes_of(change: Change, trace: Trace, senses: Senses) -> Floats:
    """For each step, the fastest that the change runs from there on for a few steps."""
    span = senses.continuous[change.variable].span + MEASURED
    moved = np.nan_to_num(change.sign * trace.change(change.variable, span)) / span
    return np.asarray(np.maximum.reduce([earlier(moved, -ahead) for ahead in range(span)]))


def clear_onsets(onsets: Indices, sizes: Floats, change: Change, trace: Trace, senses: Senses) -> Indices:
    sense = senses.continuous[change.variable]
    # Among ordinary motions, a leap across much of the range is somebody else's doing, or a misreading.
    steps = change.sign * trace.change(change.variable, 1)
    leaps = steps[onsets] > LEAP * (sense.high - sense.low) + sense.threshold
    leaps &= ~(earlier(steps, -1)[onsets] > GOES_ON * steps[onsets])
    if leaps.sum() < MOSTLY_LEAPS * len(leaps):
        onsets = np.compress(~leaps, onsets)
    onsets = np.compress(sizes[onsets] * (sense.span + MEASURED) > CLEAR * sense.threshold, onsets)
    if sense.mostly_still and sense.threshold:
        leading = np.compress(_leads_the_others(onsets, change.variable, trace, senses), onsets)
        onsets = leading if len(leading) > 1 or len(onsets) < ALWAYS_WITH_OTHERS else onsets
    if not len(onsets):
        return onsets
    typical = np.sort(sizes[onsets])[round(TYPICAL * (len(onsets) - 1))]
    return np.compress(sizes[onsets] >= FAINT * typical, onsets)


def _leads_the_others(onsets: Indices, name: str, trace: Trace, senses: Senses) -> Flags:
    """When several things that are mostly still begin to move at once, the lesser motions are by-products."""
    still = {each: sense for each, sense in senses.continuous.items() if sense.mostly_still and sense.threshold}
    columns = [trace.variables.column[each] for each in still]
    before = np.maximum(onsets - np.minimum(still[name].span, trace.ages[onsets]), 0)
    after = np.minimum(onsets + 1, len(trace) - 1)
    after = np.where(trace.ages[after] > 0, after, onsets)
    moves = np.abs(trace.rows[after][:, columns] - trace.rows[before][:, columns])
    moves = np.nan_to_num(moves / [sense.threshold for sense in still.values()])
    return np.asarray(moves[:, list(still).index(name)] >= LEADING * moves.max(axis=1))
