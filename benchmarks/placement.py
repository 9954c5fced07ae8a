"""Bringing the block to rest in a 4 cm square.

./run python benchmarks/placement.py             # MuJoCo, from the true state
./run python benchmarks/placement.py --gazebo    # Gazebo, through the camera
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from qual_agent.config import simulated_config
from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.experimenter import SETTLING_STEPS
from qual_agent.experiment.loop import explore
from qual_agent.experiment.trials import RENDERED_TRIALS, TRIALS, distance, draw_place
from qual_agent.perception import Tracker
from qual_agent.worlds.mujoco import MujocoWorld
from qual_agent.worlds.tray import BLOCK, LAYOUT

STEPS, MOST_STEPS = 5_000, 800
SIDE, APART, INSIDE = 0.04, 0.08, 0.09
"""Metres: the square's side, the least distance from start to target, and how far both are inside the hand's reach."""
INNER = replace(
    LAYOUT,
    reach_x=(LAYOUT.reach_x[0] + INSIDE, LAYOUT.reach_x[1] - INSIDE),
    reach_y=(LAYOUT.reach_y[0] + INSIDE, LAYOUT.reach_y[1] - INSIDE),
)


def gazebo_through_the_camera():
    from qual_agent.worlds.gazebo import GazeboWorld

    world, tracker = GazeboWorld(), Tracker(simulated_config().perception)
    world.observe = lambda: tracker.track(world.frame())
    return world


def rest(world):
    for _ in range(SETTLING_STEPS):
        world.observe()
        world.step({})


def places(agent, world, random):
    """One trial, judged on the block's true position once everything has stopped."""
    rest(world)
    start = target = draw_place(INNER, world.poses().hand, [], random)
    while distance(start, target) < APART:
        target = start._replace(x=random.uniform(*INNER.reach_x), y=random.uniform(*INNER.reach_y))
    world.place(BLOCK, start)
    rest(world)
    sides = (
        f"{at - SIDE / 2:.5f} < {name} < {at + SIDE / 2:.5f}" for name, at in (("b_x", target.x), ("b_y", target.y))
    )
    attempt = agent.attempt(" and ".join(sides), MOST_STEPS)
    while attempt.status == "running":
        world.step(attempt.step(world.observe()))
    rest(world)
    block = world.poses().blocks[BLOCK]
    placed = block is not None and max(abs(block.x - target.x), abs(block.y - target.y)) < SIDE / 2
    if not placed:
        print(f"    missed at {block}, after {attempt.steps} steps: {attempt.reason}", flush=True)
    return placed


def measure(seed, gazebo, trials):
    with gazebo_through_the_camera() if gazebo else MujocoWorld() as world:
        agent, random = new_agent(world, seed), np.random.default_rng(seed)
        for _ in islice(explore(agent, world, seed), STEPS):
            pass
        placed = sum(places(agent, world, random) for _ in range(trials))
        print(f"Seed {seed}: placed {placed} of {trials}", flush=True)
    return placed / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gazebo", action="store_true")
    parser.add_argument("--first-seed", type=int, default=1_000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--trials", type=int)
    options = parser.parse_args()
    trials = options.trials or (RENDERED_TRIALS if options.gazebo else TRIALS)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    # Gazebo allows one world in each process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        rates = list(pool.map(partial(measure, gazebo=options.gazebo, trials=trials), seeds))
    print(f"Placed in {np.mean(rates):.1%} of trials, and {min(rates):.1%} on the worst seed")


if __name__ == "__main__":
    main()
