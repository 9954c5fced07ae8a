"""Ending on Ctrl-C or SIGTERM between two steps, when the agent is whole and can be saved."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SIGNAL_EXIT_BASE = 128
"""A shell reports a program that a signal ended as this plus the signal's number."""


@contextmanager
def deferred_signals() -> Iterator[Callable[[], None]]:
    """Hold the ending signals back. The function given raises SystemExit if one has come."""
    received: list[int] = []

    def stop_if_asked() -> None:
        if received:
            sys.exit(SIGNAL_EXIT_BASE + received[0])

    # A signal that was being ignored, as under nohup, stays ignored.
    heeded = [number for number in ENDING_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda came, _: received.append(came)) for number in heeded}
    try:
        yield stop_if_asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
