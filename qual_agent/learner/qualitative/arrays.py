"""The array types that the learner passes around, and two operations on time series."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def earlier(series: NDArray[Any], steps: int) -> NDArray[Any]:
    """What a series held `steps` before each step, or after it if negative. The ends repeat."""
    count = min(abs(steps), len(series))
    if steps >= 0:
        return np.concatenate([np.repeat(series[:1], count, axis=0), series[: len(series) - count]])
    return np.concatenate([series[count:], np.repeat(series[-1:], count, axis=0)])


def any_between(flags: Flags, steps: Indices, first: int, last: int) -> Flags:
    """For each of `steps`, whether a flag is set from `first` to `last` steps after it, both included."""
    return np.asarray(np.take(flags, steps[:, None] + np.arange(first, last + 1), mode="clip").any(axis=1))
