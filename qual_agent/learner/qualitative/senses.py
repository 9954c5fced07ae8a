"""What has been measured about each sense, and the change detectors that measure it."""

import math
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Value
from qual_agent.learner.qualitative.history import Trace

MIN_READINGS = 30
MAX_SPAN = 8  # steps over which a slow change may add up
MAX_NOMINAL_VALUES = 32  # the commonest values of a nominal variable that can be effects
SIGMAS = 4.0  # of a difference of two readings: about one false change in 15,000 steps
# Pixels stay perfectly still and then jump, so a change must also be a real part of the range or of a fast step.
PART_OF_RANGE, PART_OF_STEP = 0.01, 0.4
LARGEST_GRAIN = 0.025  # of the range; coarser steps are the variable's own, not rounding
BUSY = 0.3  # share of the time above which a change in a variable is nothing unusual
LONG_SPAN, AT_REST = 40, 0.25  # steps, and the least share of such stretches over which a still variable stays put
SLOW = 0.2  # of a fast step: the slowest motion that should still read as a change


@dataclass(frozen=True)
class Sense:
    """One continuous variable, in its own unit."""

    noise: float  # standard deviation of a reading
    threshold: float  # the least difference that is a change
    span: int  # steps between the two readings that are compared
    low: float  # the range in which it has been seen
    high: float
    mostly_still: bool = False  # it stays put for long stretches, so that a change in it is worth explaining

    def directions(self, trace: Trace, name: str) -> Floats:
        """The direction of change at each step: 1, -1, 0, or NaN where it is not known."""
        change = trace.change(name, self.span)
        return np.where(trace.ages > 0, np.sign(change) * (np.abs(change) > self.threshold), np.nan)


@dataclass(frozen=True)
class Senses:
    """All that acting knows about the senses."""

    continuous: dict[str, Sense] = field(default_factory=dict)
    shares: dict[str, dict[int, float]] = field(default_factory=dict)  # of the time, for each nominal value
    delay: int = 0  # steps that a command waits before it begins to act
    inertia: float = 0.0  # the share of a speed that is left one step later
    relearning: int = 0  # reviews left in which to regain a motor that has stopped steering, before doing without it

    @property
    def latency(self) -> int:
        """Steps from a command until most of its effect shows."""
        return self.delay + math.ceil(1 / (1 - self.inertia))

    def value(self, name: str, value: int) -> Value:
        """A nominal value, which reads as true or false if the variable has had no others."""
        return Value(name, value, boolean={value, *self.shares.get(name, ())} <= {0, 1})


class ChangeDetector(Protocol):
    """Decides what counts as a change."""

    @property
    def max_delay(self) -> int:
        """The longest delay from command to effect, in steps, that is looked for."""

    def measure(self, trace: Trace, name: str) -> Sense | None:
        """Nothing, while the variable has been seen too little."""


@dataclass(frozen=True)
class MeasuredChange:
    """A change is what exceeds the measured noise and rounding."""

    max_delay: int = 10

    def measure(self, trace: Trace, name: str) -> Sense | None:
        values = trace.series(name)
        steps = values - trace.series(name, 1)
        bends = np.abs(np.diff(steps))
        bends = bends[~np.isnan(bends)]
        if len(bends) < MIN_READINGS:
            return None
        low, high = _range(values[~np.isnan(values)])
        moves = np.abs(steps)
        moves = np.sort(moves[(moves > 1e-9 * (high - low)) & (moves <= high - low)])
        if not len(moves):
            return Sense(0.0, PART_OF_RANGE * (high - low), 1, low, high)
        grain = _grain(moves, LARGEST_GRAIN * (high - low))
        fast = float(moves[max(len(moves) - 3 - len(steps) // 500, len(moves) // 2)])
        # Second differences cancel steady motion. Those far beyond their median are starts and stops.
        calm = bends[bends <= 4.5 * max(float(np.median(bends)), grain / 2)]
        noise = max(math.sqrt(float(np.mean(calm**2)) / 6), grain / math.sqrt(12))
        threshold = max(SIGMAS * math.sqrt(2) * noise, min(PART_OF_RANGE * (high - low), PART_OF_STEP * fast))
        return Sense(noise, threshold, min(math.ceil(threshold / (SLOW * fast)), MAX_SPAN), low, high)


@dataclass(frozen=True)
class FixedChange:
    """The paper's detector: a fixed threshold on the change in one step, with no allowance for noise or delay."""

    threshold: float = 0.001
    max_delay: int = 0

    def measure(self, trace: Trace, name: str) -> Sense | None:
        sense = MeasuredChange().measure(trace, name)
        return sense and replace(sense, noise=0.0, threshold=self.threshold, span=1)


def with_stillness(sense: Sense, trace: Trace, name: str) -> Sense:
    """The sense, marked as mostly still if it seldom changes and does not creep either."""
    creep = np.abs(trace.change(name, LONG_SPAN))
    at_rest = np.sum(creep <= sense.noise + sense.threshold / 20) >= AT_REST * np.sum(creep >= 0)
    return replace(sense, mostly_still=bool(at_rest and np.mean(np.abs(sense.directions(trace, name)) > 0) < BUSY))


def nominal_shares(trace: Trace, name: str) -> dict[int, float]:
    values = trace.series(name)
    found, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    commonest = np.sort(np.argsort(-counts, kind="stable")[:MAX_NOMINAL_VALUES])
    return {int(found[index]): float(counts[index] / counts.sum()) for index in commonest}


def _grain(moves: Floats, largest: float) -> float:
    """The unit to which readings are rounded: the smallest common move, if most moves are multiples of it."""
    sizes, counts = np.unique(np.round(moves / largest, 6) * largest, return_counts=True)
    common = sizes[(counts >= max(0.05 * len(moves), 3)) & (sizes > 0) & (sizes < largest)]
    if not len(common):
        return 0.0
    multiples = moves / common[0]
    return float(common[0]) if np.mean(np.abs(multiples - np.round(multiples)) < 0.01) > 0.6 else 0.0


def _range(values: Floats) -> tuple[float, float]:
    """The range of the values, without wild readings."""
    low, high = np.quantile(values, [0.02, 0.98])
    if high > low:
        values = values[np.abs(values - (low + high) / 2) <= 20 * (high - low)]
    return float(values.min()), float(values.max())
