"""What else the paper's agent learns: the dead band, its reach, when the block falls, and how to get away from it.

./run python benchmarks/lessons.py
"""

import argparse
from itertools import islice

import numpy as np

from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.loop import explore
from qual_agent.experiment.trials import CLEARANCE, MOVED, distance
from qual_agent.worlds.mujoco import MujocoWorld
from qual_agent.worlds.tray import BLOCK, LAYOUT
from qual_agent.worlds.world import Pose

STEPS = {"default": 20_000, "paper": 200_000}
MARGIN = 0.03
"""Metres of tray beyond the hand's reach. From the task's own tray the block cannot fall."""
AWAY, MOST_STEPS, TRIALS = 0.08, 100, 50
"""The gap to open, in metres, the steps allowed for it, and how often."""


def gets_away(agent, world, random):
    """From beside the block, on any side of it, without moving it."""
    hand = Pose(*(random.uniform(low + AWAY, high - AWAY) for low, high in (LAYOUT.reach_x, LAYOUT.reach_y)))
    side = (LAYOUT.contact + CLEARANCE) * 1j ** random.integers(4)
    block = Pose(hand.x + side.real, hand.y + side.imag)
    world.reset(hand)
    world.place(BLOCK, block)
    attempt = agent.attempt(f"d > {AWAY}", MOST_STEPS)
    while attempt.status == "running":
        world.step(attempt.step(world.observe()))
    return world.observe()["d"] > AWAY and distance(block, world.poses().blocks[BLOCK]) < MOVED


def report(profile, steps, seed):
    world = MujocoWorld(margin=MARGIN)
    agent = new_agent(world, seed, profile)
    for _ in islice(explore(agent, world, seed), steps):
        pass
    print(f"{profile}, seed {seed}, {steps:,} steps")
    for name in ("u_x", "u_y", "h_x", "h_y"):
        marks = agent.landmarks(name)
        print(f"  {name}: outermost landmarks", *(f"{float(mark):.3f}" for mark in marks[:1] + marks[-1:]))
    for rule in agent.rules():
        if str(rule.effect) == "b_a is false":
            print(f"  {rule}")
    random = np.random.default_rng(seed)
    away = sum(gets_away(agent, world, random) for _ in range(TRIALS))
    print(f"  got {AWAY} m away from the block {away} times of {TRIALS}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", choices=STEPS, action="append")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    for profile in options.profile or STEPS:
        for seed in range(options.seeds):
            report(profile, STEPS[profile], seed)


if __name__ == "__main__":
    main()
