"""A rule's conditional probability table, counted from its latest activations."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Activation
from qual_agent.learner.knowledge.rules import RELIABLE, SUFFICIENTLY_RELIABLE, Region, Rule, Tally
from qual_agent.learner.qualitative.arrays import Flags, Floats, Indices
from qual_agent.learner.qualitative.conditions import Interval, State
from qual_agent.learner.qualitative.landmarks import Landmark

# The paper leaves these open.
ENOUGH = 5  # activations in a cell, with fewer of which nothing is known of it
IMPROVEMENT = 0.05  # in best reliability, or in bits of entropy, that is sufficient
ODDS = 1000  # by which the activations must favour a new table over the old, so that luck seldom passes for improvement
PRIOR = 2.0  # activations' worth of belief that a cell is like the whole


def entropy(successes: Floats, trials: Floats) -> Floats:
    """In bits, of each of several counts. One with no trials has none."""
    rate = successes / np.maximum(trials, 1)
    return -np.log2(rate**rate * (1 - rate) ** (1 - rate))


@dataclass(frozen=True)
class Activations:
    """What each variable was as the plan for a rule's cause began, and whether the rule then succeeded."""

    values: dict[str, Floats]
    succeeded: Flags

    @staticmethod
    def of(latest: Sequence[Activation], names: Sequence[str]) -> "Activations":
        rows = np.array([start for start, _ in latest], dtype=float).reshape(len(latest), len(names))
        succeeded = np.array([worked for _, worked in latest], dtype=bool)
        return Activations(dict(zip(names, rows.T, strict=True)), succeeded)


@dataclass(frozen=True)
class Table:
    """Pr(succeeds | context), over the product of the context's quantity spaces (equation 1)."""

    activations: Activations
    context: tuple[str, ...]
    known: Knowledge

    @property
    def best_reliability(self) -> float:
        """brel (equation 2). Laplace's rule keeps a short run of luck from being the best."""
        successes, trials = self._counts
        return float(((successes + 1) / (trials + 2))[trials >= ENOUGH].max(initial=0.0))

    @property
    def entropy(self) -> float:
        """H(succeeds | context) (equation 3)."""
        successes, trials = self._counts
        return float((entropy(successes, trials) * trials).sum() / max(trials.sum(), 1))

    @property
    def likelihood(self) -> float:
        """The log of the outcomes' chance, if each cell has its own unknown rate. Needless cells lower it."""
        from scipy.special import betaln  # slow to import, and wanted by this profile alone

        (successes, trials), succeeded = self._counts, self.activations.succeeded
        # Those at which the context was not seen are one more cell, or a variable would gain by being hidden.
        successes = np.append(successes, succeeded.sum() - successes.sum())
        trials = np.append(trials, len(succeeded) - trials.sum())
        rate = Tally(int(succeeded.sum()), len(succeeded)).estimate
        hits, misses = PRIOR * rate, PRIOR * (1 - rate)
        return float(np.sum(betaln(hits + successes, misses + trials - successes) - betaln(hits, misses)))

    def improves_on(self, other: "Table") -> bool:
        """Sufficiently: in reliability until the other is reliable and then in entropy, and by more than luck."""
        if other.best_reliability < RELIABLE:
            gain = self.best_reliability - other.best_reliability
        else:
            gain = other.entropy - self.entropy
        return gain >= IMPROVEMENT and self.likelihood > other.likelihood + np.log(ODDS)

    def good(self, before: Rule) -> Flags:
        """Good(CPT) (equation 4). Practice keeps to good cells, so one that has had few visits keeps its standing."""
        successes, trials = self._counts
        good: Flags = (trials >= ENOUGH) & (successes > SUFFICIENTLY_RELIABLE * trials)
        for region in before.regions if set(before.context) <= set(self.context) else ():
            if region.tally.rate > SUFFICIENTLY_RELIABLE:
                good |= (trials < ENOUGH) & self._cells_in(region)
        return good

    def best_cell(self) -> Flags:
        successes, trials = self._counts
        rates = np.where(trials >= ENOUGH, (successes + 1) / (trials + 2), 0.0)
        return np.asarray(np.arange(rates.size).reshape(rates.shape) == rates.argmax())

    def tally(self, cells: Flags) -> Tally:
        return Tally(*(int(counts[cells].sum()) for counts in self._counts))

    def regions(self, cells: Flags) -> Iterator[Region]:
        """These cells as a few boxes, each grown as far as it goes along one variable after another."""
        left = cells.copy()
        while left.any():
            box = [slice(index, index + 1) for index in np.argwhere(left)[0].tolist()]
            for axis, name in enumerate(self.context):
                while name in self.known.variables.continuous and box[axis].stop < left.shape[axis]:
                    wider = slice(box[axis].start, box[axis].stop + 1)
                    if not left[*box[:axis], wider, *box[axis + 1 :]].all():
                        break
                    box[axis] = wider
            inside = np.zeros_like(left)
            inside[*box] = True
            left &= ~inside
            yield Region(tuple(filter(None, map(self._condition, self.context, box))), self.tally(inside))

    def _condition(self, name: str, span: slice) -> State | None:
        values: list[State] = qualitative_values(name, self.known)[span]
        first, last = values[0], values[-1]
        if isinstance(first, Interval) and isinstance(last, Interval):
            return Interval(name, first.above, last.below) if first.above or last.below else None
        return first

    def _cells_in(self, region: Region) -> Flags:
        def within(value: State, condition: State) -> bool:
            if isinstance(value, Interval) and isinstance(condition, Interval):
                return condition.low <= value.low and value.high <= condition.high
            return value == condition

        inside = np.ones(self._counts[1].shape, dtype=bool)
        for each in region.conditions:
            outside = [not within(value, each) for value in qualitative_values(each.variable, self.known)]
            np.moveaxis(inside, self.context.index(each.variable), 0)[outside] = False
        return inside

    @cached_property
    def _counts(self) -> tuple[Floats, Floats]:
        """The successes and the trials in each cell. An activation at which the context was not seen is in none."""
        succeeded = self.activations.succeeded
        cells: Indices = np.zeros(len(succeeded), dtype=np.intp)
        seen, shape = np.ones(len(succeeded), dtype=bool), []
        for name in self.context:
            values = self.activations.values[name]
            holds = np.array([each.holds(values) for each in qualitative_values(name, self.known)])
            cells, seen = cells * len(holds) + holds.argmax(axis=0), seen & holds.any(axis=0)
            shape.append(len(holds))
        counts = np.array([np.bincount(cells, each, math.prod(shape)) for each in (seen & succeeded, seen)], float)
        return counts[0].reshape(shape), counts[1].reshape(shape)


def kept(name: str, known: Knowledge) -> list[Landmark]:
    return sorted((mark for each, mark in known.kept if each == name), key=float)


def qualitative_values(name: str, known: Knowledge) -> list[State]:
    """A nominal variable's values, or the intervals between a magnitude's landmarks."""
    if name in known.variables.nominal:
        return [known.senses.value(name, value) for value in known.senses.shares.get(name, {0: 1.0})]
    return [Interval(name, *ends) for ends in pairwise((None, *kept(name, known), None))]
