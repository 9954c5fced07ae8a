"""Experience from a Gymnasium environment, one sequence of actions at a time."""

import math
from typing import Any, Protocol

import numpy as np

from qual_agent.errors import InputError
from qual_agent.visual.classifier import Classifier
from qual_agent.visual.memory import Memory
from qual_agent.visual.sequences import Actions, Sequences

RANDOM_SHARE = 0.1  # of the actions in a group that is understood, in case it is not


class Environment(Protocol):
    """As much of `gymnasium.Env` as is used."""

    action_space: Any

    def reset(self, *, seed: int | None = None) -> tuple[Any, Any]: ...

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Any]: ...


class Gatherer:
    """Runs any sequence that is due, or else heads for the groups that it does not understand, and roams there."""

    def __init__(self, env: Environment, memory: Memory, sequences: Sequences, generator: np.random.Generator) -> None:
        space = getattr(env, "action_space", None)
        if type(space).__name__ != "Discrete" or (env.action_space.n, env.action_space.start) != (memory.n_actions, 0):
            raise InputError(f"The environment's action space is {space}, and must be Discrete({memory.n_actions})")
        self._env, self._memory, self._sequences, self._generator = env, memory, sequences, generator
        self._time_limit = math.inf  # steps, once an episode has been cut short
        self._image, self._age = np.array(env.reset(seed=int(generator.integers(2**31)))[0]), 0

    def gather(self, classifier: Classifier, until: int, at_most: int) -> None:
        """Go on until the memory holds that many interactions, finishing the last sequence if `at_most` allows."""
        while len(self._memory) < until:
            picture = self._memory.describe(self._image)
            steps_left = min(self._time_limit - self._age, at_most - len(self._memory))
            group = int(classifier.evidence_in(picture).argmax())
            self._run(self._sequences.choose(group, picture, steps_left) or (self._wander(group, steps_left),))

    def _wander(self, group: int, steps_left: float) -> int:
        heading = self._sequences.heading(group, steps_left)
        if heading is None or self._generator.random() < RANDOM_SHARE:
            return int(self._generator.integers(self._memory.n_actions))
        return heading

    def _run(self, actions: Actions) -> None:
        rewards = []
        for action in actions:
            image, reward, terminated, truncated, _ = self._env.step(action)
            self._memory.extend([(self._image, action, reward, image, terminated)])
            rewards.append(float(reward))
            self._image = np.array(image)  # a copy, since some environments draw every frame in one buffer
            self._age += 1
            if terminated or truncated:
                break
        if terminated or len(rewards) == len(actions):
            self._sequences.record(actions, rewards)
        if truncated:
            self._time_limit = self._age
        if terminated or truncated:
            self._image, self._age = np.array(self._env.reset()[0]), 0
