"""Keeping work to some of the machine's cores."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from qual_agent.errors import InputError


@contextmanager
def on_core(core: int | None) -> Iterator[None]:
    """Keep this thread to one core for a while, and for good the threads and processes that it starts meanwhile."""
    if core is None:
        yield
        return
    before = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {core})
    except (OSError, OverflowError) as error:
        raise InputError(f"This program cannot run on core {core}") from error
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
