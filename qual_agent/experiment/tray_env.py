"""The paper's task for any learner: `gymnasium.make("qual_agent.experiment.tray_env:qual_agent/Tray-v0")`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qual_agent.errors import InputError, needs_extra, suggestion
from qual_agent.experiment.episodes import Episode
from qual_agent.experiment.trials import OUT_OF_TIME, REGIMES, Regime
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.mujoco import MujocoWorld
from qual_agent.worlds.world import Direction

with needs_extra("gym"):
    import gymnasium

Vector = NDArray[np.float32]


class TrayEnv(gymnasium.Env[Vector, Vector]):
    """An episode is a trial, and the reward is 1 for winning it.

    An observation is h_x, h_y, b_x, b_y, c_x, c_y and d in metres, then a flag each for left, right and forward.
    An action is u_x and u_y as fractions of the greatest force.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / DIMENSIONS.period)}  # noqa: RUF012

    def __init__(self, regime: Regime = "uniform", render_mode: str | None = None) -> None:
        if regime not in REGIMES:
            raise InputError(f'"{regime}" is no regime. {suggestion(regime, REGIMES)}')
        self._regime, self._world, self.render_mode = regime, MujocoWorld(), render_mode
        # Nothing on the tray is as much as a metre from anything else.
        self.observation_space = gymnasium.spaces.Box(-1, 1, (len(self._world.continuous) + len(Direction),))
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(self._world.motors),))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode = Episode(self._world, self.np_random, self._regime)
        trial = self._episode.trial
        return self._observe(), {"goal": self._world.goal(trial.block, trial.direction)}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        episode.step(dict(zip(self._world.motors, (np.asarray(action) * DIMENSIONS.max_force).tolist(), strict=True)))
        timed_out = episode.reason == OUT_OF_TIME
        info = {"is_success": episode.won} if episode.over else {}
        return self._observe(), float(episode.won), episode.over and not timed_out, timed_out, info

    def render(self) -> Any:
        return self._world.frame()[..., ::-1].copy() if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._world.close()

    def _observe(self) -> Vector:
        seen = self._world.observe()
        goal = [direction is self._episode.trial.direction for direction in Direction]
        return np.array([*(seen[name] for name in self._world.continuous), *goal], np.float32)


gymnasium.register("qual_agent/Tray-v0", entry_point=f"{__name__}:{TrayEnv.__name__}")
