import numpy as np
import pytest

from qual_agent.visual.features import describe
from qual_agent.visual.matching import RADII, Finder, matches, with_radius


@pytest.mark.parametrize("pictures", [0, 1, 12])
def test_the_quick_search_finds_just_what_comparing_every_pair_does(scenes, pictures):
    known = np.vstack([describe(scenes.marked(index % 2)[0]).descriptors for index in range(max(pictures, 1))])
    features = np.vstack([with_radius(known, radius) for radius in RADII])[: 100 * pictures]
    picture = describe(scenes.marked(0)[0]).descriptors
    expected = matches(picture, features).any(axis=0)
    assert Finder(features).shown_in(picture).tolist() == expected.tolist()
    assert expected.any() == bool(pictures)
