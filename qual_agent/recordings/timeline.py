"""From things recorded at their own times to the evenly spaced steps that an agent takes."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

EARLIEST = 0.6
"""Periods after the last step. A sooner observation is left out, as from a camera that is faster than the agent."""
LOST_AFTER = 1.75
"""Periods. A longer wait means lost frames. Between the two, it is only the jitter of a clock."""
LONGEST_GAP = 5.5
"""Periods. After a longer silence, of the senses or of the commands, nobody knows what the robot did."""


class Kind(IntEnum):
    """In the order in which entries with one stamp take effect."""

    INTERRUPT = 0
    OBSERVATION = 1
    COMMAND = 2


class Entry(NamedTuple):
    """One thing that was recorded."""

    time: float
    """Seconds."""
    kind: Kind
    values: Mapping[str, float]


class Step(NamedTuple):
    observation: Mapping[str, float]
    command: Mapping[str, float]
    """What was commanded from this observation until the next."""
    interrupted: bool
    """Whether something unknown happened since the step before."""


@dataclass
class _Span:
    """The time from one observation that is taken to the next."""

    observation: Entry
    command: Entry | None
    periods: float = 0.0
    """How long it lasted, or 0 if an interrupt or the end of the recording cut it short."""


def steps_of(entries: Iterable[Entry], period: float) -> Iterator[Step]:
    """Pair each observation with the command that was in force for most of the period after it."""
    interrupted = True
    for span in _spans(entries, period):
        if span.command is None or abs(span.command.time - span.observation.time) > LONGEST_GAP * period:
            interrupted = True
            continue
        yield Step(span.observation.values, span.command.values, interrupted)
        interrupted = not 0 < span.periods < LONGEST_GAP
        if not interrupted and span.periods > LOST_AFTER:
            yield from [Step({}, span.command.values, False)] * (round(span.periods) - 1)


def _spans(entries: Iterable[Entry], period: float) -> Iterator[_Span]:
    span: _Span | None = None
    command: Entry | None = None
    interrupted, due = False, -math.inf
    for entry in entries:
        if entry.kind is Kind.INTERRUPT:
            interrupted = True
        elif entry.kind is Kind.COMMAND:
            command = entry
            if span and entry.time < span.observation.time + period / 2:
                span.command = command
        elif not span or not span.observation.time <= entry.time < due - (1 - EARLIEST) * period:
            if span:
                span.periods = 0.0 if interrupted else (entry.time - span.observation.time) / period
                yield span
            # Keeping to a beat makes 30 Hz give 20 Hz on average, where waiting a period each time would give 15.
            due = due + period if abs(entry.time - due) < period / 2 else entry.time + period
            span, interrupted = _Span(entry, command), False
    if span:
        yield span
