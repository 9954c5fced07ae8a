"""A first pass over a recording, to find what an agent must be told before it can watch."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from qual_agent.errors import InputError
from qual_agent.recordings.timeline import Entry, Kind

SAMPLES_KEPT = 1_000
"""Enough for a median, in the same memory however long the recording."""
WILD = 10_000
"""Times a motor's usual command. A larger one would become the end of its range, to which the agent then drives it."""
MOST_NAMES = 10_000
"""Far more than an agent takes. A recording with more has a new name in every message."""


@dataclass(frozen=True)
class Survey:
    motors: dict[str, tuple[float, float]]
    """The lowest and highest command that each motor was given."""
    variables: list[str]
    flags: list[str]
    """The variables that were only ever 0 or 1."""
    period: float
    """The usual seconds between observations."""


def survey(entries: Iterable[Entry]) -> Survey:
    motors: dict[str, tuple[float, float]] = {}
    variables: dict[str, set[float] | None] = {}
    spacings: list[float] = []
    sizes: dict[str, list[float]] = defaultdict(list)
    last = math.inf
    for time, kind, values in entries:
        if kind is Kind.COMMAND:
            for name, value in values.items():
                low, high = motors.get(name, (value, value))
                motors[name] = min(low, value), max(high, value)
                if value and len(sizes[name]) < SAMPLES_KEPT:
                    sizes[name].append(abs(value))
        elif kind is Kind.OBSERVATION:
            if time > last and len(spacings) < SAMPLES_KEPT:
                spacings.append(time - last)
            last = time
            for name, value in values.items():
                if (seen := variables.setdefault(name, set())) is not None and math.isfinite(value):
                    variables[name] = seen | {value} if value in (0, 1) else None
        if len(motors) + len(variables) > MOST_NAMES:
            raise InputError(f"The recording has more than the limit of {MOST_NAMES:,} names")
    if not spacings or not variables:
        raise InputError("The recording has no two observations at different times")
    if not motors:
        raise InputError("The recording has no commands")
    for name, some in sizes.items():
        usual, extreme = statistics.quantiles([0, *some], n=10, method="inclusive")[-1], max(motors[name], key=abs)
        if abs(extreme) > WILD * usual:
            raise InputError(
                f'The recording commands "{name}" to {extreme:g}, and mostly to no more than {usual:g}. '
                "Take that command out."
            )
    flags = [name for name, seen in variables.items() if seen]
    # Three figures, since a stamp's rounding should not make 0.05 into 0.04999995.
    return Survey(motors, list(variables), flags, float(f"{statistics.median(spacings):.3g}"))
