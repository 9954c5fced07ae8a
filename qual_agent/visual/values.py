"""The tabular learner: what each action is worth in each class, by value iteration on the transitions seen."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

TOLERANCE = 1e-12  # of the largest value
MOST_SWEEPS = 5000  # enough for the tolerance up to a discount of 0.994, and for a sound policy beyond
ENDED = -1  # in place of the next picture or class, when an episode has ended


@dataclass(frozen=True)
class Transitions:
    """A row for each interaction. It starts and ends at pictures, or at the classes that they fall in."""

    starts: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    ends: np.ndarray

    def between(self, classes: np.ndarray) -> "Transitions":
        """The same, with each picture replaced by its class."""
        ends = np.where(self.ends == ENDED, ENDED, classes[self.ends])
        return Transitions(classes[self.starts], self.actions, self.rewards, ends)

    def where(self, chosen: np.ndarray) -> "Transitions":
        return Transitions(self.starts[chosen], self.actions[chosen], self.rewards[chosen], self.ends[chosen])


@dataclass(frozen=True)
class Tally:
    """The count, sum and sum of squares of the values that followed each action (the last axis)."""

    counts: np.ndarray
    sums: np.ndarray
    squares: np.ndarray

    @classmethod
    def empty(cls, n_actions: int) -> "Tally":
        return cls(*np.zeros((3, n_actions)))

    @classmethod
    def stack(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*np.stack([(each.counts, each.sums, each.squares) for each in tallies], axis=1))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.counts + other.counts, self.sums + other.sums, self.squares + other.squares)

    def row(self, index: int) -> "Tally":
        return Tally(self.counts[index], self.sums[index], self.squares[index])

    def plus(self, moves: Transitions, values: np.ndarray) -> "Tally":
        """This table of classes and actions, with a value added for each move."""
        cells = np.ravel_multi_index((moves.starts, moves.actions), self.counts.shape)
        parts = [np.bincount(cells, values**power, self.counts.size).reshape(self.counts.shape) for power in range(3)]
        return self + Tally(*parts)

    @property
    def means(self) -> np.ndarray:
        """The Q values. An action never tried is worth minus infinity, so that it is never preferred."""
        return np.where(self.counts > 0, self.sums / np.maximum(self.counts, 1), -np.inf)


def solve(moves: Transitions, inherited: Tally, discount: float) -> np.ndarray:
    """The value of each class under its best action, and a last 0 for `ENDED` to index."""
    n_classes, n_actions = inherited.counts.shape
    immediate = inherited.plus(moves, moves.rewards)
    goes_on = moves.where(moves.ends != ENDED)
    shares = discount / immediate.counts[goes_on.starts, goes_on.actions]
    cells = goes_on.starts * n_actions + goes_on.actions
    onwards = csr_array((shares, (cells, goes_on.ends)), shape=(n_classes * n_actions, n_classes))
    rewards, untried = immediate.means, ~immediate.counts.any(axis=1)
    # Were a class that nothing was tried from worth more than the worst, every policy would head for it.
    rewards[untried] = moves.rewards.min(initial=0) / (1 - discount)
    values = np.zeros(n_classes)
    for _ in range(MOST_SWEEPS):
        before, values = values, (rewards + (onwards @ values).reshape(rewards.shape)).max(axis=1)
        if np.abs(values - before).max() <= TOLERANCE * np.abs(values).max():
            break
    return np.append(values, 0.0)
