"""In hindsight, a doubtful picture is known by the pictures before and after it.

One misread picture would otherwise pass for a short cut across a maze, and draw the whole policy towards it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from qual_agent.visual.classifier import Classifier
from qual_agent.visual.features import Mask
from qual_agent.visual.values import ENDED, Transitions

MOST_DOUBT = 30.0  # nats against a group. More would underflow
PASSES = 3  # a picture hears from this many neighbours on each side, at least
SURE = 4.0  # nats. A picture that wins its group by less is no proof of an unusual move
UNSEEN_MOVES = 0.2  # the count that is shared among the groups which a move has never reached
USUAL_SHARE = 0.6  # of an action's tries from one place: an end that is this common is the usual one


@dataclass(frozen=True)
class Sorting:
    """A row for each picture."""

    groups: np.ndarray
    evidence: np.ndarray  # for each group's pattern, by looks alone

    @property
    def sure(self) -> Mask:
        """Whether a picture's looks leave little doubt of its group."""
        own = self.evidence[np.arange(len(self.groups)), self.groups]
        return np.asarray(np.count_nonzero(self.evidence > own[:, None] - SURE, axis=1) == 1)


@dataclass(frozen=True)
class Experience:
    """Which features each picture shows, and the interactions that lead from one picture to the next."""

    presence: csr_array
    interactions: Transitions

    @cached_property
    def sightings(self) -> np.ndarray:
        """How many pictures show each feature."""
        return np.asarray(self.presence.sum(axis=0))

    @cached_property
    def by_feature(self) -> csc_array:
        """`presence` again, laid out so that a few features are quick to look up."""
        return csc_array(self.presence)

    def sort(self, classifier: Classifier) -> Sorting:
        evidence = classifier.evidence(self.presence)
        return Sorting(_in_hindsight(evidence, self.interactions), evidence)


def without_flukes(moves: Transitions, sure: Mask) -> Transitions:
    """A move that usually ends in one place is taken to have done so, unless another end was seen twice, once `sure`.

    Its reward stands. So does the end of an episode, which cannot have been misread.
    """
    _, tried = np.unique(moves.starts * (moves.actions.max() + 1) + moves.actions, return_inverse=True)
    table = csr_array((np.ones(len(tried)), (tried, moves.ends - ENDED))).toarray()
    has_usual = table.max(axis=1) >= USUAL_SHARE * table.sum(axis=1)
    _, kinds, counts = np.unique(tried * table.shape[1] + moves.ends, return_inverse=True, return_counts=True)
    proven = (counts > 1) & (np.bincount(kinds, sure) > 0)
    flukes = has_usual[tried] & ~proven[kinds] & (moves.ends != ENDED)
    return replace(moves, ends=np.where(flukes, table.argmax(axis=1)[tried] + ENDED, moves.ends))


def _in_hindsight(evidence: np.ndarray, interactions: Transitions) -> np.ndarray:
    """For each picture, the group that best fits its looks and its neighbours in time, as in a hidden Markov model."""
    groups = np.asarray(evidence.argmax(axis=1))
    if evidence.shape[1] == 1 or (interactions.ends == ENDED).all():
        return groups
    looks = np.exp(np.maximum(evidence - evidence.max(axis=1, keepdims=True), -MOST_DOUBT), dtype=np.float32)
    from_before, from_after = np.ones((2, *looks.shape), np.float32)
    for _ in range(PASSES):
        for action in np.unique(interactions.actions):
            tried = interactions.where(interactions.actions == action)
            chances, taken = _chances(tried.between(groups), looks.shape[1]), tried.where(tried.ends != ENDED)
            onward = chances[:, :ENDED]
            from_before[taken.ends] = _scaled((looks[taken.starts] * from_before[taken.starts]) @ onward)
            from_after[taken.starts] = _scaled((looks[taken.ends] * from_after[taken.ends]) @ onward.T)
            from_after[tried.starts[tried.ends == ENDED]] = chances[:, ENDED]
        groups = (looks * from_before * from_after).argmax(axis=1)
    return groups


def _chances(moves: Transitions, n_groups: int) -> np.ndarray:
    """Of each end (column, `ENDED` last) from each start. One of each is left out: no move vouches for itself."""
    counts = np.zeros((n_groups, n_groups + 1))
    np.add.at(counts, (moves.starts, moves.ends), 1)
    weights = np.maximum(counts - 1, 0) + UNSEEN_MOVES / n_groups
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _scaled(beliefs: np.ndarray) -> np.ndarray:
    return np.asarray(beliefs / beliefs.max(axis=1, keepdims=True))
