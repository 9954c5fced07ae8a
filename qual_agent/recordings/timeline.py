"""From things recorded at their own times to the evenly spaced steps that an agent takes."""

from collections.abc import Iterable, Iterator, Mapping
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


def steps_of(entries: Iterable[Entry], period: float) -> Iterator[Step]:
    """Pair each observation with the command that followed it, or else with one that still held."""
    interrupted = True
    for (observation, command, changed), wait in _spans(entries, period):
        interrupted |= changed
        if command is None or abs(command.time - observation.time) > LONGEST_GAP * period:
            interrupted = True
            continue
        yield Step(observation.values, command.values, interrupted)
        interrupted = not 0 < wait < LONGEST_GAP
        if not interrupted and wait > LOST_AFTER:
            yield from [Step({}, command.values, False)] * (round(wait) - 1)


def _spans(entries: Iterable[Entry], period: float) -> Iterator[tuple[tuple[Entry, Entry | None, bool], float]]:
    """Each observation taken, its command and whether an interrupt came before it; and the periods until the next."""
    taken: Entry | None = None
    command: Entry | None = None
    interrupt_before = interrupt_since = False
    due = 0.0
    for entry in entries:
        if entry.kind is Kind.INTERRUPT:
            interrupt_since = True
        elif entry.kind is Kind.COMMAND:
            command = entry
        elif taken is None or not taken.time <= entry.time < due - (1 - EARLIEST) * period:
            if taken is not None:
                yield (taken, command, interrupt_before), (entry.time - taken.time) / period
            # Keeping to a beat makes 30 Hz give 20 Hz on average, where waiting a period each time would give 15.
            due = due + period if abs(entry.time - due) < period / 2 else entry.time + period
            taken, interrupt_before, interrupt_since = entry, interrupt_since, False
    if taken is not None:
        yield (taken, command, interrupt_before), 0.0
