"""The step that both aliasing criteria share: find the pattern that best explains a class's outcomes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from qual_agent.visual.classifier import MOST_GROUPS, Classifier, Group
from qual_agent.visual.features import Mask
from qual_agent.visual.hindsight import Experience, Sorting
from qual_agent.visual.outcomes import Cuts, Outcomes
from qual_agent.visual.patterns import Pattern, fit_pattern
from qual_agent.visual.values import Tally
from qual_agent.visual.vocabulary import MIN_SIGHTINGS

FALSE_SPLIT_CHANCE = 0.01  # for a class whose outcomes have nothing to do with its pictures
HUNCH_CHANCE = 0.2  # a split this likely to be an accident is tried, and kept only if its consequences bear it out
HUNCH_SHARE = 0.4  # so is one that removes this much of the scatter, as when one place gave the few rewards so far
MIN_SCORE = 2.5  # nats. A feature that says less is not worth gathering companions for
MIN_SEED_SIGHTINGS = 5  # in the class. Fewer pictures share too few features to find companions by
FEATURES_TRIED = 4  # the best-scoring features of a class, each with its companions
GROWTH_STEPS = 4
KEPT_SURPRISE = 0.8  # a pattern grows only while it keeps this share of what it said about the outcomes

Criterion = Callable[[Classifier, Sorting], Outcomes]


@dataclass(frozen=True)
class Split:
    """A way to split a group."""

    group: int
    feature: int  # the one that it grew from, or else its best
    pattern: Pattern
    rest: Pattern
    members: Mask  # the pictures that show the pattern
    is_heir: bool  # they are more like the old pattern than the rest are, so they get what a saved file knew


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

    def __init__(self, classifier: Classifier, experience: Experience, criterion: Criterion, spent: Mask) -> None:
        self.classifier, self.experience, self.criterion, self.spent = classifier, experience, criterion, spent
        self.sorting = experience.sort(classifier)
        self.outcomes = criterion(classifier, self.sorting)
        self.rejected: list[Split] = []
        self.hunches: list[Candidate] = []

    def afresh(self) -> "Search":
        """The same search, with the outcomes evaluated under the classifier as it now is."""
        return Search(self.classifier, self.experience, self.criterion, self.spent)

    def cuts(self, pictures: Mask) -> Cuts:
        return Cuts(self.outcomes.where(pictures[self.outcomes.pictures]))

    def split_if_significant(self, group: int) -> list[int]:
        """Returns the new groups, if any. The best split that falls short may be kept as a hunch."""
        cuts, hunches = self.cuts(self.sorting.groups == group), []
        for found in self._candidates(group, cuts):
            if is_significant(found.surprise, found.tries):
                return self.apply(found.split)
            self.rejected.append(found.split)
            likely = is_significant(found.surprise, found.tries, HUNCH_CHANCE)
            if likely or cuts.share_of_scatter(found.split.members) >= HUNCH_SHARE:
                hunches.append(found)
        self.hunches += sorted(hunches, key=lambda hunch: hunch.surprise)[-1:]
        return []

    def apply(self, split: Split) -> list[int]:
        """Returns the groups that show the pattern and that do not. The second has the old one's index."""
        groups, nothing = list(self.classifier.groups), Tally.empty(self.classifier.n_actions)
        old = groups[split.group]
        groups[split.group] = Group(old.number, nothing, nothing if split.is_heir else old.inherited, split.rest)
        groups.append(Group(old.number, nothing, old.inherited if split.is_heir else nothing, split.pattern))
        self.classifier.groups, self.spent[split.feature] = groups, True
        self.sorting = self.experience.sort(self.classifier)
        return [len(groups) - 1, split.group]

    def seeds(self, group: int) -> Mask:
        """The features that a split of this group may grow from."""
        sightings = self.experience.presence.T @ (self.sorting.groups == group).astype(float)
        return np.asarray((sightings >= MIN_SEED_SIGHTINGS) & self.usable())

    def usable(self) -> Mask:
        """The features that may still start a split: none, once there are as many groups as there may be."""
        return ~self.spent & (len(self.classifier.groups) < MOST_GROUPS)

    def grow_from(self, group: int, feature: int) -> list[Split]:
        """The stages of growth from the pictures that show one feature."""
        shows = self.experience.by_feature[:, [feature]].toarray()[:, 0] > 0
        return [replace(split, feature=feature) for split in self.grow(group, shows)]

    def grow(self, group: int, pictures: Mask) -> Iterator[Split]:
        """Gather the features that some pictures share, then the pictures that those find, and so on."""
        presence, by_feature, sightings = (
            self.experience.presence,
            self.experience.by_feature,
            self.experience.sightings,
        )
        within, likeness = self.sorting.groups == group, self.sorting.evidence[:, group]
        strongest_rival = np.delete(self.sorting.evidence, group, axis=1).max(axis=1, initial=-np.inf)
        members = within & pictures
        for _ in range(GROWTH_STEPS):
            pattern, rest = (fit_pattern(presence, part, sightings) for part in (members, within & ~members))
            found = pattern.evidence(by_feature) > np.maximum(rest.evidence(by_feature), strongest_rival)
            if not pattern.features.size or min((within & found).sum(), (within & ~found).sum()) < MIN_SIGHTINGS:
                return
            is_heir = bool(likeness[within & found].mean() > likeness[within & ~found].mean())
            yield Split(group, int(pattern.features[0]), pattern, rest, found, is_heir)
            if np.array_equal(found, members):
                return
            members = found

    def _candidates(self, group: int, cuts: Cuts) -> Iterator[Candidate]:
        """The paper's step: the features with the best information score over all cut points, best first."""
        if not cuts.buckets:
            return
        scores = cuts.scores(self.experience.presence) * self.seeds(group)
        compared = np.count_nonzero(scores)
        for _ in range(FEATURES_TRIED):
            if scores.max(initial=0) < MIN_SCORE:
                return
            feature = int(scores.argmax())
            scores[feature] = 0
            if stages := self.grow_from(group, feature):
                surprises = np.array([cuts.surprise(stage.members) for stage in stages]).clip(0)
                last = np.flatnonzero(surprises >= KEPT_SURPRISE * surprises.max())[-1]
                # The features of one pattern would each grow into it, so they count as one try.
                features = stages[last].pattern.features
                scores[features] = 0
                yield Candidate(stages[last], surprises[last], max(float(compared) / len(features), 1))
