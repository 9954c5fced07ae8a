"""The aliasing criterion of sequences of actions: the same actions, from one class, bring different rewards.

Only rewards that were received count here, and no estimate of any value. The sequences worth trying come from
what has been seen: a move that only some pictures of a class made, followed by the known way from there to a reward.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import mode

from qual_agent.visual.classifier import Classifier
from qual_agent.visual.features import Descriptors
from qual_agent.visual.matching import RADII, FeatureTable, matches, with_radius
from qual_agent.visual.memory import Memory
from qual_agent.visual.outcomes import Outcomes
from qual_agent.visual.values import ENDED, Transitions

Actions = tuple[int, ...]

LONGEST_SEQUENCE = 50  # actions
USUAL_SHARE = 0.8  # a move that ends the same way this often raises no suspicion
ENOUGH_TRIES = 3  # of each action, before a group can count as understood
SUSPICIONS_PER_GROUP = 12  # at a time, the shortest sequences first
WITNESSES = 3  # pictures kept for each suspicion
RESEMBLANCE = 0.1  # the share of a picture's points that must match a witness's. Unrelated pictures seldom reach 0.05
RUNS_FROM_ALIKE = 16  # after these, a suspicion that has led to no split is laid aside,
STEPS_A_RETRY = 1000  # but it earns one more run in this many steps: its witnesses may have misled
RUNS_FROM_UNLIKE = 4  # for each of those: they are the controls


@dataclass
class Suspicion:
    """A sequence that may be rewarded only from pictures like the witnesses, and how often it has been run."""

    actions: Actions
    witnesses: FeatureTable
    from_alike: int = 0
    from_unlike: int = 0


@dataclass(frozen=True)
class Course:
    """The first actions towards the nearest group that is not understood, and towards a reward."""

    inwards: int
    outwards: int
    steps: float  # to get there, and then to run a sequence


class Sequences:
    """Chooses sequences for each class, and keeps what each run of one brought."""

    def __init__(self, memory: Memory, discount: float) -> None:
        self._memory, self._discount = memory, discount
        self._numbers: dict[Actions, int] = {(action,): action for action in range(memory.n_actions)}
        self._runs: list[tuple[int, int, float]] = []  # the first interaction, the sequence's number, the return
        self._raised: dict[tuple[int, Actions], Suspicion] = {}
        self._open: dict[int, list[Suspicion]] = {}
        self._courses: dict[int, Course] = {}

    def choose(self, group: int, picture: Descriptors, steps_left: float) -> Actions | None:
        """The sequence to run from this picture, if one is due and can be finished.

        Choosing by looks saves most of the runs, and biases nothing: in a class that is not aliased, looks say
        nothing of rewards.
        """
        unlike = []
        for suspicion in (each for each in self._open.get(group, []) if len(each.actions) <= steps_left):
            if matches(picture, suspicion.witnesses).any(axis=1).mean() < RESEMBLANCE:
                unlike.append(suspicion)
            elif suspicion.from_alike < self._most_runs():
                suspicion.from_alike += 1
                return suspicion.actions
        for suspicion in unlike:
            if suspicion.from_unlike < RUNS_FROM_UNLIKE * suspicion.from_alike:
                suspicion.from_unlike += 1
                return suspicion.actions
        return None

    def heading(self, group: int, steps_left: float) -> int | None:
        """In a group that is understood: the action towards one that is not or, with too little time for it, out."""
        if (course := self._courses.get(group)) is None:
            return None
        return course.inwards if course.steps < steps_left else course.outwards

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

    def rethink(self, classifier: Classifier, interactions: Transitions, groups: np.ndarray) -> None:
        """Raise suspicions from the moves seen so far, under the classes as they now are."""
        moves = interactions.between(groups)
        ways = _ways_to_reward(classifier, moves)
        self._open, self._courses = {}, _courses(moves, ways, self._memory.n_actions)
        for group, action, end in np.unique(
            np.column_stack([moves.starts, moves.actions, moves.ends]), axis=0
        ).tolist():
            tries = np.flatnonzero((moves.starts == group) & (moves.actions == action))
            arrivals = tries[moves.ends[tries] == end]
            if end != group and end in ways and len(arrivals) < USUAL_SHARE * len(tries):
                actions = (action, *ways[end])
                latest = [self._memory.pictures[row] for row in interactions.starts[arrivals[-WITNESSES:]]]
                witnesses = with_radius(np.vstack(latest), RADII[-1])
                suspicion = self._raised.setdefault((group, actions), Suspicion(actions, witnesses))
                suspicion.witnesses = witnesses
                if suspicion.from_unlike < RUNS_FROM_UNLIKE * self._most_runs():
                    self._open.setdefault(group, []).append(suspicion)
        for suspicions in self._open.values():
            suspicions.sort(key=lambda each: len(each.actions))
            del suspicions[SUSPICIONS_PER_GROUP:]

    def _most_runs(self) -> int:
        return RUNS_FROM_ALIKE + len(self._memory) // STEPS_A_RETRY


def _courses(moves: Transitions, ways: dict[int, Actions], n_actions: int) -> dict[int, Course]:
    """For each group that is understood: it has a way to a reward, and a usual end for every action."""
    usual: dict[int, list[int]] = {}
    for group in set(ways) - {ENDED}:
        ends = [moves.ends[(moves.starts == group) & (moves.actions == action)] for action in range(n_actions)]
        if all(len(each) >= ENOUGH_TRIES and mode(each).count >= USUAL_SHARE * len(each) for each in ends):
            usual[group] = [int(mode(each).mode) for each in ends]
    courses = {group: Course(0, ways[group][0], np.inf) for group in usual}
    for _ in range(LONGEST_SEQUENCE):
        for group, ends in usual.items():
            onwards = [
                np.inf if end == ENDED else courses[end].steps if end in usual else 1 + len(ways[group]) for end in ends
            ]
            courses[group] = Course(int(np.argmin(onwards)), ways[group][0], 1 + min(onwards))
    return courses


def _ways_to_reward(classifier: Classifier, moves: Transitions) -> dict[int, Actions]:
    """From each group, the best actions along their likeliest course, up to the episode's end or an unusual reward."""
    usual_reward = np.median(moves.rewards)
    ways: dict[int, Actions] = {ENDED: ()}
    onwards = {}
    for group in np.unique(moves.starts).tolist():
        action = int(classifier.groups[group].tally.means.argmax())
        best = moves.where((moves.starts == group) & (moves.actions == action))
        if best.ends.size:
            ends, counts = np.unique(best.ends, return_counts=True)
            onwards[group] = action, ENDED if np.median(best.rewards) > usual_reward else int(ends[counts.argmax()])
    for _ in range(LONGEST_SEQUENCE - 1):
        ways |= {group: (action, *ways[end]) for group, (action, end) in onwards.items() if end in ways}
    return ways
