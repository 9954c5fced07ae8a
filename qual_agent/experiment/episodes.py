"""Trials as episodes, for the learners that are trained on the task with its reward."""

import numpy as np

from qual_agent.experiment.trials import REGIMES, Regime, draw_trial, judge
from qual_agent.worlds.mujoco import MujocoWorld
from qual_agent.worlds.world import Command, Pose


class Episode:
    """One trial, from a random place of the hand. Setting it up costs the learner no steps."""

    def __init__(self, world: MujocoWorld, random: np.random.Generator, regime: Regime | None = None) -> None:
        """Without a `regime`, one is drawn, as the paper does when it trains its hand-built learner."""
        self._world = world
        world.reset(Pose(random.uniform(*world.layout.reach_x), random.uniform(*world.layout.reach_y)))
        self.trial = draw_trial(world.layout, world.poses(), regime or REGIMES[random.integers(len(REGIMES))], random)
        for block, place in self.trial.places.items():
            world.place(block, place)
        self.steps = 0
        self.over = self.won = False
        self.reason = ""

    def step(self, command: Command) -> None:
        self._world.step(command)
        self.steps += 1
        if verdict := judge(self.trial, self._world.poses(), self.steps):
            self.over, (self.won, self.reason) = True, verdict
