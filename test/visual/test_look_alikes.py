import numpy as np
from scipy.sparse import csr_array

from qual_agent.visual.hindsight import Experience
from qual_agent.visual.look_alikes import odds_of_two_places
from qual_agent.visual.values import Transitions

STEPS = 300


def odds_in_a_corridor(part_of):
    """A walk over six cells, which all look the same, and of which the first two are one group."""
    random, cells = np.random.default_rng(0), [0]
    actions = random.integers(2, size=STEPS)
    for action in actions:
        cells.append(np.clip(cells[-1] + 2 * action - 1, 0, 5))
    moves, cells = Transitions(np.arange(STEPS), actions, np.zeros(STEPS), np.arange(STEPS) + 1), np.array(cells)
    return odds_of_two_places(
        Experience(csr_array(np.ones((len(cells), 1))), moves),
        np.maximum(cells - 1, 0),
        part_of(cells, random),
        group=0,
    )


def test_moves_show_that_a_group_holds_two_places():
    assert odds_in_a_corridor(lambda cells, _: cells == 0) > 10


def test_neither_chance_nor_a_lasting_change_of_light_passes_for_a_place():
    assert odds_in_a_corridor(lambda cells, random: random.random(len(cells)) < 0.5) < 0
    assert odds_in_a_corridor(lambda cells, _: np.arange(len(cells)) // 40 % 2 == 0) < 3
