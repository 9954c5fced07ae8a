"""Groups that the task cannot tell apart become one class, and classes keep their numbers."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.stats import f as f_distribution

from qual_agent.visual.classifier import Classifier
from qual_agent.visual.outcomes import RESOLUTION
from qual_agent.visual.values import Tally

DIFFERENT_BELOW = 0.001  # the chance of so large a difference between equal classes, below which they stay apart


def merge(classifier: Classifier, earlier: np.ndarray) -> None:
    """Join groups, likest first, while they share a best action and no action's value differs significantly.

    `earlier` holds the group of each picture that was known when classes were last given numbers.
    """
    tried = [index for index, group in enumerate(classifier.groups) if group.tally.counts.any()]
    classes, tallies = [[index] for index in tried], [classifier.groups[index].tally for index in tried]
    while len(classes) > 1:
        likeness = np.triu(_likeness(Tally.stack(tallies)), 1)
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        if likeness[first, second] < DIFFERENT_BELOW:
            break
        classes[first] += classes.pop(second)
        tallies[first] += tallies.pop(second)
    if classes:
        # A group that nothing was tried from has shown no need for a class of its own.
        max(classes, key=len).extend(set(range(len(classifier.groups))) - set(tried))
        _number(classifier, classes, np.bincount(earlier, minlength=len(classifier.groups)))


def _likeness(table: Tally) -> np.ndarray:
    """For each pair of classes, the p-value of an analysis of variance, or 0 if they need different actions."""
    means = table.sums / np.maximum(table.counts, 1)
    rounding = RESOLUTION * np.abs(means).max()
    one, other = table.counts[:, None], table.counts[None]
    between = (one * other / np.maximum(one + other, 1) * (means[:, None] - means[None]) ** 2).sum(axis=2)
    compared = np.maximum((one * other > 0).sum(axis=2), 1)
    scatter = (table.squares - table.sums * means).clip(0).sum(axis=1)
    freedom = (table.counts - 1).clip(0).sum(axis=1)
    both_free = np.maximum(freedom[:, None] + freedom, 1)
    variance = np.maximum((scatter[:, None] + scatter) / both_free, rounding**2 or 1)
    best = table.means >= table.means.max(axis=1, keepdims=True) - rounding
    return np.asarray(f_distribution.sf(between / compared / variance, compared, both_free) * (best @ best.T))


def _number(classifier: Classifier, classes: list[list[int]], earlier: np.ndarray) -> None:
    """A number stays with most of the pictures that had it. Other classes get new ones, and none is used again."""
    class_of = {group: index for index, members in enumerate(classes) for group in members}
    claims: Counter[tuple[int, int]] = Counter()
    for index, group in enumerate(classifier.groups):
        claims[class_of[index], group.number] += int(earlier[index] + group.inherited.counts.sum())
    numbers: dict[int, int] = {}
    for (index, number), _ in claims.most_common():
        if index not in numbers and number not in numbers.values():
            numbers[index] = number
    for index in sorted(set(range(len(classes))) - set(numbers)):
        numbers[index] = classifier.numbers_used
        classifier.numbers_used += 1
    classifier.groups = [replace(each, number=numbers[class_of[index]]) for index, each in enumerate(classifier.groups)]
