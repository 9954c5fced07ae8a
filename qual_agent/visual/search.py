"""The step that both aliasing criteria share: find the pattern that best explains a class's outcomes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from qual_agent.visual.features import Mask
from qual_agent.visual.hindsight import Experience
from qual_agent.visual.outcomes import Cuts, Outcomes
from qual_agent.visual.patterns import Pattern, fit_pattern
from qual_agent.visual.tree import MOST_NODES, ClassTree
from qual_agent.visual.vocabulary import MIN_SIGHTINGS

FALSE_SPLIT_CHANCE = 0.01  # for a class whose outcomes have nothing to do with its pictures
HUNCH_CHANCE = 0.2  # a split this likely to be an accident is tried, and kept only if its consequences bear it out
HUNCH_SHARE = (
    0.75  # so is one that removes this much of the scatter, as when the only reward so far came from one place
)
MIN_SCORE = 2.5  # nats. A feature that says less is not worth gathering companions for
MIN_SEED_SIGHTINGS = 5  # in the class. Fewer pictures share too few features to find companions by
FEATURES_TRIED = 8  # the best-scoring features of a class, each with its companions
GROWTH_STEPS = 4
KEPT_SURPRISE = 0.8  # a pattern grows only while it keeps this share of what it said about the outcomes

Criterion = Callable[[ClassTree, np.ndarray], Outcomes]  # from the leaf of each picture


@dataclass(frozen=True)
class Split:
    """A way to split a leaf, grown from one feature."""

    leaf: int
    feature: int
    pattern: Pattern
    rest: Pattern
    members: Mask  # the pictures that show the pattern


@dataclass(frozen=True)
class Candidate:
    """A split and the evidence for it."""

    split: Split
    surprise: float
    tries: float  # how many patterns it was the best of


def is_significant(surprise: float, tries: float, chance: float = FALSE_SPLIT_CHANCE) -> bool:
    """With Bonferroni's correction."""
    return bool(surprise > np.log(tries / chance))


class Search:
    """The search for splits under one evaluation of the outcomes. `spent` marks features that have started a split."""

    def __init__(self, tree: ClassTree, experience: Experience, criterion: Criterion, spent: Mask) -> None:
        self.tree, self.experience, self.criterion, self.spent = tree, experience, criterion, spent
        self.routes = experience.route(tree)
        self.outcomes = criterion(tree, self.routes.leaves)
        self.hunches: list[Candidate] = []

    def afresh(self) -> "Search":
        """The same search, with the outcomes evaluated under the tree as it now is."""
        return Search(self.tree, self.experience, self.criterion, self.spent)

    def cuts(self, pictures: Mask) -> Cuts:
        return Cuts(self.outcomes.where(pictures[self.outcomes.pictures]))

    def split_if_significant(self, leaf: int) -> list[int]:
        """Returns the new leaves, if any. The best split that falls short may be kept as a hunch."""
        cuts, hunches = self.cuts(self.routes.leaves == leaf), []
        for found in self._candidates(leaf, cuts):
            if is_significant(found.surprise, found.tries):
                return self.apply(found.split)
            likely = is_significant(found.surprise, found.tries, HUNCH_CHANCE)
            if likely or cuts.share_of_scatter(found.split.members) >= HUNCH_SHARE:
                hunches.append(found)
        self.hunches += sorted(hunches, key=lambda hunch: hunch.surprise)[-1:]
        return []

    def apply(self, split: Split) -> list[int]:
        """What a saved file knew of the leaf goes to the part whose pictures are more like the leaf's own pattern."""
        inherited = self.tree.nodes[split.leaf].inherited
        in_leaf, likeness = self.routes.leaves == split.leaf, self.routes.evidence[:, split.leaf]
        liker = np.median(likeness[in_leaf & split.members]) > np.median(likeness[in_leaf & ~split.members])
        shows, rest = leaves = self.tree.split(split.leaf, split.pattern, split.rest)
        self.tree.nodes[shows if liker else rest].inherited = inherited
        self.spent[split.feature] = True
        self.routes = self.experience.route(self.tree)
        return leaves

    def seeds(self, leaf: int) -> Mask:
        """The features that a split of this leaf may grow from."""
        sightings = self.experience.presence.T @ (self.routes.leaves == leaf).astype(float)
        has_room = len(self.tree.nodes) + 2 <= MOST_NODES
        return np.asarray((sightings >= MIN_SEED_SIGHTINGS) & ~self.spent & has_room)

    def grow(self, leaf: int, feature: int) -> Iterator[Split]:
        """Gather a feature's companions, then the pictures that those find, then their companions, and so on."""
        parent, rivals = self.tree.rivals_of_split(leaf)
        rows = np.flatnonzero(self.tree.under(parent)[self.routes.leaves])
        shown, in_leaf = self.experience.presence[rows], self.routes.leaves[rows] == leaf
        sightings = shown.sum(axis=0)
        strongest_rival = self.routes.evidence[np.ix_(rows, np.array(rivals, int))].max(axis=1, initial=-np.inf)
        members = in_leaf & (Pattern(np.array([feature]), np.ones(1)).evidence(shown) > 0)
        for _ in range(GROWTH_STEPS):
            pattern, rest = fit_pattern(shown, members, sightings), fit_pattern(shown, in_leaf & ~members, sightings)
            found = pattern.evidence(shown) > np.maximum(rest.evidence(shown), strongest_rival)
            if not pattern.features.size or min((in_leaf & found).sum(), (in_leaf & ~found).sum()) < MIN_SIGHTINGS:
                return
            everywhere = np.zeros(len(self.routes.leaves), bool)
            everywhere[rows] = found
            yield Split(leaf, feature, pattern, rest, everywhere)
            if np.array_equal(found, members):
                return
            members = found

    def _candidates(self, leaf: int, cuts: Cuts) -> Iterator[Candidate]:
        """The paper's step: the features with the best information score over all cut points, best first."""
        if not cuts.buckets:
            return
        scores = cuts.scores(self.experience.presence) * self.seeds(leaf)
        compared = np.count_nonzero(scores)
        for _ in range(FEATURES_TRIED):
            if scores.max(initial=0) < MIN_SCORE:
                return
            feature = int(scores.argmax())
            scores[feature] = 0
            if stages := list(self.grow(leaf, feature)):
                surprises = np.array([cuts.surprise(stage.members) for stage in stages]).clip(0)
                last = np.flatnonzero(surprises >= KEPT_SURPRISE * surprises.max())[-1]
                # The features of one pattern would each grow into it, so they count as one try.
                features = stages[last].pattern.features
                scores[features] = 0
                yield Candidate(stages[last], surprises[last], max(float(compared) / len(features), 1))
