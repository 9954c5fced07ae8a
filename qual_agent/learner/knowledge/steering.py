"""What the motor rules imply together: which variables can be steered, how, and how far.

Nothing here is learned. It is all derived from the rules that carry the size of their effect.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from qual_agent.learner.knowledge.rules import Rule
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Change, Interval
from qual_agent.learner.qualitative.variables import Variables

LEAST_EFFORT = 0.1  # of a motor's live range; less could fall inside a dead band that is slightly misjudged
DEPENDENT = 0.15  # variables whose gains differ by less than this share are taken to move as one


def speed_share(beyond: Floats, onset: Floats | float) -> Floats:
    """The share of full speed for a command `beyond` its landmark, where 1 is the end of the motor's range."""
    return np.where(beyond > 0, onset + (1 - onset) * beyond, 0.0)


class Steering:
    """A linear map from efforts to speeds. An effort is one side of one motor, from 0 to 1.

    Vectors here have one entry for each of `names`.
    """

    def __init__(self, variables: Variables, rules: Iterable[Rule]):
        drives = [
            (rule, rule.cause, rule.effect, rule.drive)
            for rule in rules
            if rule.drive and isinstance(rule.cause, Interval) and isinstance(rule.effect, Change)
        ]
        self.names = tuple(name for name in variables.continuous if any(name == d[2].variable for d in drives))
        self.index = {name: index for index, name in enumerate(self.names)}
        self.columns = np.array([variables.column[name] for name in self.names], dtype=np.intp)
        self.sides = list(dict.fromkeys(cause for _, cause, _, _ in drives))
        self.motors = {side.variable for side in self.sides}
        self.rules = [rule for rule, _, _, _ in drives]
        self.gains = np.zeros((len(self.names), len(self.sides)))
        self.low, self.high = np.full(len(self.names), -np.inf), np.full(len(self.names), np.inf)
        self._onsets = np.zeros(len(self.sides))
        for rule, cause, effect, drive in drives:
            self.gains[self.index[effect.variable], self.sides.index(cause)] = effect.sign * drive.speed
            self._onsets[self.sides.index(cause)] = drive.onset
            self._note_limits(rule)
        self.speeds: Floats = np.abs(self.gains).max(axis=1, initial=0.0)
        self._rest = variables.rest
        self._motor = np.array([variables.motor_index[side.variable] for side in self.sides], dtype=np.intp)
        self._signs = np.array([1 if side.below is None else -1 for side in self.sides])
        self._starts = np.array([side.low if side.below is None else side.high for side in self.sides])
        ends = np.where(self._signs > 0, variables.high[self._motor], variables.low[self._motor])
        self._reaches = self._signs * np.maximum(self._signs * (ends - self._starts), 1e-300)
        self._unit_gains = self.gains / self.speeds[:, None]
        self._inverses: dict[bytes, Floats] = {}
        self._followers: dict[tuple[int, ...], Floats] = {}

    def velocity(self, commands: Floats) -> Floats:
        """The speeds that a command, or each of several, would settle at."""
        beyond = (commands[..., self._motor] - self._starts) / self._reaches
        return speed_share(beyond, self._onsets) @ self.gains.T

    def efforts(self, move: Floats, most: float = 1.0) -> Floats:
        """The efforts that make a move in one step, or else as much of it as `most` allows, in the same direction."""
        usable = np.ones(len(self.sides), dtype=bool)
        while True:
            key = usable.tobytes()
            if key not in self._inverses:
                self._inverses[key] = np.linalg.pinv(self._unit_gains * usable, DEPENDENT) * usable[:, None]
            efforts: Floats = self._inverses[key] @ (move / self.speeds)
            if efforts.min() >= 0:
                return efforts * (most / max(float(efforts.max()), most))
            usable &= efforts >= 0

    def command(self, efforts: Floats) -> Floats:
        """Efforts as a command. One that is too small to make is rounded, and feedback makes up the difference."""
        command = self._rest.copy()
        least = self._onsets + (1 - self._onsets) * LEAST_EFFORT
        beyond = np.maximum((efforts - self._onsets) / np.maximum(1 - self._onsets, LEAST_EFFORT), LEAST_EFFORT)
        for side in np.argsort(efforts, kind="stable"):
            if efforts[side] > least[side] / 2:
                command[self._motor[side]] = self._starts[side] + beyond[side] * self._reaches[side]
        return command

    def followers(self, leaders: tuple[int, ...]) -> Floats:
        """The matrix that turns a move of some variables into the move of all, by the least effort."""
        if leaders not in self._followers:
            rows = list(leaders)
            unit = self._motor_gains() @ np.linalg.pinv(self._motor_gains()[rows], DEPENDENT)
            self._followers[leaders] = unit * self.speeds[:, None] / self.speeds[rows]
        return self._followers[leaders]

    def toward(self, start: Floats, targets: Mapping[str, float]) -> Floats:
        """Where all the variables will be once some have been taken to their targets."""
        leaders = tuple(self.index[name] for name in targets)
        move: Floats = np.array(list(targets.values())) - start[list(leaders)]
        return start + self.followers(leaders) @ move if leaders else start

    def within_limits(self, places: Floats) -> Floats:
        """The nearest place to one, or to each of several, that can be reached."""
        limited = np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high))
        if not len(limited):
            return places
        excess = np.minimum(np.maximum(places, self.low), self.high) - places
        return np.asarray(places + excess[..., limited] @ self.followers(tuple(limited.tolist())).T)

    def independent(self, names: Iterable[str]) -> list[str]:
        """The first of these variables that can each be moved without the others."""
        chosen: list[str] = []
        for name in names:
            rows = self._motor_gains()[[self.index[each] for each in (*chosen, name)]]
            if np.linalg.matrix_rank(rows, 2 * DEPENDENT) > len(chosen):
                chosen.append(name)
        return chosen

    def _motor_gains(self) -> Floats:
        """One column a motor: the mean of its two sides, which differ only by what was mismeasured."""
        sides = (self._motor[:, None] == np.unique(self._motor)) * self._signs[:, None]
        mean: Floats = self._unit_gains @ (sides / np.abs(sides).sum(axis=0))
        return mean

    def _note_limits(self, rule: Rule) -> None:
        for condition in rule.regions[0].conditions:
            if isinstance(condition, Interval) and condition.variable in self.index:
                index = self.index[condition.variable]
                self.low[index] = max(self.low[index], condition.low)
                self.high[index] = min(self.high[index], condition.high)
