"""Readings that no working sensor gave, such as a driver's 1e9 for "no echo"."""

import numpy as np

from qual_agent.learner.qualitative.arrays import Floats, Indices
from qual_agent.learner.qualitative.history import MAX_GAP
from qual_agent.learner.qualitative.senses import Senses
from qual_agent.learner.qualitative.variables import Variables

WILD = 1_000  # times the largest size that a variable is known to have had
LARGEST_NOMINAL = 1e6  # nominal values are small integers


class GlitchFilter:
    """Takes a wild reading as not seen. A magnitude that stays wild for longer than a gap is bridged is believed."""

    def __init__(self, variables: Variables):
        self._names = variables.continuous
        self._senses: Senses | None = None
        self._measured = np.zeros(len(self._names))  # each magnitude's largest size, or 0 until it is measured
        self.interrupt()

    def interrupt(self) -> None:
        self._seen: Floats = np.zeros(
            len(self._names)
        )  # the largest since then, which stand in until they are measured
        self._wild_for: Indices = np.zeros(len(self._names), dtype=np.intp)

    def __call__(self, readings: Floats, senses: Senses) -> Floats:
        if senses is not self._senses:
            self._senses = senses
            self._measured[:] = [max(-s.low, s.high) if s else 0.0 for s in map(senses.continuous.get, self._names)]
        sizes, nominal = np.abs(readings[: len(self._names)]), np.abs(readings[len(self._names) :])
        known = np.where(self._measured > 0, self._measured, self._seen)
        wild = (sizes > WILD * known) & (known > 0)
        self._wild_for = (self._wild_for + 1) * wild
        wild &= self._wild_for <= MAX_GAP
        self._seen = np.fmax(self._seen, sizes * ~wild)
        return np.where(np.concatenate([wild, nominal > LARGEST_NOMINAL]), np.nan, readings)
