"""What a trial is: how it is drawn, and how it is judged. Only true poses go into either."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qual_agent.errors import InputError
from qual_agent.worlds.tray import gap
from qual_agent.worlds.world import Direction, Layout, Pose, Poses

CLEARANCE = 0.02
"""Metres. A block is put down this far from the hand, and the hand must have this much room behind it."""
MOVED = 0.005
"""Metres. A block that has gone this far has been hit."""
TRIAL_STEPS = 300
OUT_OF_TIME = "ran out of time"
TRIALS, RENDERED_TRIALS = 200, 50
"""How many trials a success rate rests on: fewer where each step renders a frame."""
MOST_DRAWS = 10_000
"""A few draws find a fit on any usable tray, so this many means that there is none."""

Regime = Literal["hard", "uniform"]
REGIMES: tuple[Regime, ...] = ("hard", "uniform")


@dataclass(frozen=True)
class Trial:
    """Hit `block` in `direction`, with the blocks starting at `places`."""

    regime: Regime
    block: str
    direction: Direction
    places: Mapping[str, Pose]


@dataclass(frozen=True)
class Outcome:
    """How a trial went."""

    trial: Trial
    won: bool
    reason: str
    trace: tuple[Poses, ...]
    """The true poses at the start, and after each step."""

    @property
    def steps(self) -> int:
        return len(self.trace) - 1


def distance(first: Pose, second: Pose) -> float:
    return math.hypot(first.x - second.x, first.y - second.y)


def draw_place(layout: Layout, hand: Pose, others: Iterable[Pose], random: np.random.Generator) -> Pose:
    """A place for a block, square to the tray: within reach, and clear of the hand and of the other blocks."""
    obstacles = [(hand, layout.hand_size), *((other, layout.block_size) for other in others)]
    for _ in range(MOST_DRAWS):
        place = Pose(random.uniform(*layout.reach_x), random.uniform(*layout.reach_y))
        if all(gap(place, layout.block_size, pose, size) >= CLEARANCE for pose, size in obstacles):
            return place
    raise InputError(f"There is no room for a block in {layout}")


def draw_trial(layout: Layout, poses: Poses, regime: Regime, random: np.random.Generator) -> Trial:
    """Draw places and a goal until they make a possible trial of the regime. The hand stays where it is."""
    names, directions = list(poses.blocks), list(Direction)
    for _ in range(MOST_DRAWS):
        places: dict[str, Pose] = {}
        for name in names:
            places[name] = draw_place(layout, poses.hand, places.values(), random)
        trial = Trial(regime, names[random.integers(len(names))], directions[random.integers(len(directions))], places)
        if is_possible(layout, trial) and (regime == "uniform" or is_hard(layout, trial, poses.hand)):
            return trial
    raise InputError(f"No {regime} trial is possible in {layout}")


def is_possible(layout: Layout, trial: Trial) -> bool:
    """Whether the hand can stand clear behind the block."""
    block, (x, y), back = trial.places[trial.block], trial.direction.value, layout.contact + CLEARANCE
    stand = Pose(block.x - back * x, block.y - back * y)
    room = all(gap(stand, layout.hand_size, place, layout.block_size) > 0 for place in trial.places.values())
    return room and layout.reaches(stand.x, stand.y)


def is_hard(layout: Layout, trial: Trial, hand: Pose) -> bool:
    """Whether the hand is not yet behind the block's back face, so that no one straight move can win."""
    block, (x, y) = trial.places[trial.block], trial.direction.value
    return (block.x - hand.x) * x + (block.y - hand.y) * y < layout.contact


def judge(trial: Trial, poses: Poses, steps: int) -> tuple[bool, str] | None:
    """Whether a trial is won, and why, after so many steps. None while it goes on."""
    # The other blocks come first, so that moving two at once loses.
    for name in sorted(trial.places, key=trial.block.__eq__):
        start, now = trial.places[name], poses.blocks[name]
        if now is None:
            return False, f"{name} left the tray"
        if (moved := distance(start, now)) >= MOVED:
            if name != trial.block:
                return False, f"moved {name} instead"
            x, y = trial.direction.value
            won = (now.x - start.x) * x + (now.y - start.y) * y >= moved * math.cos(math.radians(45))
            return won, "hit the right way" if won else "hit the wrong way"
    return (False, OUT_OF_TIME) if steps >= TRIAL_STEPS else None


def success_rate(outcomes: Iterable[Outcome], regime: Regime) -> float | None:
    """The fraction won, or None if there was no trial of the regime."""
    wins = [outcome.won for outcome in outcomes if outcome.trial.regime == regime]
    return sum(wins) / len(wins) if wins else None


def confidence_interval(wins: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a success rate. It stays honest at 0% and 100%."""
    from scipy.stats import binomtest  # slow to import, and wanted only once a run is over

    low, high = binomtest(wins, trials).proportion_ci(method="wilson")
    return float(low), float(high)
