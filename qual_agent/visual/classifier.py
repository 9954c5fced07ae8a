"""The classifier: patterns that compete for each picture, each with the group of pictures that it wins."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from qual_agent.visual.features import Descriptors
from qual_agent.visual.matching import FEATURE_LENGTH, FeatureTable, Finder
from qual_agent.visual.patterns import Pattern, weight_table
from qual_agent.visual.values import Tally

MOST_GROUPS = 1000  # and so classes. It bounds the time to classify


@dataclass(frozen=True)
class Group:
    """The pictures that show one pattern more than any other. A class is one group or, once merged, several."""

    number: int  # its class
    tally: Tally  # what each action has been worth here
    inherited: Tally  # the part of that which came from a saved file, and whose pictures are gone
    pattern: Pattern = field(default_factory=Pattern)


class Classifier:
    """Starts as one class for all pictures. Groups are known by their index.

    The paper's tests form a tree, in which one missed feature sends a picture the wrong way for good. Here every
    pattern is weighed against every other.
    """

    def __init__(self, n_actions: int) -> None:
        self.n_actions = n_actions
        self.groups = [Group(0, Tally.empty(n_actions), Tally.empty(n_actions))]
        self.features: FeatureTable = np.zeros((0, FEATURE_LENGTH), np.uint8)  # what patterns refer to, by row
        self.numbers_used = 1

    @property
    def patterns(self) -> list[Pattern]:
        return [group.pattern for group in self.groups]

    @patterns.setter
    def patterns(self, patterns: list[Pattern]) -> None:
        self.groups = [replace(group, pattern=pattern) for group, pattern in zip(self.groups, patterns, strict=True)]

    def evidence(self, presence: csr_array) -> np.ndarray:
        """For each picture (row) and group (column), in nats."""
        weighed = presence @ weight_table(self.patterns, len(self.features))
        return np.asarray(weighed.toarray() - [pattern.threshold for pattern in self.patterns])

    def evidence_in(self, picture: Descriptors) -> np.ndarray:
        """For each group. Ask a `compacted` copy, whose features no longer change."""
        shown = self._finder.shown_in(picture)
        return np.array([shown[each.features] @ each.weights - each.threshold for each in self.patterns])

    def class_tallies(self) -> dict[int, Tally]:
        """For each class's number, the tallies of its groups together."""
        tallies: dict[int, Tally] = {}
        for group in self.groups:
            tallies[group.number] = tallies.get(group.number, Tally.empty(self.n_actions)) + group.tally
        return tallies

    def compacted(self) -> "Classifier":
        """A copy that keeps only the features that its patterns use."""
        used = np.unique(np.concatenate([pattern.features for pattern in self.patterns]))
        copy = Classifier(self.n_actions)
        copy.groups, copy.features, copy.numbers_used = self.groups, self.features[used], self.numbers_used
        copy.patterns = [replace(each, features=np.searchsorted(used, each.features)) for each in self.patterns]
        return copy

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.features)
