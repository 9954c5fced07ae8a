"""The refinement that both aliasing criteria share: split classes on patterns until none is aliased."""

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
MIN_SCORE = 3.0  # nats. A feature that says less is not worth gathering companions for
MIN_SEED_SIGHTINGS = 5  # in the class. Fewer pictures share too few features to find companions by
FEATURES_TRIED = 4  # the best-scoring features of a class, each with its companions
GROWTH_STEPS = 4
KEPT_SURPRISE = 0.8  # a pattern grows only while it keeps this share of what it said about the outcomes

Criterion = Callable[[ClassTree, np.ndarray], Outcomes]  # from the leaf of each picture


@dataclass(frozen=True)
class Split:
    """A way to split a leaf, and the evidence for it."""

    leaf: int
    feature: int
    pattern: Pattern
    rest: Pattern
    members: Mask  # the pictures that show the pattern
    tries: float  # how many patterns it was the best of
    surprise: float

    def passes(self, chance: float, surprise: float | None = None) -> bool:
        """Whether it is significant at that level, after Bonferroni's correction."""
        return bool((self.surprise if surprise is None else surprise) > np.log(self.tries / chance))


def refine(tree: ClassTree, experience: Experience, criterion: Criterion) -> None:
    """Split until a look at every leaf finds nothing. A split changes the values, and so may uncover others."""
    spent = np.zeros(len(tree.features), bool)  # each feature starts one split at most, so this ends
    # New pictures get their chance of a class before a refit can absorb them into the patterns that they fell to.
    _split_and_follow_up(_Search(tree, experience, criterion, spent), tree.leaves())
    while True:
        _refit(tree, experience)
        search = _Search(tree, experience, criterion, spent)
        if not _split_and_follow_up(search, tree.leaves()):
            if not (leaves := search.follow_hunches()):
                return
            _split_and_follow_up(search.afresh(), leaves)


def _split_and_follow_up(search: "_Search", suspects: list[int]) -> bool:
    """Split these leaves, then their parts, for as long as that finds something. Returns whether it found anything."""
    found = False
    while suspects := [part for leaf in suspects for part in search.split_if_significant(leaf)]:
        search, found = search.afresh(), True
    return found


class _Search:
    """The search for splits under one evaluation of the outcomes."""

    def __init__(self, tree: ClassTree, experience: Experience, criterion: Criterion, spent: Mask) -> None:
        self.tree, self.experience, self.criterion, self.spent = tree, experience, criterion, spent
        self.routes = experience.route(tree)
        self.outcomes = criterion(tree, self.routes.leaves)
        self.hunches: list[Split] = []

    def afresh(self) -> "_Search":
        """The same search, with the outcomes evaluated under the tree as it now is."""
        return _Search(self.tree, self.experience, self.criterion, self.spent)

    def split_if_significant(self, leaf: int) -> list[int]:
        """The new leaves, if any."""
        cuts, hunches = self._cuts(self.routes.leaves == leaf), []
        for split in self._candidates(leaf, cuts):
            if split.passes(FALSE_SPLIT_CHANCE):
                return self._apply(split)
            if split.passes(HUNCH_CHANCE) or cuts.share_of_scatter(split.members) >= HUNCH_SHARE:
                hunches.append(split)
        self.hunches += sorted(hunches, key=lambda split: split.surprise)[-1:]
        return []

    def follow_hunches(self) -> list[int]:
        """Try splits that too few rewards speak for. A real place, once it has a value, shows in many more moves."""
        for split in sorted(self.hunches, key=lambda split: -split.surprise):
            before = list(self.tree.nodes)
            leaves = self._split_tree(split)
            after = self.afresh()
            cuts = after._cuts(self.routes.leaves == split.leaf)
            borne_out = cuts.buckets and split.passes(FALSE_SPLIT_CHANCE, cuts.surprise(split.members))
            if borne_out or any(after.split_if_significant(leaf) for leaf in leaves):
                self.spent[split.feature] = True
                return leaves
            self.tree.nodes = before
        return []

    def _apply(self, split: Split) -> list[int]:
        self.spent[split.feature] = True
        leaves = self._split_tree(split)
        self.routes = self.experience.route(self.tree)
        return leaves

    def _split_tree(self, split: Split) -> list[int]:
        """What a saved file knew of the leaf goes to the part whose pictures are more like the leaf's own pattern."""
        inherited = self.tree.nodes[split.leaf].inherited
        in_leaf, likeness = self.routes.leaves == split.leaf, self.routes.evidence[:, split.leaf]
        shows, rest = leaves = self.tree.split(split.leaf, split.pattern, split.rest)
        liker = np.median(likeness[in_leaf & split.members]) > np.median(likeness[in_leaf & ~split.members])
        self.tree.nodes[shows if liker else rest].inherited = inherited
        return leaves

    def _cuts(self, pictures: Mask) -> Cuts:
        return Cuts(self.outcomes.where(pictures[self.outcomes.pictures]))

    def _candidates(self, leaf: int, cuts: Cuts) -> Iterator[Split]:
        """The paper's step: the features with the best information score over all cut points, best first."""
        if not cuts.buckets or not len(self.tree.features) or len(self.tree.nodes) + 2 > MOST_NODES:
            return
        scores = cuts.scores(self.experience.presence)
        compared = int(np.count_nonzero(scores))
        sightings = self.experience.presence.T @ (self.routes.leaves == leaf).astype(float)
        scores[self.spent | (sightings < MIN_SEED_SIGHTINGS)] = 0
        for _ in range(FEATURES_TRIED):
            feature = int(scores.argmax())
            if scores[feature] < MIN_SCORE:
                return
            scores[feature] = 0
            if split := self._grow(leaf, feature, cuts, compared):
                yield split
                scores[split.pattern.features] = 0  # they would grow into the same pattern

    def _grow(self, leaf: int, feature: int, cuts: Cuts, compared: int) -> Split | None:
        """Gather a feature's companions, then the pictures that those find, then their companions, and so on."""
        parent, rivals = self.tree.rivals_of_split(leaf)
        rows = np.flatnonzero(self.tree.under(parent)[self.routes.leaves])
        shown, in_leaf = self.experience.presence[rows], self.routes.leaves[rows] == leaf
        sightings = shown.sum(axis=0)
        strongest_rival = self.routes.evidence[np.ix_(rows, np.array(rivals, int))].max(axis=1, initial=-np.inf)
        members = in_leaf & (Pattern(np.array([feature]), np.ones(1)).evidence(shown) > 0)
        best, most_surprise = None, -np.inf
        for _ in range(GROWTH_STEPS):
            pattern, rest = fit_pattern(shown, members, sightings), fit_pattern(shown, in_leaf & ~members, sightings)
            found = pattern.evidence(shown) > np.maximum(rest.evidence(shown), strongest_rival)
            if not pattern.features.size or min((in_leaf & found).sum(), (in_leaf & ~found).sum()) < MIN_SIGHTINGS:
                break
            everywhere = np.zeros(len(self.routes.leaves), bool)
            everywhere[rows] = found
            surprise = cuts.surprise(everywhere)
            most_surprise = max(most_surprise, surprise)
            if surprise >= KEPT_SURPRISE * most_surprise:
                tries = max(compared / len(pattern.features), 1)
                best = Split(leaf, feature, pattern, rest, everywhere, tries, surprise)
            if np.array_equal(found, members):
                break
            members = found
        return best


def _refit(tree: ClassTree, experience: Experience) -> None:
    """Fit each pattern to the pictures that it now wins, unless it was loaded from a file that rests on more."""
    inherited = np.array([node.inherited.counts.sum() for node in tree.nodes])
    leaves = experience.route(tree).leaves
    for parent, children in tree.families().items():
        rows = np.flatnonzero(tree.under(parent)[leaves])
        shown = experience.presence[rows]
        sightings = shown.sum(axis=0)
        for child in children:
            members = tree.under(child)[leaves[rows]]
            if members.sum() >= inherited[tree.under(child)].sum():
                tree.nodes[child].pattern = fit_pattern(shown, members, sightings)
