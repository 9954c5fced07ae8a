"""The hill-climbing search for the conditions under which an effect begins.

A condition is proposed by information gain. As in the paper it is kept if it makes the rule more reliable or, once
the rule is reliable, if it lowers the entropy. Variables that the agent can set are asked first, and one that it
cannot influence at all needs far better evidence.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qual_agent.learner.discovery.cuts import Cut, best_cut, evidence
from qual_agent.learner.discovery.evidence import Candidate, Evidence, thinned, without
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.rules import RELIABLE, SOON, Tally
from qual_agent.learner.qualitative.arrays import Indices, any_between, earlier

LEAST_ONSETS = 3
IMPROVEMENT = 0.05  # in reliability, that is sufficient
# Evidence, in nats, that a condition needs. Searching for a magnitude's two ends finds about 4 in pure chance.
MAGNITUDE_EVIDENCE, NOMINAL_EVIDENCE = 5.0, 3.0
OUTSIDER_EVIDENCE = 7.0  # over whole activations, for a variable that the agent cannot influence
ALIKE_EVIDENCE, NARROW = 2.0, 0.7  # nats, and the largest share of the time, for a range that all successes lie in
WIDE_GAP = 0.09  # of a variable's range
LEAST_BAND = 0.1  # of a motor's range; a narrower band is more likely a habit of practice than a fact
KEEPS = 0.85  # share of the successes that a cut must hold to count as losing none
RARE = 0.4  # of the time, at most, that a variable may spend at a landmark suggested by an event
MOST_CONDITIONS = 6
VARIABLES_A_SLICE = 5


@dataclass(frozen=True)
class ContextSearch:
    """The search for one region of one effect, among the onsets that earlier regions left unexplained."""

    evidence: Evidence
    successes: Indices
    settable: Mapping[str, float]  # what the agent can set, with its travel in one step where it is steered

    def grow(
        self, candidate: Candidate, names: Sequence[str], fixed: Collection[str], enough: float = 2.0
    ) -> Sliced[Candidate]:
        """Add or tighten conditions on these variables for as long as that is a sufficient improvement."""
        motors = self.evidence.trace.variables.motors
        for _ in range(MOST_CONDITIONS):
            better = yield from self._improve(
                candidate, [name for name in names if name not in {*fixed, *(candidate.keys() & motors)}]
            )
            if better is None:
                break
            candidate = yield from self.refit(better, [name for name in better if name not in fixed])
            if enough <= 1 and self.tally(candidate).rate >= enough:
                break
        return candidate

    def promise(self, names: Sequence[str]) -> Sliced[float]:
        """The gain of a few greedy cuts, less what each would cost, with no question of reliability."""
        successes, failures = self.successes, thinned(self.evidence.failures)
        candidate: Candidate = {}
        for _ in range(MOST_CONDITIONS - 1):
            hits, misses = self.evidence.within(candidate, successes), self.evidence.within(candidate, failures)
            cuts = [
                {name: cut} for name in names if name not in candidate and (cut := self._propose(name, hits, misses))
            ]
            best = max(cuts, key=lambda cut: self.evidence.gain(cut, hits, misses), default={})
            yield
            if self.evidence.gain(best, hits, misses) < NOMINAL_EVIDENCE:
                break
            candidate |= best
        return self.evidence.gain(candidate, successes, failures) - len(candidate)

    def enclose(self, candidate: Candidate, names: Sequence[str]) -> Candidate:
        """Bound those of these magnitudes that were alike in all the successes, if that is unlikely to be chance.

        Practice goes straight to where a rule works, and so brings few failures to learn such bounds from.
        """
        for name in names:
            candidate = self._one_cluster(candidate, name)
        successes, background = self.evidence.within(candidate, self.successes), thinned(self.evidence.failures)
        for name in (name for name in names if name not in candidate):
            values = self.evidence.series(name)
            if not np.isnan(values[successes]).all():
                cut = self._widened(name, Cut(float(np.nanmin(values[successes])), float(np.nanmax(values[successes]))))
                share = (cut.covers(values[background]).sum() + 1) / (len(background) + 1)
                if share < NARROW and -np.log(share) * (len(successes) - 1) > ALIKE_EVIDENCE:
                    candidate = {**candidate, name: cut}
        return candidate

    def refit(self, candidate: Candidate, names: Sequence[str]) -> Sliced[Candidate]:
        """Cut each of these variables again, given all the others."""
        for name in names:
            cut = self._propose(name, *self.samples(without(candidate, name)))
            candidate = {**candidate, name: cut} if cut else candidate
        yield
        return candidate

    def prune(self, candidate: Candidate, fixed: Collection[str]) -> Candidate:
        """Drop the conditions that later ones have made idle."""
        for name in [name for name in candidate if name not in fixed]:
            rest = without(candidate, name)
            if rest and self.evidence.gain(candidate, *self.samples(rest)) < self._needed(name):
                candidate = rest
        return candidate

    def suggested_cause(self, names: Sequence[str], proven: Collection[str]) -> Sliced[Candidate]:
        """A magnitude that arrives at one rare value just as the effect begins, if there is one."""
        successes, failures = self.successes, thinned(self.evidence.failures)
        best, found = MAGNITUDE_EVIDENCE, {}
        for count, name in enumerate(names):
            if count % VARIABLES_A_SLICE == 0:
                yield
            values, blur = self.evidence.series(name), self.evidence.senses.continuous[name].threshold / 4
            if cut := best_cut(values[successes], values[failures]):
                cut = Cut(cut.low - blur, cut.high + blur)
                holds = cut.covers(values)
                arrives = holds & ~earlier(holds, 1)
                hits, misses = (
                    int(any_between(arrives, steps, -SOON - self.evidence.span, 0).sum())
                    for steps in (successes, failures)
                )
                # A variable that is already the cause of something else is no mere pick from many.
                gain = evidence(hits, misses, len(successes), len(failures)) + (
                    MAGNITUDE_EVIDENCE if name in proven else -np.log(len(names)) / 2
                )
                # What is mostly still may have been set moving along with the effect, so it must have come first.
                early = self.evidence.span * self.evidence.senses.continuous[name].mostly_still
                marks = holds.mean() < RARE and holds[successes - early].mean() >= RELIABLE
                if marks and gain > max(best, len(successes)):
                    best, found = gain, {name: cut}
        return found

    def depends_on(self, candidate: Candidate, name: str) -> bool:
        """Whether one condition matters much, given all the others."""
        return (
            self.evidence.gain(candidate, *self.samples(without(candidate, name)))
            > OUTSIDER_EVIDENCE + MAGNITUDE_EVIDENCE
        )

    def samples(self, candidate: Candidate) -> tuple[Indices, Indices]:
        """The successes and the failures within a candidate."""
        return self.evidence.within(candidate, self.successes), self.evidence.within(candidate, self.evidence.failures)

    def tally(self, candidate: Candidate) -> Tally:
        return self.evidence.tally(self.evidence.activations(candidate))

    def _one_cluster(self, candidate: Candidate, name: str) -> Candidate:
        """Successes on either side of a wide, empty stretch are two regions. This keeps the one that has more."""
        values = self.evidence.series(name)[self.evidence.within(candidate, self.successes)]
        values, sense = np.sort(values[~np.isnan(values)]), self.evidence.senses.continuous[name]
        gaps = np.diff(values) / (sense.high - sense.low)
        if len(values) <= LEAST_ONSETS or gaps.max() < max(WIDE_GAP, (np.log(len(values)) + 1) / len(values)):
            return candidate
        cluster = max(np.split(values, [int(gaps.argmax()) + 1]), key=len)
        cut = self._widened(name, Cut(float(cluster[0]), float(cluster[-1])))
        return {**candidate, name: cut} if len(cluster) >= LEAST_ONSETS else candidate

    def _propose(self, name: str, successes: Indices, failures: Indices) -> Cut | None:
        cut = self.evidence.propose(name, successes, failures)
        if cut and name in self.evidence.trace.variables.motors:
            # More of a command seldom undoes what less of it did, so a second landmark needs evidence of its own.
            failures = thinned(failures)
            motor = self.evidence.trace.variables.motors[name]
            cuts = {Cut(cut.low, np.inf): 0.0, Cut(-np.inf, cut.high): 0.0}
            if cut.high - cut.low > LEAST_BAND * (motor.high - motor.low):
                cuts[cut] = -2 * MAGNITUDE_EVIDENCE
            return max(cuts, key=lambda each: cuts[each] + self.evidence.gain({name: each}, successes, failures))
        return cut and self._widened(name, cut)

    def _widened(self, name: str, cut: Cut) -> Cut:
        """No cut is narrower than one step's travel, or passing through it without effect would go unnoticed."""
        short = max(self.settable.get(name, 0.0) - (cut.high - cut.low), 0.0)
        return Cut(cut.low - short / 2, cut.high + short / 2)

    def _improve(self, candidate: Candidate, names: Sequence[str]) -> Sliced[Candidate | None]:
        successes, failures = self.samples(candidate)
        failures = thinned(failures)
        proposals = []
        for count, name in enumerate(names if len(failures) else ()):
            if count % VARIABLES_A_SLICE == 0:
                yield
            if cut := self._propose(name, successes, failures):
                surplus = self.evidence.gain({name: cut}, successes, failures) - self._needed(name)
                if surplus > 0:
                    old = candidate.get(name, cut)
                    proposals.append((surplus, name, Cut(max(cut.low, old.low), min(cut.high, old.high))))
        for _, name, cut in sorted(proposals, key=lambda proposal: -proposal[0])[:3]:
            yield
            if self._sufficient(candidate, {**candidate, name: cut}, name):
                return {**candidate, name: cut}
        return None

    def _sufficient(self, candidate: Candidate, better: Candidate, name: str) -> bool:
        kept, had = (len(self.evidence.within(each, self.successes)) for each in (better, candidate))
        if kept < LEAST_ONSETS:
            return False
        if not candidate:
            return name in self.settable
        before, after = self.tally(candidate), self.tally(better)
        if name not in self.settable:
            return self._explains_activations(candidate, {name: better[name]})
        if before.rate < RELIABLE:
            return kept >= KEEPS * had or after.rate > before.rate + min(IMPROVEMENT, before.rate / 3)
        if after.rate > before.rate + 2 * IMPROVEMENT:
            return True
        return kept >= KEEPS * had and (after.rate > before.rate or name in self.evidence.trace.variables.continuous)

    def _explains_activations(self, candidate: Candidate, condition: Candidate) -> bool:
        """Steps in a row are not independent, so one long failure would otherwise convict any drifting variable."""
        activations = self.evidence.activations(candidate)
        for name in condition.keys() & self.evidence.senses.continuous.keys():
            # Nor are tries that fail again and again while a thing lies in one place.
            moves = np.abs(np.diff(self.evidence.series(name)[activations], prepend=np.inf))
            repeated = moves <= self.evidence.senses.continuous[name].threshold
            activations = activations[~repeated | self.evidence.followed(activations)]
        part, whole = (
            self.evidence.tally(self.evidence.within(condition, activations)),
            self.evidence.tally(activations),
        )
        gain = evidence(part.successes, part.trials - part.successes, whole.successes, whole.trials - whole.successes)
        needed = OUTSIDER_EVIDENCE + np.log(len(self.evidence.trace.variables.names)) / 2
        if condition.keys() <= set(self.evidence.trace.variables.nominal):
            needed -= MAGNITUDE_EVIDENCE
        return bool(gain > needed and part.successes >= KEEPS * whole.successes)

    def _needed(self, name: str) -> float:
        return NOMINAL_EVIDENCE if name in self.evidence.trace.variables.nominal else MAGNITUDE_EVIDENCE
