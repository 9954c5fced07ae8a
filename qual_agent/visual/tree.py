"""The classifier: a tree of tests for patterns, whose leaves carry class numbers."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from qual_agent.visual.features import DESCRIPTOR_LENGTH, Descriptors, Mask, matches
from qual_agent.visual.patterns import Pattern
from qual_agent.visual.values import Tally

ROOT = 0
MOST_NODES = 1000  # about as many classes. It bounds the time to classify


@dataclass
class Node:
    """A picture goes on to the child whose pattern it shows most. The first child takes what no split has claimed."""

    parent: int | None
    number: int  # its class. Merged leaves share one
    tally: Tally  # what each action has been worth here
    inherited: Tally  # the part of that which came from a saved file, and whose pictures are gone
    pattern: Pattern = field(default_factory=Pattern)


class ClassTree:
    """Starts as one class for all pictures. Nodes are known by their index, and come after their parent."""

    def __init__(self, n_actions: int) -> None:
        self.n_actions = n_actions
        self.nodes = [Node(None, 0, Tally.empty(n_actions), Tally.empty(n_actions))]
        self.features: Descriptors = np.zeros((0, DESCRIPTOR_LENGTH), np.uint8)  # what patterns refer to, by row
        self.numbers_used = 1

    def families(self) -> dict[int, list[int]]:
        """The children of each node that has any, parents first."""
        children: dict[int, list[int]] = {}
        for index, node in enumerate(self.nodes):
            if node.parent is not None:
                children.setdefault(node.parent, []).append(index)
        return dict(sorted(children.items()))

    def leaves(self) -> list[int]:
        return sorted(set(range(len(self.nodes))) - set(self.families()))

    def weights(self) -> csr_array:
        """The weight of each feature (row) in each node's pattern (column)."""
        patterns = [node.pattern for node in self.nodes]
        rows = np.concatenate([pattern.features for pattern in patterns])
        columns = np.repeat(np.arange(len(patterns)), [len(pattern.features) for pattern in patterns])
        weights = np.concatenate([pattern.weights for pattern in patterns])
        return csr_array((weights, (rows, columns)), shape=(len(self.features), len(patterns)))

    def route(self, presence: csr_array) -> "Routes":
        """Take pictures from the root to their leaves."""
        evidence = (presence @ self.weights()).toarray() - [node.pattern.threshold for node in self.nodes]
        fits = np.zeros(evidence.shape)
        families = self.families()
        for parent, children in families.items():
            rivals = evidence[:, children]
            fits[:, children] = fits[:, [parent]] + rivals - rivals.max(axis=1, keepdims=True)
        fits[:, list(families)] = -np.inf
        return Routes(fits.argmax(axis=1), fits, evidence)

    def fits_of(self, picture: Descriptors) -> np.ndarray:
        """How well one picture fits each leaf, as in `Routes`."""
        return np.asarray(self.route(csr_array(matches(picture, self.features).any(axis=0, keepdims=True))).fits[0])

    def leaf_of(self, picture: Descriptors) -> int:
        return int(self.fits_of(picture).argmax())

    def class_tallies(self) -> dict[int, Tally]:
        """For each class's number, the tallies of its leaves together."""
        tallies: dict[int, Tally] = {}
        for node in (self.nodes[leaf] for leaf in self.leaves()):
            tallies[node.number] = tallies.get(node.number, Tally.empty(self.n_actions)) + node.tally
        return tallies

    def under(self, top: int) -> Mask:
        """For each node, whether it is this one or descends from it."""
        below = np.arange(len(self.nodes)) == top
        for parent, children in self.families().items():
            below[children] |= below[parent]
        return np.asarray(below)

    def rivals_of_split(self, leaf: int) -> tuple[int, list[int]]:
        """The parent of a pattern split from this leaf, and the nodes besides the leaf that it would compete with.

        Unclaimed pictures get one more sibling, so that patterns compete instead of queueing. A leaf that has a
        pattern of its own gets children.
        """
        parent = self.nodes[leaf].parent
        if parent is not None and (siblings := self.families()[parent])[0] == leaf:
            return parent, siblings[1:]
        return leaf, []

    def split(self, leaf: int, pattern: Pattern, rest: Pattern) -> list[int]:
        """Part a leaf's pictures into those that show a pattern and the rest. Returns the leaves for both."""
        parent, _ = self.rivals_of_split(leaf)
        nothing = Tally.empty(self.n_actions)
        remainder = Node(parent, self.nodes[leaf].number, nothing, nothing, rest)
        if parent == leaf:
            leaf = len(self.nodes)
            self.nodes.append(remainder)
        self.nodes[leaf] = remainder
        self.nodes.append(replace(remainder, pattern=pattern))
        return [len(self.nodes) - 1, leaf]

    def compacted(self) -> "ClassTree":
        """A copy that keeps only the features that its patterns use."""
        used = np.unique(np.concatenate([node.pattern.features for node in self.nodes]))
        copy = ClassTree(self.n_actions)
        copy.features, copy.numbers_used = self.features[used], self.numbers_used
        copy.nodes = [
            replace(node, pattern=replace(node.pattern, features=np.searchsorted(used, node.pattern.features)))
            for node in self.nodes
        ]
        return copy


@dataclass(frozen=True)
class Routes:
    """Where pictures went in a tree. Each array has a row for each picture."""

    leaves: np.ndarray
    fits: np.ndarray  # for each leaf, in nats: 0 for the one that the picture looks like, and less for the others
    evidence: np.ndarray  # for each node's pattern
