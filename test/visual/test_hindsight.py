import numpy as np
import pytest
from scipy.sparse import csr_array

from qual_agent.visual.hindsight import Experience
from qual_agent.visual.patterns import Pattern
from qual_agent.visual.tree import ClassTree
from qual_agent.visual.values import Transitions


@pytest.mark.parametrize(("misleading", "believed"), [(2.0, 1), (40.0, 0)])
def test_only_a_doubtful_picture_is_overruled_by_its_neighbours_in_time(misleading, believed):
    tree = ClassTree(n_actions=1)
    tree.features = np.zeros((3, 1))
    leaves = tree.split(
        0, Pattern(np.array([0, 2]), np.array([40, misleading])), Pattern(np.array([1]), np.array([40]))
    )
    shown = np.arange(21) % 2
    shown[11] = 2
    steps = np.arange(20)
    experience = Experience(csr_array(np.eye(3)[shown]), Transitions(steps, 0 * steps, 0.0 * steps, steps + 1))
    assert experience.route(tree).leaves[11] == leaves[believed]
