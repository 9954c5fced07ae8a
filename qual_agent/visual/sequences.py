"""The aliasing criterion of sequences of actions: the same actions, from one class, bring different rewards.

Only rewards that were received count here, and no estimate of any value. The sequences worth trying come from
what has been seen: a move that only some pictures of a class made, followed by the known way from there to a reward.
"""

from dataclasses import dataclass

import numpy as np

from qual_agent.visual.features import Descriptors, matches
from qual_agent.visual.memory import Memory
from qual_agent.visual.outcomes import Outcomes
from qual_agent.visual.tree import ClassTree
from qual_agent.visual.values import ENDED, Transitions

Actions = tuple[int, ...]

LONGEST_SEQUENCE = 50  # actions
USUAL_SHARE = 0.8  # a move that ends the same way this often raises no suspicion
SUSPICIONS_PER_CLASS = 12  # at a time, the shortest sequences first
WITNESSES = 3  # pictures kept for each suspicion
RESEMBLANCE = 0.08  # the share of a picture's points that must match a witness's. Unrelated pictures reach about 0.02
RUNS_FROM_ALIKE = 16  # after these, a suspicion that has led to no split is dropped
RUNS_FROM_UNLIKE = 4  # for each of those: they are the controls


@dataclass
class Suspicion:
    """A sequence that may be rewarded only from pictures like the witnesses, and how often it has been run."""

    actions: Actions
    witnesses: Descriptors
    from_alike: int = 0
    from_unlike: int = 0


class Sequences:
    """Chooses sequences for each class, and keeps what each run of one brought."""

    def __init__(self, memory: Memory, discount: float) -> None:
        self._memory, self._discount = memory, discount
        self._numbers: dict[Actions, int] = {(action,): action for action in range(memory.n_actions)}
        self._runs: list[tuple[int, int, float]] = []  # the first interaction, the sequence's number, the return
        self._raised: dict[tuple[int, Actions], Suspicion] = {}
        self._open: dict[int, list[Suspicion]] = {}

    def choose(self, leaf: int, picture: Descriptors, steps_left: float) -> Actions | None:
        """The sequence to run from this picture, if one is due and can be finished.

        Choosing by looks saves most of the runs, and biases nothing: in a class that is not aliased, looks say
        nothing of rewards.
        """
        unlike = []
        for suspicion in (each for each in self._open.get(leaf, []) if len(each.actions) <= steps_left):
            if matches(picture, suspicion.witnesses).any(axis=1).mean() < RESEMBLANCE:
                unlike.append(suspicion)
            elif suspicion.from_alike < RUNS_FROM_ALIKE:
                suspicion.from_alike += 1
                return suspicion.actions
        for suspicion in unlike:
            if suspicion.from_unlike < RUNS_FROM_UNLIKE * suspicion.from_alike:
                suspicion.from_unlike += 1
                return suspicion.actions
        return None

    def record(self, actions: Actions, rewards: list[float]) -> None:
        """A finished run, whose steps are the last in the memory."""
        number = self._numbers.setdefault(actions, len(self._numbers))
        discounted = float(np.dot(rewards, self._discount ** np.arange(len(rewards))))
        self._runs.append((len(self._memory) - len(rewards), number, discounted))

    def outcomes(self, interactions: Transitions) -> Outcomes:
        """The discounted rewards of each run. Every other step is a run of one action."""
        tried, values = interactions.actions.copy(), interactions.rewards.copy()
        for first, number, discounted in self._runs:
            tried[first], values[first] = number, discounted
        return Outcomes(interactions.starts, tried, values)

    def rethink(self, tree: ClassTree, interactions: Transitions, leaves: np.ndarray) -> None:
        """Raise suspicions from the moves seen so far, under the classes as they now are."""
        moves = interactions.between(leaves)
        ways = _ways_to_reward(tree, moves)
        self._open = {}
        for leaf, action, end in np.unique(np.column_stack([moves.starts, moves.actions, moves.ends]), axis=0).tolist():
            tries = np.flatnonzero((moves.starts == leaf) & (moves.actions == action))
            arrivals = tries[moves.ends[tries] == end]
            if end != leaf and end in ways and len(arrivals) < USUAL_SHARE * len(tries):
                actions = (action, *ways[end])
                witnesses = np.vstack(
                    [self._memory.pictures[row] for row in interactions.starts[arrivals[-WITNESSES:]]]
                )
                suspicion = self._raised.setdefault((leaf, actions), Suspicion(actions, witnesses))
                suspicion.witnesses = witnesses
                if suspicion.from_unlike < RUNS_FROM_UNLIKE * RUNS_FROM_ALIKE:
                    self._open.setdefault(leaf, []).append(suspicion)
        for suspicions in self._open.values():
            suspicions.sort(key=lambda each: len(each.actions))
            del suspicions[SUSPICIONS_PER_CLASS:]


def _ways_to_reward(tree: ClassTree, moves: Transitions) -> dict[int, Actions]:
    """From each leaf, the best actions along their likeliest course, up to the episode's end or an unusual reward."""
    usual_reward = np.median(moves.rewards)
    ways: dict[int, Actions] = {ENDED: ()}
    onwards = {}
    for leaf in np.unique(moves.starts).tolist():
        action = int(tree.nodes[leaf].tally.means.argmax())
        best = moves.where((moves.starts == leaf) & (moves.actions == action))
        if best.ends.size:
            ends, counts = np.unique(best.ends, return_counts=True)
            onwards[leaf] = action, ENDED if np.median(best.rewards) > usual_reward else int(ends[counts.argmax()])
    for _ in range(LONGEST_SEQUENCE - 1):
        ways |= {leaf: (action, *ways[end]) for leaf, (action, end) in onwards.items() if end in ways}
    return ways
