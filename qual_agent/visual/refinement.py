"""Refinement: split groups until none is aliased. A split changes the values, and so may uncover the need for more."""

from itertools import compress

import numpy as np

from qual_agent.visual.classifier import Classifier
from qual_agent.visual.features import Mask
from qual_agent.visual.hindsight import Experience
from qual_agent.visual.look_alikes import entries_to, odds_of_two_places
from qual_agent.visual.patterns import fit_pattern
from qual_agent.visual.search import Criterion, Search, is_significant
from qual_agent.visual.values import ENDED
from qual_agent.visual.vocabulary import MIN_SIGHTINGS

CLEAR_PATTERN = 16  # features. Chance gathers fewer companions than this
CLEAR_ODDS = 3.0  # nats for two places, twenty to one, before a group is parted. It is joined again below 0
OWN_FEATURES_TRIED = 3  # from the best of a pattern to the worst: if it is of two places, each has some
JOINS_TRIED = 2  # for each group, with those that it looks most like
ELIMINATION_PATIENCE = 25  # features in a row that grow into no clear pattern


def refine(classifier: Classifier, experience: Experience, criterion: Criterion, *, thorough: bool = False) -> None:
    """Each feature starts one split at most, so this ends. If `thorough`, it goes to more trouble before it does."""
    search = Search(classifier, experience, criterion, spent=np.zeros(len(classifier.features), bool))
    # New pictures get their chance of a group before a refit can absorb them into the patterns that they fell to.
    _split_and_follow_up(search)
    while True:
        _refit(classifier, experience, experience.sort(classifier).groups)
        search = search.afresh()
        if _split_and_follow_up(search):
            continue
        if parts := _follow_hunches(search):
            _split_and_follow_up(search.afresh(), parts)
        elif not (thorough and (_part_look_alikes(search) or _join_halves(search) or _eliminate(search.afresh()))):
            return


def refittable(classifier: Classifier, groups: np.ndarray) -> Mask:
    """For each group, whether its pictures are as many as those that its pattern rested on in a saved file."""
    inherited = [group.inherited.counts.sum() for group in classifier.groups]
    return np.asarray(np.bincount(groups, minlength=len(inherited)) >= inherited)


def _split_and_follow_up(search: Search, suspects: list[int] | None = None) -> bool:
    """Split these groups or all, then their parts, for as long as that finds something. Returns whether it did."""
    found, suspects = False, suspects or list(range(len(search.classifier.groups)))
    while suspects := [part for group in suspects for part in search.split_if_significant(group)]:
        search, found = search.afresh(), True
    return found


def _follow_hunches(search: Search) -> list[int]:
    """Try splits that too few rewards speak for. A real place, once it has a value, shows in many more moves."""
    classifier, before, sorting = search.classifier, search.classifier.groups, search.sorting
    for hunch in sorted(search.hunches, key=lambda hunch: -hunch.surprise):
        classifier.groups, search.sorting = before, sorting
        parts = search.apply(hunch.split)
        after = search.afresh()
        surprise = after.cuts(sorting.groups == hunch.split.group).surprise(hunch.split.members)
        if is_significant(surprise, hunch.tries) or any(after.split_if_significant(part) for part in parts):
            return parts
        search.spent[hunch.split.feature] = False
    classifier.groups, search.sorting = before, sorting
    return []


def _part_look_alikes(search: Search) -> bool:
    """Two places in one group share their values, which hides the need to part them. Their moves still show it."""
    groups, n_groups, moves = search.sorting.groups, len(search.classifier.groups), search.experience.interactions
    if n_groups == 1 or (moves.ends == ENDED).all():  # the task has shown no need for places
        return False
    entered = entries_to(groups, moves)
    for group, pattern in enumerate(search.classifier.patterns):
        seeds = search.seeds(group)
        own = pattern.features[seeds[pattern.features]]
        splits = [
            *(split for split in search.rejected if split.group == group),
            *(
                split
                for feature in own[:: len(own) // OWN_FEATURES_TRIED + 1]
                for split in search.grow_from(group, feature)[-1:]
            ),
        ]
        splits = [split for split in splits if seeds[split.feature]]
        # The ways in say which pictures to compare, where a place is seldom seen or no one feature marks it.
        for way in np.unique(entered[groups == group]):
            splits += [split for split in search.grow(group, entered == way) if search.usable()[split.feature]]
        odds = [odds_of_two_places(search.experience, groups, split.members, group) for split in splits]
        if max(odds, default=0) > CLEAR_ODDS:
            search.apply(splits[np.argmax(odds)])
    return len(search.classifier.groups) > n_groups


def _join_halves(search: Search) -> bool:
    """A place that has come to be two groups has half of its tries in each, and may lack the best action in one."""
    classifier, moves, groups = search.classifier, search.experience.interactions, search.sorting.groups
    if (moves.ends == ENDED).all():
        return False
    for group in [each for each in np.unique(groups) if not classifier.groups[each].inherited.counts.any()]:
        part = groups == group
        others, likeness = np.unique(groups[~part]), search.sorting.evidence[part].mean(axis=0)
        for other in others[np.argsort(-likeness[others])][:JOINS_TRIED].tolist():
            joined = np.where(part, other, groups)
            moves_alike = odds_of_two_places(search.experience, joined, part, other) < 0
            if moves_alike and not is_significant(search.cuts(joined == other).surprise(part), tries=1):
                groups = joined
                break
    if np.array_equal(groups, search.sorting.groups):
        return False
    _refit(classifier, search.experience, groups)
    return True


def _eliminate(search: Search) -> bool:
    """A place with hardly any features is known only as none of the others, and would stop values from spreading.

    So split every clear pattern off the vaguest group, and keep those splits if they explain the outcomes.
    """
    before = search.classifier.groups
    vaguest = int(np.argmin([group.pattern.weights.sum() for group in before]))
    if not (cuts := search.cuts(search.sorting.groups == vaguest)).buckets:
        return False
    parts: list[int] = []
    failures, seeds = 0, search.seeds(vaguest)
    for feature in np.flatnonzero(seeds).tolist():
        if seeds[feature] and failures < ELIMINATION_PATIENCE:
            stages = search.grow_from(vaguest, feature)
            if stages and len(stages[-1].pattern.features) >= CLEAR_PATTERN:
                parts.append(search.apply(stages[-1])[0])
                failures, seeds = -1, search.seeds(vaguest)
            failures += 1
    surprises = [cuts.surprise(search.sorting.groups == part) for part in [*parts, vaguest]]
    if not (explained := bool(parts) and is_significant(max(surprises), len(surprises))):
        search.classifier.groups = before
    return explained


def _refit(classifier: Classifier, experience: Experience, groups: np.ndarray) -> None:
    """Fit each pattern to the pictures of its group, and drop the groups that are left with next to none."""
    free = refittable(classifier, groups)
    classifier.patterns = [
        fit_pattern(experience.presence, groups == index, experience.sightings) if free[index] else pattern
        for index, pattern in enumerate(classifier.patterns)
    ]
    _drop_empty(classifier, groups)
    _drop_empty(classifier, experience.sort(classifier).groups)


def _drop_empty(classifier: Classifier, groups: np.ndarray) -> None:
    sizes = np.bincount(groups, minlength=len(classifier.groups))
    kept = (sizes >= min(MIN_SIGHTINGS, sizes.max())) | ~refittable(classifier, groups)
    classifier.groups = list(compress(classifier.groups, kept))
