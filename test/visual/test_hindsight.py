import numpy as np
import pytest
from scipy.sparse import csr_array

from qual_agent.visual.classifier import Classifier
from qual_agent.visual.hindsight import Experience, without_flukes
from qual_agent.visual.patterns import Pattern
from qual_agent.visual.values import ENDED, Transitions


@pytest.mark.parametrize(("misleading", "believed"), [(2.0, 1), (25.0, 0)])
def test_only_a_doubtful_picture_is_overruled_by_its_neighbours_in_time(misleading, believed):
    classifier = Classifier(n_actions=1)
    classifier.features, classifier.groups = np.zeros((3, 1)), classifier.groups * 2
    classifier.patterns = [
        Pattern(np.array([0, 2]), np.array([14, misleading])),
        Pattern(np.array([1]), np.array([14])),
    ]
    shown = np.arange(21) % 2
    shown[11] = 2
    steps = np.arange(20)
    experience = Experience(csr_array(np.eye(3)[shown]), Transitions(steps, 0 * steps, 0.0 * steps, steps + 1))
    assert experience.sort(classifier).groups[11] == believed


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
