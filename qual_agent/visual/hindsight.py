"""In hindsight, a doubtful picture is known by the pictures before and after it.

One misread picture would otherwise pass for a short cut across a maze, and draw the whole policy towards it.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from qual_agent.visual.tree import ClassTree, Routes
from qual_agent.visual.values import ENDED, Transitions

DOUBT = 12.0  # nats. A picture that wins its leaf by more is taken as it looks
OVERCONFIDENCE = 3.0  # times. Naive Bayes counts features that overlap as if they were independent
UNSEEN_MOVES = 0.2  # the count that is shared among the leaves which a move has never reached


@dataclass(frozen=True)
class Experience:
    """Which features each picture shows, and the interactions that lead from one picture to the next."""

    presence: csr_array
    interactions: Transitions

    def route(self, tree: ClassTree) -> Routes:
        return _in_hindsight(tree.route(self.presence), self.interactions)


def _in_hindsight(routes: Routes, interactions: Transitions) -> Routes:
    """The routes, with each doubtful picture in the leaf that best fits both its looks and its neighbours in time."""
    n_nodes, n_actions = routes.fits.shape[1], int(interactions.actions.max()) + 1
    if n_nodes == 1 or (interactions.ends == ENDED).all():
        return routes
    fits = routes.fits / OVERCONFIDENCE
    margins = np.append(-np.partition(fits, -2, axis=1)[:, -2], np.inf)  # the last is for ENDED, which is sure
    before, after = margins[interactions.starts], margins[interactions.ends]
    moves = interactions.between(routes.leaves)
    tried, unseen = moves.starts * n_actions + moves.actions, UNSEEN_MOVES / n_nodes

    # Only the surer of two neighbours is a witness for the other. Else a misread picture would drag a good one along.
    arriving = after < np.minimum(before, DOUBT)
    arrivals = _others_like(tried, moves.ends - ENDED, arriving, n_nodes + 1)[:, 1:]
    fits[interactions.ends[arriving]] += np.log(arrivals + unseen)

    leaving = before < np.minimum(after, DOUBT)
    departures = _others_like((moves.ends - ENDED) * n_actions + moves.actions, moves.starts, leaving, n_nodes)
    tries = _others_like(moves.actions, moves.starts, leaving, n_nodes)
    fits[interactions.starts[leaving]] += np.log((departures + unseen) / (tries + UNSEEN_MOVES))
    return replace(routes, leaves=fits.argmax(axis=1))


def _others_like(kinds: np.ndarray, leaves: np.ndarray, chosen: np.ndarray, n_nodes: int) -> np.ndarray:
    """For each chosen move, how many other moves of its kind had each leaf. A move is no evidence for itself."""
    table = csr_array((np.ones(len(kinds)), (kinds, leaves)), shape=(kinds.max() + 1, n_nodes))
    counts = table[kinds[chosen]].toarray()
    counts[np.arange(len(counts)), leaves[chosen]] -= 1
    return np.asarray(counts)
