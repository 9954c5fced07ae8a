"""In hindsight, a doubtful picture is known by the pictures before and after it.

One misread picture would otherwise pass for a short cut across a maze, and draw the whole policy towards it.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from qual_agent.visual.tree import ClassTree, Routes
from qual_agent.visual.values import ENDED, Transitions

DOUBT = 12.0  # nats, or about two features. A picture that wins its leaf by more is taken as it looks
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
    doubtful = np.flatnonzero((routes.fits > -DOUBT).sum(axis=1) > 1)
    steps = interactions.where(interactions.ends != ENDED)
    if not doubtful.size or not steps.starts.size:
        return routes
    moves, fits = steps.between(routes.leaves), routes.fits.copy()
    n_nodes, n_actions = fits.shape[1], int(moves.actions.max()) + 1
    tries = np.bincount(moves.starts * n_actions + moves.actions, minlength=n_nodes * n_actions).reshape(n_nodes, -1)

    arriving = np.isin(steps.ends, doubtful)
    arrivals = _others_like(moves.starts * n_actions + moves.actions, moves.ends, arriving, n_nodes)
    fits[steps.ends[arriving]] += np.log(arrivals + UNSEEN_MOVES / n_nodes)

    leaving = np.isin(steps.starts, doubtful)
    departures = _others_like(moves.ends * n_actions + moves.actions, moves.starts, leaving, n_nodes)
    fits[steps.starts[leaving]] += np.log(
        (departures + UNSEEN_MOVES / n_nodes) / (tries.T[moves.actions[leaving]] + UNSEEN_MOVES)
    )
    return replace(routes, leaves=fits.argmax(axis=1))


def _others_like(kinds: np.ndarray, leaves: np.ndarray, chosen: np.ndarray, n_nodes: int) -> np.ndarray:
    """For each chosen move, how many other moves of its kind had each leaf. A move is no evidence for itself."""
    table = csr_array((np.ones(len(kinds)), (kinds, leaves)), shape=(kinds.max() + 1, n_nodes))
    counts = table[kinds[chosen]].toarray()
    counts[np.arange(len(counts)), leaves[chosen]] -= 1
    return np.asarray(counts)
