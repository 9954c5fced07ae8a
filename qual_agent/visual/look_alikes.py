"""Whether a group holds one place or two that look alike, going by the moves into it and out of it.

Two places in one group are a short cut that is not there, and the policy far and wide would head for it. Those that
no pattern tells apart are still valued apart, by the way in. An image is classified by its looks alone.
"""

import numpy as np
from scipy.special import gammaln, rel_entr
from scipy.stats import chi2
from scipy.stats.contingency import crosstab, expected_freq

from qual_agent.visual.features import Mask
from qual_agent.visual.hindsight import Experience
from qual_agent.visual.values import ENDED, Transitions

ONE_PLACE_BELOW = 1e-3  # the chance that a single place would show such a link between the ways in and out
NEW_ENDS = 0.5  # the weight, in moves, of the belief that a move may end where it never has
UNLIKE = 0.25  # the cosine between two parts' counts of features. Views of one place reach 0.5 and more
UNLIKE_ODDS = 10.0  # nats
UNKNOWN = -1  # the way in, at the start of an episode


def entries_to(groups: np.ndarray, interactions: Transitions) -> np.ndarray:
    """For each picture, the last other group before it in its episode. An episode's pictures are numbered in a row."""
    pictures = np.arange(len(groups))
    before = np.where(np.isin(pictures, interactions.ends), np.roll(groups, 1), UNKNOWN)
    arrivals = np.maximum.accumulate(np.where(before != groups, pictures, 0))
    return np.asarray(before[arrivals])


def places(groups: np.ndarray, interactions: Transitions, n_groups: int) -> np.ndarray:
    """Each picture's group or, if the way out of it depends on the way in, a number past `n_groups` for both."""
    entries = entries_to(groups, interactions)
    moves, came_from = interactions.between(groups), entries[interactions.starts]
    numbers, first_free = groups.copy(), n_groups
    for group in np.unique(moves.starts):
        known = (moves.starts == group) & (came_from != UNKNOWN)
        if _way_in_matters(came_from[known], moves.where(known)):
            ways_in, which = np.unique(entries[groups == group], return_inverse=True)
            numbers[groups == group] = first_free + which
            first_free += len(ways_in)
    return numbers


def odds_of_two_places(experience: Experience, groups: np.ndarray, part: Mask, group: int) -> float:
    """In nats, that a part of a group is a place of its own: the Bayes factor of the moves, and a bonus for looks.

    If it is not, the part may still last from one picture to the next, as a background or the light does.
    """
    moves, within, n_groups = experience.interactions, groups == group, groups.max() + 1
    as_one, as_two = (
        _fit(moves.between(each), n_groups) for each in (groups, np.where(part & within, n_groups, groups))
    )
    arrivals = moves.where(moves.between(groups).ends == group)
    before = np.where(within[arrivals.starts], 1 + part[arrivals.starts], 0)
    as_one += _log_likelihood(before, part[arrivals.ends], np.full(len(before), 0.5))
    one, other = (experience.presence[np.flatnonzero(within & side)].sum(axis=0) for side in (part, ~part))
    unlike = one @ other < UNLIKE * np.linalg.norm(one) * np.linalg.norm(other)
    return float(as_two - as_one + UNLIKE_ODDS * unlike)


def _fit(moves: Transitions, n_groups: int) -> float:
    """The log likelihood of the ends. Before anything is seen, a move is as likely to stay as to go anywhere else."""
    priors = NEW_ENDS / 2 * np.where(moves.ends == moves.starts, 1, 1 / n_groups)
    return _log_likelihood(
        moves.starts * (moves.actions.max() + 1) + moves.actions, moves.ends - ENDED, priors, NEW_ENDS
    )


def _log_likelihood(causes: np.ndarray, effects: np.ndarray, priors: np.ndarray, total: float = 1) -> float:
    """When each cause's chances come from a Dirichlet distribution, with these weights for the effects, of a total."""
    _, first, counts = np.unique(causes * (effects.max(initial=0) + 1) + effects, return_index=True, return_counts=True)
    seen = gammaln(counts + priors[first]) - gammaln(priors[first])
    return float(seen.sum() - (gammaln(np.bincount(causes) + total) - gammaln(total)).sum())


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
