"""From things recorded at their own times to the evenly spaced steps that an agent takes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from qual_agent.pacing import LONGEST_GAP, Pacer

LOST_AFTER = 1.75
"""Periods. A longer wait means lost frames. Between the two, it is only the jitter of a clock."""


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
    """How long it lasted, or 0 if a break or the end of the recording cut it short."""


def steps_of(entries: Iterable[Entry], period: float) -> Iterator[Step]:
    """Pair each observation with the command that was in force for most of the period after it."""
    interrupted = True
    for span in _spans(entries, period):
        if span.command is None or abs(span.command.time - span.observation.time) > LONGEST_GAP * period:
            interrupted = True
            continue
        yield Step(span.observation.values, span.command.values, interrupted)
        interrupted = not span.periods
        if span.periods > LOST_AFTER:
            yield from [Step({}, span.command.values, False)] * (round(span.periods) - 1)


def _spans(entries: Iterable[Entry], period: float) -> Iterator[_Span]:
    span: _Span | None = None
    command: Entry | None = None
    pacer = Pacer(period)
    for entry in entries:
        if entry.kind is Kind.INTERRUPT:
            pacer.interrupt()
        elif entry.kind is Kind.COMMAND:
            command = entry
            if span and entry.time < span.observation.time + period / 2:
                span.command = command
        elif beat := pacer.take(entry.time):
            if span:
                span.periods = 0.0 if beat.broken else beat.seconds / period
                yield span
            span = _Span(entry, command)
    if span:
        yield span
