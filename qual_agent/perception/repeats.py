"""Telling a camera that repeats itself from a scene that is still."""

import numpy as np

from qual_agent.perception.arrays import Picture

SAMPLE_STRIDE = 8
NOISY_SHARE = 0.2  # Of the pixels. An arm that moves changes fewer than this, and a sensor's noise changes more.
NOISY_FRAMES = 3  # In a row, so that switching a light on is not taken for noise.


class Repeats:
    """A real sensor never gives the same picture twice. A simulated one does, and is then not frozen."""

    def __init__(self) -> None:
        self._last: Picture | None = None
        self._stamp = 0.0
        self._noisy_frames = 0

    def is_repeat(self, frame: Picture, stamp: float) -> bool:
        """Whether a frame is the last one over again. A stamp of zero is no stamp."""
        if stamp and stamp == self._stamp:
            return True
        last, self._last, self._stamp = self._last, frame[::SAMPLE_STRIDE, ::SAMPLE_STRIDE, 1].copy(), stamp
        if last is None or last.shape != self._last.shape:
            return False
        changed = np.count_nonzero(last != self._last)
        if changed:
            self._noisy_frames = self._noisy_frames + 1 if changed > NOISY_SHARE * last.size else 0
        return not changed and self._noisy_frames >= NOISY_FRAMES
