"""Any Gymnasium environment with vector observations and continuous actions, as a world. Its reward is ignored."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qual_agent.errors import InputError, needs_extra
from qual_agent.worlds.world import Command, Motors, Observation

with needs_extra("gym"):
    import gymnasium
    from gymnasium.spaces import Box, Dict, flatten


class GymWorld:
    """Actions are named u_0, u_1, ... Without `names`, observations are x_0, x_1, ..., or KEY_0, ... for a Dict."""

    nominal = ()

    def __init__(self, env: str | gymnasium.Env[Any, Any], seed: int = 0, names: Sequence[str] = ()) -> None:
        self._env = _make(env) if isinstance(env, str) else env
        seen, actions = self._env.observation_space, self._env.action_space
        own_names: list[str] = []
        for key, part in seen.items() if isinstance(seen, Dict) else [("x", seen)]:
            if not isinstance(part, Box) or len(part.shape) != 1:
                raise InputError(f"{env} must observe a vector (a Box with one axis) or a Dict of them, not {seen}")
            own_names += [f"{key}_{index}" for index in range(part.shape[0])]
        if not isinstance(actions, Box) or len(actions.shape) != 1 or not actions.is_bounded():
            raise InputError(f"{env} must take continuous actions (a bounded Box with one axis), not {actions}")
        if names and len(names) != len(own_names):
            raise InputError(f"{env} observes {len(own_names)} values, but {len(names)} names were given")

        self.continuous = tuple(names or own_names)
        self.motors: Motors = {
            f"u_{index}": (low, high) if low <= 0 <= high else (low, high, (low + high) / 2)
            for index, (low, high) in enumerate(zip(actions.low.tolist(), actions.high.tolist(), strict=True))
        }
        self.ended = False
        """Whether the episode is over. Observe its last state, and then `reset`."""
        self._values, _ = self._env.reset(seed=seed)

    @property
    def period(self) -> float | None:
        """The seconds in a step, if the environment says."""
        frame_rate = self._env.metadata.get("render_fps")
        return getattr(self._env.unwrapped, "dt", 1 / frame_rate if frame_rate else None)

    def observe(self) -> Observation:
        values = np.asarray(flatten(self._env.observation_space, self._values), float)
        return dict(zip(self.continuous, values.tolist(), strict=True))

    def step(self, command: Command) -> None:
        action = np.array([command[name] for name in self.motors], self._env.action_space.dtype)
        self._values, _, terminated, truncated, _ = self._env.step(action)
        self.ended = terminated or truncated

    def reset(self) -> None:
        self._values, _ = self._env.reset()
        self.ended = False


def _make(name: str) -> gymnasium.Env[Any, Any]:
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        raise InputError(f'Gymnasium cannot make "{name}": {error}') from error
