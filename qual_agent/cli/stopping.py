"""Ending on Ctrl-C or SIGTERM between two steps, when the agent is whole and can be saved."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from qual_agent.signals import ending_signals

SIGNAL_EXIT_BASE = 128
"""A shell reports a program that a signal ended as this plus the signal's number."""


@contextmanager
def deferred_signals() -> Iterator[Callable[[], None]]:
    """Hold the ending signals back. The function given raises SystemExit if one has come."""
    received: list[int] = []

    def stop_if_asked() -> None:
        if received:
            sys.exit(SIGNAL_EXIT_BASE + received[0])

    before = {number: signal.signal(number, lambda came, _: received.append(came)) for number in ending_signals()}
    try:
        yield stop_if_asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
