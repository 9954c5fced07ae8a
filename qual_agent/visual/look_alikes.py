"""Places that no feature tells apart are still valued apart, by the way that they were entered.

A class that holds two such places would otherwise join them, and the policy far and wide would head for a short cut
that is not there. Only values use this. An image is still classified by its looks alone.
"""

import numpy as np
from scipy.special import rel_entr
from scipy.stats import chi2
from scipy.stats.contingency import crosstab, expected_freq

from qual_agent.visual.values import Transitions

ONE_PLACE_BELOW = 1e-3  # the chance that a single place would show such a link between the ways in and out
UNKNOWN = -1  # the way in, at the start of an episode


def places(leaves: np.ndarray, interactions: Transitions, n_nodes: int) -> np.ndarray:
    """Each picture's leaf or, if the way out of that leaf depends on the way in, a number past `n_nodes` for both."""
    entries = _entries(leaves, interactions)
    moves, came_from = interactions.between(leaves), entries[interactions.starts]
    numbers, first_free = leaves.copy(), n_nodes
    for leaf in np.unique(moves.starts):
        known = (moves.starts == leaf) & (came_from != UNKNOWN)
        if _way_in_matters(came_from[known], moves.where(known)):
            ways_in, which = np.unique(entries[leaves == leaf], return_inverse=True)
            numbers[leaves == leaf] = first_free + which
            first_free += len(ways_in)
    return numbers


def _entries(leaves: np.ndarray, interactions: Transitions) -> np.ndarray:
    """For each picture, the last other leaf before it in its episode. An episode's pictures are numbered in a row."""
    pictures = np.arange(len(leaves))
    before = np.where(np.isin(pictures, interactions.ends), np.roll(leaves, 1), UNKNOWN)
    arrivals = np.maximum.accumulate(np.where(before != leaves, pictures, 0))
    return np.asarray(before[arrivals])


def _way_in_matters(came_from: np.ndarray, moves: Transitions) -> bool:
    """A G-test of independence, over the actions."""
    statistic, freedom = 0.0, 0
    for action in np.unique(moves.actions):
        taken = moves.actions == action
        if np.ptp(moves.ends[taken]):
            table = crosstab(came_from[taken], moves.ends[taken]).count
            statistic += 2 * rel_entr(table, expected_freq(table)).sum()
            freedom += (table.shape[0] - 1) * (table.shape[1] - 1)
    return bool(freedom and chi2.sf(statistic, freedom) < ONE_PLACE_BELOW)
