"""The person beside the tray, who puts the block back while the agent learns, and then sets it trials.

Both roles are given the true poses once a step, and answer with what to do. They hold no world and no agent, so the
same logic serves a loop in one process and a ROS node, where a block arrives some frames after it was asked for.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from qual_agent.errors import QualAgentError
from qual_agent.experiment.trials import MOVED, REGIMES, Outcome, Regime, Trial, distance, draw_place, draw_trial, judge
from qual_agent.worlds.world import Layout, Pose, Poses

NEGLECTED_STEPS = 400
"""A block that is unmoved for this long is put somewhere else."""
SETTLING_STEPS = 6
"""Long enough for a sliding block to stop or to fall, and for slow senses to show where it is."""
PATIENCE_STEPS = 40
"""How long the hand may take to stop, and a block to arrive where it was put."""
MOST_PLACINGS = 10
"""A world that fails this often in a row to put a block down will not do so."""
STILL = 0.0002
"""Metres. Anything that is this near to where it was, or to where it was put, is there."""


class Caretaker:
    """Puts a block back when it is off the tray, where the hand cannot touch it, or long unmoved."""

    def __init__(self, layout: Layout, seed: int) -> None:
        self._layout = layout
        self._random = np.random.default_rng([seed, 0])
        self._steps = 0
        self._last_moved: dict[str, tuple[int, Pose]] = {}
        self._under_way: dict[str, tuple[int, Pose]] = {}

    @property
    def placing(self) -> bool:
        """Whether a block is still on its way to where it was put. The agent must be interrupted while it is."""
        return bool(self._under_way)

    def tick(self, poses: Poses) -> dict[str, Pose]:
        """The blocks to put back now, and where. Nearly always there are none."""
        self._steps += 1
        places: dict[str, Pose] = {}
        for name, pose in poses.blocks.items():
            if not self._awaits(name, pose) and (pose is None or self._is_stranded(name, pose)):
                others = [other for key, other in {**poses.blocks, **places}.items() if other and key != name]
                places[name] = draw_place(self._layout, poses.hand, others, self._random)
                self._under_way[name] = self._last_moved[name] = self._steps, places[name]
        return places

    def _awaits(self, name: str, pose: Pose | None) -> bool:
        if name in self._under_way:
            since, place = self._under_way[name]
            if (pose is not None and distance(pose, place) < MOVED) or self._steps - since > PATIENCE_STEPS:
                del self._under_way[name]
        return name in self._under_way

    def _is_stranded(self, name: str, pose: Pose) -> bool:
        since, place = self._last_moved.setdefault(name, (self._steps, pose))
        if distance(pose, place) >= MOVED:
            self._last_moved[name] = self._steps, pose
            return False
        touchable = self._layout.reaches(pose.x, pose.y, beyond=self._layout.contact)
        return self._steps - since >= (NEGLECTED_STEPS if touchable else SETTLING_STEPS)


@dataclass(frozen=True)
class Call:
    """What the referee wants done in this step. At most one field is set."""

    places: Mapping[str, Pose] = field(default_factory=dict)
    """Put these blocks here."""
    start: Trial | None = None
    """Begin the one attempt at this trial."""
    outcome: Outcome | None = None
    """The trial is over: end the attempt, and rest until the next."""


class Referee:
    """Runs `count` trials of each regime, one after another."""

    def __init__(self, layout: Layout, seed: int, count: int, regimes: Sequence[Regime] = REGIMES) -> None:
        self.outcomes: list[Outcome] = []
        self.total = count * len(regimes)
        self._layout = layout
        self._random = np.random.default_rng([seed, 1])
        self._script = self._run([regime for regime in regimes for _ in range(count)])

    @property
    def finished(self) -> bool:
        return len(self.outcomes) == self.total

    def tick(self, poses: Poses) -> Call:
        """What to do, given the poses that go with this step's observation."""
        self._poses = poses
        return next(self._script, Call())

    def _run(self, regimes: Sequence[Regime]) -> Generator[Call, None, None]:
        """The procedure, written straight through. Each `yield` waits for the next step's poses."""
        for regime in regimes:
            trial = yield from self._set_up(regime)
            trace = [self._poses]
            yield Call(start=trial)
            while True:
                trace.append(self._poses)
                if verdict := judge(trial, self._poses, steps=len(trace) - 1):
                    break
                yield Call()
            self.outcomes.append(Outcome(trial, *verdict, tuple(trace)))
            yield Call(outcome=self.outcomes[-1])

    def _set_up(self, regime: Regime) -> Generator[Call, None, Trial]:
        for _ in range(MOST_PLACINGS):
            # Whether a trial is hard depends on where the hand is, so it must have stopped.
            for _ in range(PATIENCE_STEPS):
                hand = self._poses.hand
                yield Call()
                if distance(hand, self._poses.hand) < STILL:
                    break
            trial = draw_trial(self._layout, self._poses, regime, self._random)
            yield Call(places=trial.places)
            steps_in_place = 0
            for _ in range(PATIENCE_STEPS):
                steps_in_place = steps_in_place + 1 if self._in_place(trial) else 0
                if steps_in_place == SETTLING_STEPS:
                    return trial
                yield Call()
        raise QualAgentError(f"The block was put down {MOST_PLACINGS} times for a trial, and never stayed in place")

    def _in_place(self, trial: Trial) -> bool:
        return all(pose and distance(pose, trial.places[name]) < STILL for name, pose in self._poses.blocks.items())
