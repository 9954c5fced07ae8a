"""Families of worlds on which one set of default settings has to work, and the trial of an agent in each."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from qual_agent.experiment.loop import attempts, explore, explore_episodes, run_trials
from qual_agent.experiment.trials import TRIAL_STEPS
from qual_agent.learner.agent import Agent
from qual_agent.worlds.toy.disguises import Disguise, DisguisedWorld
from qual_agent.worlds.toy.panel import PanelWorld
from qual_agent.worlds.toy.pushing import Physics, PushingWorld
from qual_agent.worlds.world import Observation, Pose, TrayWorld

AnyWorld = TrayWorld | PanelWorld


@dataclass(frozen=True)
class Family:
    """A way to draw a world from a seed, and the success on hard goals that is asked after so many steps."""

    draw: Callable[[int], AnyWorld]
    steps: int
    mean: float
    worst: float


def _paper(seed: int) -> TrayWorld:
    from qual_agent.worlds.mujoco import MujocoWorld  # an extra, which the other families do without

    world = MujocoWorld()
    if seed % 2:
        world.reset(Pose(world.layout.reach_x[0], world.layout.reach_y[seed // 2 % 2]))
    return world


def _opaque(seed: int) -> TrayWorld:
    random = np.random.default_rng(seed)
    bands = random.uniform(0.1, 0.7, 2) * (random.random() < 0.7)
    physics = Physics(dead_bands=(bands[0], bands[1]), signs=(random.choice([-1, 1]), random.choice([-1, 1])))
    return DisguisedWorld(PushingWorld(physics), Disguise(opaque=True, pixels=random.uniform(400, 1600)), seed)


def _noisy(seed: int) -> TrayWorld:
    random = np.random.default_rng(seed)
    noise = 0.002 if seed % 2 else random.uniform(0, 0.002)
    disguise = Disguise(noise, rounding=0.003, delay=seed % 5, lost=0.05, whole_frames=random.random() < 0.5)
    return DisguisedWorld(PushingWorld(Physics()), disguise, seed)


def _cluttered(seed: int) -> TrayWorld:
    return DisguisedWorld(PushingWorld(Physics()), Disguise(irrelevant=30), seed)


def _hidden(seed: int) -> TrayWorld:
    shadow = np.random.default_rng(seed).uniform(0.08, 0.16)
    return DisguisedWorld(PushingWorld(Physics()), Disguise(noise=0.0003, shadow=shadow), seed)


def _shapes(seed: int) -> TrayWorld:
    random = np.random.default_rng(seed)
    physics = Physics(random.uniform(0.03, 0.07), random.uniform(0.035, 0.09), round=seed % 4 > 0)
    turn = math.radians(random.choice([-1, 1]) * (30 if seed % 2 else random.uniform(0, 30)))
    return PushingWorld(
        replace(physics, turn=turn, braking=10 ** random.uniform(-0.5, 0.7), grip=random.uniform(0, 0.6))
    )


FAMILIES = {
    "paper": Family(_paper, 3_000, 0.98, 0.94),
    "opaque": Family(_opaque, 5_000, 0.95, 0.90),
    "noisy": Family(_noisy, 5_000, 0.95, 0.90),
    "cluttered": Family(_cluttered, 5_000, 0.95, 0.90),
    "shapes": Family(_shapes, 5_000, 0.95, 0.90),
    "hidden": Family(_hidden, 5_000, 0.95, 0.90),
    "two blocks": Family(lambda _: PushingWorld(Physics(blocks=("red", "blue"))), 10_000, 0.90, 0.80),
    "no block": Family(PanelWorld.draw, 10_000, 0.95, 0.90),
}


def train(world: AnyWorld, steps: int, seed: int, agent: Agent | None = None) -> Agent:
    """A new agent, or this one, after so many more steps in a world."""
    agent = agent or Agent(world.motors, world.continuous, world.nominal, seed=seed)
    seen: Iterator[Observation]
    seen = explore_episodes(agent, world) if isinstance(world, PanelWorld) else explore(agent, world, seed)
    for _ in islice(seen, steps):
        pass
    return agent


def score(agent: Agent, world: AnyWorld, trials: int, seed: int) -> float:
    """The share of hard trials that an agent wins."""
    if isinstance(world, PanelWorld):
        goals = list(world.goals)
        return sum(_reaches(agent, world, goals[trial % len(goals)]) for trial in range(trials)) / trials
    return sum(outcome.won for outcome in run_trials(attempts(agent, world), world, seed, trials, ["hard"])) / trials


def _reaches(agent: Agent, world: PanelWorld, goal: str) -> bool:
    """One trial from a fresh start. The world judges it, not the attempt."""
    world.reset()
    attempt, (name, value) = agent.attempt(goal, TRIAL_STEPS), world.goals[goal]
    for _ in range(TRIAL_STEPS):
        world.step(attempt.step(world.observe()))
        if world.observe()[name] == value:
            return True
    return False
