import numpy as np
import pytest
from scipy.sparse import csr_array

from qual_agent.visual.classifier import Classifier
from qual_agent.visual.hindsight import Experience, without_flukes
from qual_agent.visual.patterns import Pattern
from qual_agent.visual.values import ENDED, Transitions


def two_groups(misleading):
    """Features 0 and 1 mark the groups of those numbers, and feature 2 speaks for group 0 by so much."""
    classifier = Classifier(n_actions=1)
    classifier.features, classifier.groups = np.zeros((3, 1)), classifier.groups * 2
    classifier.patterns = [
        Pattern(np.array([0, 2]), np.array([14, misleading])),
        Pattern(np.array([1]), np.array([14])),
    ]
    return classifier


@pytest.mark.parametrize(("misleading", "believed"), [(2.0, 1), (25.0, 0)])
def test_only_a_doubtful_picture_is_overruled_by_its_neighbours_in_time(misleading, believed):
    shown = np.arange(21) % 2
    shown[11] = 2
    steps = np.arange(20)
    experience = Experience(csr_array(np.eye(3)[shown]), Transitions(steps, 0 * steps, 0.0 * steps, steps + 1))
    assert experience.sort(two_groups(misleading)).groups[11] == believed


def test_a_doubtful_picture_that_ends_an_episode_is_known_by_where_others_end():
    shown, starts = np.array([0] * 11 + [1, 1, 1, 2]), np.array([*range(10), 11, 12, 13, 14])
    ends = np.where(starts < 10, starts + 1, ENDED)
    experience = Experience(csr_array(np.eye(3)[shown]), Transitions(starts, 0 * starts, 0.0 * starts, ends))
    assert experience.sort(two_groups(misleading=2.0)).groups[14] == 1


@pytest.mark.parametrize(
    ("ends", "sure", "believed"),
    [
        ([1, 1, 1, 7], True, [1, 1, 1, 1]),
        ([1, 1, 1, 1, 7, 7], False, [1, 1, 1, 1, 1, 1]),
        ([1, 1, 1, 1, 7, 7], True, None),
        ([1, 2, 3], False, None),
        ([1, 1, 1, ENDED], False, None),
    ],
    ids=["once", "twice in doubt", "twice for sure", "no usual end", "the episode's end"],
)
def test_an_exception_to_a_usual_move_is_believed_only_when_proven(ends, sure, believed):
    same = np.zeros(len(ends), int)
    moves = without_flukes(Transitions(same, same, same, np.array(ends)), np.full(len(ends), sure))
    assert moves.ends.tolist() == (believed or ends)
