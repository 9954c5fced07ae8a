"""The peer: DQN with hindsight replay from Stable-Baselines3, trained on the trials with their reward.

It is given what our agent is not: the reward, the goal, scaled inputs, moves that clear the dead band, and free resets.
"""

import time
from dataclasses import dataclass

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import DQN, HerReplayBuffer

from qual_agent.experiment.episodes import Episode
from qual_agent.experiment.loop import run_trials
from qual_agent.experiment.trials import OUT_OF_TIME, TRIALS, success_rate
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.mujoco import MujocoWorld

STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
WARM_UP_STEPS = 600
"""Random moves before the first update. Hindsight replay needs a whole episode, and this is two of the longest."""
TARGET = 0.9
CHECKPOINTS = [int(round(600 * 1.15**power, -1)) for power in range(34)]
"""Each 15% beyond the last, up to 60,000 steps, so that a fast learner and a slow one are timed equally finely."""
SCREENING_TRIALS, WORTH_ALL_TRIALS = 50, 0.8
"""A lost trial is slow, so the full count is run only for a learner that does well on the first few."""


@dataclass(frozen=True)
class Setting:
    hold: int = 6
    """Steps for which a move is held."""
    diagonals: bool = False
    updates: int = 2
    """Gradient steps for each move."""
    learning_rate: float = 1e-3
    discount: float = 0.9
    width: int = 128
    """Of each of the two hidden layers."""
    batch: int = 128
    epsilon: float = 0.2
    penalty: float = 0.0
    """For hitting the block the wrong way."""
    sees_position: bool = False
    """Whether the inputs include where the hand is, besides where it is from the block and how fast it moves."""


class Senses:
    """Observations as a network likes them, about 1 in size."""

    def __init__(self, setting, direction):
        self.setting, self.goal, self.last = setting, one_hot(*direction.value), None

    def see(self, observation, achieved=None):
        hand = np.array([observation["h_x"], observation["h_y"]])
        speed = np.zeros(2) if self.last is None else (hand - self.last) / 0.0125
        self.last = hand
        inputs = [observation["c_x"] / 0.1, observation["c_y"] / 0.1, observation["d"] / 0.1, *speed / 2]
        if self.setting.sees_position:
            inputs.extend((hand - DIMENSIONS.middle) / 0.2)
        return {
            "observation": np.array(inputs, np.float32),
            "achieved_goal": np.zeros(4, np.float32) if achieved is None else achieved,
            "desired_goal": self.goal,
        }


def one_hot(x, y):
    """The nearest of the four ways in which the block can go. Each is a goal that hindsight can use."""
    return np.eye(4, dtype=np.float32)[np.argmax(np.dot(STRAIGHT, (x, y)))]


def command_for(action):
    x, y = (STRAIGHT + DIAGONAL)[action]
    return {"u_x": x * DIMENSIONS.max_force, "u_y": y * DIMENSIONS.max_force}


class GoalEnv(gym.Env):
    def __init__(self, setting):
        self.setting, self.world, self.steps = setting, MujocoWorld(), 0
        self.action_space = gym.spaces.Discrete(8 if setting.diagonals else 4)
        shapes = {key: value.shape for key, value in self.reset()[0].items()}
        self.observation_space = gym.spaces.Dict({key: gym.spaces.Box(-9, 9, shape) for key, shape in shapes.items()})

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.episode = Episode(self.world, self.np_random)
        self.senses = Senses(self.setting, self.episode.trial.direction)
        return self.senses.see(self.world.observe()), {}

    def step(self, action):
        for _ in range(self.setting.hold):
            self.episode.step(command_for(action))
            self.steps += 1
            now = self.world.observe()
            hit = self.episode.over and self.episode.reason != OUT_OF_TIME
            start = self.episode.trial.places["b"]
            seen = self.senses.see(now, one_hot(now["b_x"] - start.x, now["b_y"] - start.y) if hit else None)
            if self.episode.over:
                break
        reward = float(self.compute_reward(seen["achieved_goal"], seen["desired_goal"], {}))
        return seen, reward, hit, self.episode.over and not hit, {}

    def compute_reward(self, achieved_goal, desired_goal, info):
        won = (achieved_goal * desired_goal).sum(-1)
        return won - self.setting.penalty * (achieved_goal.sum(-1) * desired_goal.sum(-1) - won)


class Peer:
    def __init__(self, setting, seed):
        torch.set_num_threads(1)
        self.setting, self.env = setting, GoalEnv(setting)
        self.model = DQN(
            "MultiInputPolicy",
            self.env,
            replay_buffer_class=HerReplayBuffer,
            replay_buffer_kwargs={"goal_selection_strategy": "final", "n_sampled_goal": 2},
            buffer_size=60_000,
            learning_starts=WARM_UP_STEPS // setting.hold,
            learning_rate=setting.learning_rate,
            gamma=setting.discount,
            batch_size=setting.batch,
            train_freq=1,
            gradient_steps=setting.updates,
            target_update_interval=100 // setting.updates,
            exploration_initial_eps=setting.epsilon,
            exploration_final_eps=setting.epsilon,
            policy_kwargs={"net_arch": [setting.width] * 2, "optimizer_kwargs": {"fused": True}},
            device="cpu",
            seed=seed,
        )

    def learn_until(self, steps):
        while self.env.steps < steps:
            self.model.learn(max((steps - self.env.steps) // self.setting.hold, 1), reset_num_timesteps=False)

    def player(self, world):
        def attempt(trial):
            senses, held = Senses(self.setting, trial.direction), []

            def policy(observation):
                seen = senses.see(observation)
                if not held:
                    held.extend([command_for(int(self.model.predict(seen, deterministic=True)[0]))] * self.setting.hold)
                return held.pop()

            return policy

        return attempt


def hard_score(learner, seed):
    """The fraction of hard trials won, in a world of its own, by the package's own referee."""
    world, outcomes = MujocoWorld(), []
    for outcome in run_trials(learner.player(world), world, seed, TRIALS, ["hard"]):
        outcomes.append(outcome)
        if len(outcomes) == SCREENING_TRIALS and success_rate(outcomes, "hard") < WORTH_ALL_TRIALS:
            break
    return success_rate(outcomes, "hard")


def curve(learner, seed, checkpoints):
    """Steps, CPU seconds and score at each checkpoint. The seconds include the simulator's, but not the trials."""
    seconds = 0.0
    for steps in checkpoints:
        started = time.process_time()
        learner.learn_until(steps)
        seconds += time.process_time() - started
        yield steps, seconds, hard_score(learner, seed)
