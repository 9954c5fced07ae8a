"""Showing a long run: a bar with the time left on a terminal, and plain lines anywhere else."""

import os
import sys
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

PLAIN_UPDATES = 10
"""How many lines stand in for the bar when the output is piped."""


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Carry on in silence. That a reader such as `head` has left is no reason to lose an agent."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Display:
    """One bar at a time, with lines of text scrolling above it."""

    def __init__(self) -> None:
        # Variables' names come from users, so nothing in a line may be read as markup.
        self._console = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        self._progress = Progress(
            *columns, "left", console=self._console, transient=True, disable=not self._console.is_terminal
        )
        self._bar = self._progress.add_task("Starting", total=None)
        self._stage, self._total, self._parts_told = "", 1, 0

    def begin(self, stage: str, total: int) -> None:
        """Start the bar afresh, for a stage such as "Learning"."""
        self._stage, self._total, self._parts_told = stage, max(total, 1), 0
        self._progress.reset(self._bar, description=stage, total=total)

    def update(self, done: int) -> None:
        self._progress.update(self._bar, completed=done)
        if not self._console.is_terminal and (parts := done * PLAIN_UPDATES // self._total) > self._parts_told:
            self._parts_told = parts
            self.say(f"{self._stage}: {done:,} of {self._total:,}")

    def say(self, line: str) -> None:
        self._console.print(line)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._progress.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._console.is_terminal:
            self._progress.stop()
