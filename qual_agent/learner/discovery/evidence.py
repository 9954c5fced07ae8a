"""What memory says about one effect: when it began, when it could have begun and did not, and what held then."""

from collections.abc import Mapping

import numpy as np

from qual_agent.learner.discovery.cuts import Cut, best_cut, evidence
from qual_agent.learner.discovery.onsets import clear_onsets, sizes_of
from qual_agent.learner.knowledge.rules import SOON, Tally
from qual_agent.learner.qualitative.arrays import Flags, Floats, Indices, any_between, earlier
from qual_agent.learner.qualitative.conditions import Change, Effect, Value
from qual_agent.learner.qualitative.history import Trace
from qual_agent.learner.qualitative.senses import Senses

LATEST_ONSETS = 200  # older ones are forgotten, as the paper's activations are
QUIET = 3  # steps without a change, or without a cause, after which the next counts as new
RECOVERY = 10  # steps after a nominal variable has changed, in which its not changing is no evidence
MOST_FAILURES = 1_000  # compared at once; more are thinned evenly

Candidate = dict[str, Cut]  # a conjunction under test: the cause and the context, not yet told apart


class Evidence:
    """Successes are the steps at which the effect began. Failures are those at which it was absent, and stayed so."""

    def __init__(self, trace: Trace, senses: Senses, effect: Effect):
        self.trace, self.senses, self.effect = trace, senses, effect
        name = effect.variable
        if isinstance(effect, Change):
            sense = senses.continuous[name]
            values, self.span = sense.directions(trace, name), sense.span
            self.holding: Flags = values == effect.sign
        else:
            values, self.span = trace.series(name), 0
            self.holding = values == effect.value
        self.absent: Flags = ~np.isnan(values) & ~self.holding
        could_begin = earlier(self.absent, 1) & (trace.ages > 0)
        onsets = np.flatnonzero(could_begin & self.holding)
        self.sizes = np.zeros(len(trace))
        self._recovering = np.zeros(len(trace), dtype=bool)
        if isinstance(effect, Change) and len(onsets):
            self.sizes = sizes_of(effect, trace, senses)
            onsets = clear_onsets(
                onsets[~any_between(self.holding, onsets, -QUIET, -1)], self.sizes, effect, trace, senses
            )
        self.successes: Indices = onsets[-LATEST_ONSETS:]
        self.start = int(self.successes[0]) if len(onsets) > LATEST_ONSETS else 0
        failing = could_begin & self.absent
        if isinstance(effect, Value):
            # A switch that has just flipped does not flip again merely because it is still being worked.
            # Where that is most of what there is to see, the value simply does not last, and it all counts.
            lately = np.convolve(values != earlier(values, 1), np.ones(RECOVERY))[: len(trace)] > 0
            if 2 * np.sum(lately & failing) < np.sum(failing):
                self._recovering = lately & (trace.ages >= RECOVERY)
                failing &= ~self._recovering
        self.failures: Indices = self.start + np.flatnonzero(failing[self.start :])
        self.lag = 0
        self._series: dict[tuple[str, int], Floats] = {}

    def drop_repeats(self, tolerances: Mapping[str, float]) -> None:
        """Keep only the failures at which one of these variables had lately moved. The rest say the same again."""
        moved = np.zeros(len(self.trace), dtype=bool)
        for name, tolerance in tolerances.items():
            moved |= np.abs(self.trace.change(name, 1)) > tolerance
        self.failures = self.failures[any_between(moved, self.failures, -QUIET - self.senses.delay, 0)]

    def series(self, name: str) -> Floats:
        """A variable as it was when it could have borne on each step, given that the effect shows `lag` steps late."""
        if (name, self.lag) not in self._series:
            lag = self.lag + (name not in self.senses.continuous)
            lag += self.senses.delay * (name in self.trace.variables.motors)
            self._series[name, self.lag] = self.trace.series(name, lag)
        return self._series[name, self.lag]

    def within(self, candidate: Candidate, steps: Indices) -> Indices:
        for name, cut in candidate.items():
            steps = steps[cut.covers(self.series(name)[steps])]
        return steps

    def gain(self, candidate: Candidate, successes: Indices, failures: Indices) -> float:
        hits, misses = len(self.within(candidate, successes)), len(self.within(candidate, failures))
        return float(evidence(hits, misses, len(successes), len(failures)))

    def propose(self, name: str, successes: Indices, failures: Indices) -> Cut | None:
        """The best cut of one variable between these successes and failures."""
        hits, misses = self.series(name)[successes], self.series(name)[thinned(failures)]
        if name not in self.trace.variables.nominal:
            return best_cut(hits, misses)
        values = np.unique(hits[~np.isnan(hits)])[:, None]
        gains = evidence((hits == values).sum(axis=1), (misses == values).sum(axis=1), len(hits), len(misses))
        return Cut(*[float(values[gains.argmax(), 0])] * 2) if gains.any() else None

    def holds(self, candidate: Candidate) -> Flags:
        holds = np.ones(len(self.trace), dtype=bool)
        for name, cut in candidate.items():
            holds &= cut.covers(self.series(name))
        return holds

    def activations(self, candidate: Candidate) -> Indices:
        """The steps at which a candidate came to hold while the effect was absent."""
        holds = self.holds(candidate)
        steps = np.flatnonzero(holds & ~earlier(holds, 1) & earlier(self.absent, 1) & (self.trace.ages > 0))
        steps = steps[~self._recovering[steps] | self.followed(steps)]
        steps = steps[(steps >= self.start) & (steps < len(holds) - SOON - self.span)]
        if self.span:
            steps = steps[~any_between(holds, steps, -QUIET, -1)]
        return steps

    def followed(self, steps: Indices) -> Flags:
        """Whether the effect soon followed each of these steps."""
        return any_between(self.holding, steps, 0, SOON + self.span)

    def tally(self, steps: Indices) -> Tally:
        return Tally(int(self.followed(steps).sum()), len(steps))

    def approach(self, name: str, steps: Indices) -> Floats:
        """How fast a variable was moving as each of these onsets came near."""
        span = self.span + 3
        return np.nan_to_num(self.trace.change(name, span)[np.maximum(steps - self.lag, 0)]) / span


class SustainedEvidence(Evidence):
    """For a change that a motor keeps up. Successes are steps at which it held, which are far more than its onsets."""

    def __init__(self, trace: Trace, senses: Senses, effect: Effect):
        super().__init__(trace, senses, effect)
        steps = np.arange(self.start, len(trace), QUIET + self.span)
        self.lag = self.span // 2
        self.successes, self.failures = steps[self.holding[steps]], steps[self.absent[steps]]

    def activations(self, candidate: Candidate) -> Indices:
        """The steps at which a candidate had just held for a few steps."""
        holds = self.holds(candidate)
        lasted = np.logical_and.reduce([earlier(holds, steps) for steps in range(QUIET)])
        return np.flatnonzero(lasted & ~earlier(lasted, 1))

    def followed(self, steps: Indices) -> Flags:
        return any_between(self.holding, steps, 0, self.span)


def thinned(steps: Indices) -> Indices:
    return steps[:: len(steps) // MOST_FAILURES + 1]


def without(candidate: Candidate, *names: str) -> Candidate:
    return {name: cut for name, cut in candidate.items() if name not in names}
