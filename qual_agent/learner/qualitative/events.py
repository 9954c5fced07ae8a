"""Events: the qualitative values that variables took on in the latest step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from qual_agent.learner.qualitative.conditions import Change, Condition, Interval, quoted
from qual_agent.learner.qualitative.history import Trace
from qual_agent.learner.qualitative.landmarks import Landmark, QuantitySpace
from qual_agent.learner.qualitative.senses import MAX_SPAN, Senses

EVENT_STEPS = MAX_SPAN + 2  # of history, to tell the directions of change in the last two


@dataclass(frozen=True)
class Arrival:
    """A magnitude or a motor reached a landmark, or jumped over it."""

    variable: str
    landmark: Landmark

    def __str__(self) -> str:
        return f"{quoted(self.variable)} at {self.landmark}"


Event = Condition | Arrival


def latest_events(trace: Trace, senses: Senses, space: Callable[[str], QuantitySpace]) -> Iterator[Event]:
    if len(trace) < 2 or trace.ages[-1] == 0:
        return

    for name, before, now in zip(trace.variables.names, *trace.rows[-2:].tolist(), strict=True):
        if np.isnan(before + now):
            continue
        if name in trace.variables.nominal:
            if now != before:
                yield senses.value(name, int(now))
            continue
        for value in space(name).reached(before, now):
            above, below = space(name).bounds(value)
            yield Arrival(name, above) if above is not None and value % 2 else Interval(name, above, below)
        if sense := senses.continuous.get(name):
            was, sign = sense.directions(trace, name)[-2:]
            if abs(sign - was) > 0:
                yield Change(name, int(sign))
