import numpy as np

from qual_agent.learner.qualitative.glitches import GlitchFilter
from qual_agent.learner.qualitative.senses import Sense, Senses
from qual_agent.learner.qualitative.variables import Variables


def test_a_magnitude_that_stays_far_out_is_believed_and_a_huge_nominal_value_never():
    glitches = GlitchFilter(Variables({"u": (-1, 1)}, ["known", "new"], ["kind"]))
    senses = Senses({"known": Sense(0.0, 0.01, 1, -1.0, 1.0)})
    seen = ~np.isnan([glitches(np.full(3, 1e9), senses) for _ in range(6)])
    assert seen.T.tolist() == [[False] * 4 + [True] * 2, [True] * 6, [False] * 6]
