"""The paper's hand-built learner: linear Sarsa(λ) with tile coding, trained on the task with its reward."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from qual_agent.experiment.episodes import Episode
from qual_agent.experiment.loop import Player, Policy
from qual_agent.experiment.trials import Trial
from qual_agent.files import load_versioned, save_versioned
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.mujoco import MujocoWorld
from qual_agent.worlds.world import Command, Direction, Observation

# As published.
TILINGS, MEMORY, MOTOR_BINS = 16, 65_536, 10
LAMBDA, GAMMA, ALPHA, EPSILON = 0.9, 0.9, 0.1, 0.05
HOLD_STEPS = 10
STEADY = 0.05
"""A variable that changes more slowly is steady. The paper gives no unit, and this takes metres a second."""

TILE_WIDTH = 0.9
"""Metres. The paper leaves it open, and this is the best of the search in docs/experiments.md."""

FORMAT, VERSION = "qual_agent tile coding", 1

_FORCES = np.linspace(-DIMENSIONS.max_force, DIMENSIONS.max_force, 2 * MOTOR_BINS + 1)[1::2].tolist()
ACTIONS = [{"u_x": x, "u_y": y} for x in _FORCES for y in _FORCES]
"""The middle of each pair of bins."""

Indices = NDArray[np.int64]


class TileCoder:
    """Turns a state into the weights that each action's value is the sum of: one from each tiling."""

    def __init__(self, width: float) -> None:
        self._width = width
        count = len(MujocoWorld.continuous)
        # Odd multiples, as Sutton and Barto advise, so that the tilings do not all slide along the diagonal.
        self._offsets = np.outer(np.arange(TILINGS), 2 * np.arange(count) + 1) % TILINGS / TILINGS
        hashing = np.random.default_rng(0)
        self._per_tile, self._per_trend = hashing.integers(MEMORY, size=(2, TILINGS, count)) | 1
        self._per_choice = hashing.integers(MEMORY, size=(len(Direction), len(ACTIONS), TILINGS))

    def features(self, before: Observation, now: Observation, goal: Direction) -> Indices:
        """A row for each action. Hand and block are always in view during a trial, so h_a and b_a add nothing."""
        old, new = (np.array([seen[name] for name in MujocoWorld.continuous]) for seen in (before, now))
        tiles = np.floor(new / self._width + self._offsets).astype(np.int64)
        trends = np.digitize((new - old) / DIMENSIONS.period, (-STEADY, STEADY))
        state = (tiles * self._per_tile + trends * self._per_trend).sum(axis=1)
        features: Indices = (state + self._per_choice[list(Direction).index(goal)]) % MEMORY
        return features


class _Saved(BaseModel):
    width: float = Field(gt=0)
    alpha: float = Field(gt=0)
    weights: list[float] = Field(min_length=MEMORY, max_length=MEMORY)


class Baseline:
    def __init__(self, width: float = TILE_WIDTH, alpha: float = ALPHA) -> None:
        self._width, self._alpha = width, alpha
        self._coder, self._weights = TileCoder(width), np.zeros(MEMORY)

    def learn(self, steps: int, seed: int) -> None:
        """Repeat episodes of the task for so many steps of the world."""
        world, random = MujocoWorld(), np.random.default_rng(seed)
        while steps > 0:
            steps -= self._learn_episode(world, random, steps)

    def player(self, seed: int) -> Player:
        random = np.random.default_rng(seed)

        def attempt(trial: Trial) -> Policy:
            held: list[Command] = []
            before: Observation | None = None

            def policy(now: Observation) -> Command:
                nonlocal before
                if not held:
                    features = self._coder.features(before or now, now, trial.direction)
                    held.extend([ACTIONS[self._choose(features, random)]] * HOLD_STEPS)
                before = now
                return held.pop()

            return policy

        return attempt

    def save(self, path: Path) -> None:
        save_versioned(
            path, FORMAT, VERSION, _Saved(width=self._width, alpha=self._alpha, weights=self._weights.tolist())
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = load_versioned(path, FORMAT, VERSION, _Saved)
        baseline = cls(saved.width, saved.alpha)
        baseline._weights = np.array(saved.weights)
        return baseline

    def _learn_episode(self, world: MujocoWorld, random: np.random.Generator, most_steps: int) -> int:
        episode, traces = Episode(world, random), np.zeros(MEMORY)
        features = self._coder.features(world.observe(), world.observe(), episode.trial.direction)
        action = self._choose(features, random)
        while not episode.over:
            traces *= GAMMA * LAMBDA
            traces[features[action]] = 1
            error = -self._weights[features[action]].sum()
            for held in range(1, HOLD_STEPS + 1):
                if episode.steps == most_steps:
                    return most_steps
                if held == HOLD_STEPS:
                    before = world.observe()
                episode.step(ACTIONS[action])
                if episode.over:
                    error += episode.won
                    break
            else:
                features = self._coder.features(before, world.observe(), episode.trial.direction)
                action = self._choose(features, random)
                error += GAMMA * self._weights[features[action]].sum()
            self._weights += self._alpha / TILINGS * error * traces
        return episode.steps

    def _choose(self, features: Indices, random: np.random.Generator) -> int:
        """ε-greedy, in trials too, with ties broken at random."""
        if random.random() < EPSILON:
            return int(random.integers(len(ACTIONS)))
        values = self._weights[features].sum(axis=1)
        return int(random.choice(np.flatnonzero(values == values.max())))
