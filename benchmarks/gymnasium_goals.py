"""Environments that others wrote: does the agent find rules there, and reach goals with them?

Each goal is tried from fresh episodes, and judged on the environment's own observations. Random commands, held as
babbling holds them, show how often it would be met by chance. The rules that it steers by are put to the test in fresh
episodes too: a rule is borne out if its variable goes the stated way in 90% of 20 trials of its cause.

pip install ".[gym]" "gymnasium[mujoco]" gymnasium-robotics "mujoco<3.3" && python benchmarks/gymnasium_goals.py
"""

import argparse
import math
from itertools import islice

import numpy as np

from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.loop import explore_episodes
from qual_agent.worlds.gym import GymWorld

STEPS, TRIES, MOST_STEPS = 5_000, 20, 300
RULES_SHOWN = 6
BORNE_OUT, HELD = 0.9, 5  # a share of trials, and the steps for which a cause is held in each

CUBE = {"observation_0": (1.20, 1.24), "observation_1": (0.84, 0.88), "observation_2": (0.60, 0.64)}
GOALS = {
    "gymnasium_robotics:FetchReach-v4": {"the gripper in a 4 cm cube": CUBE},
    "gymnasium_robotics:FetchPush-v4": {
        "the gripper in a 4 cm cube": CUBE,
        "the block pushed to the far side": {"achieved_goal_0": (1.5, math.inf)},
    },
    "gymnasium_robotics:PointMaze_Open-v3": {
        "the ball in a 30 cm square": {"observation_0": (1.0, 1.3), "observation_1": (0.4, 0.7)},
    },
    "Pusher-v5": {
        "the elbow bent to a band": {"x_3": (-1.3, -1.0)},
        "two wrist joints turned": {"x_4": (0.5, math.inf), "x_6": (-math.inf, -0.5)},
    },
    "Reacher-v5": {"the shoulder spinning within a band": {"x_6": (5.0, 10.0)}},
    "Pendulum-v1": {"spinning fast": {"x_2": (7.5, math.inf)}},
    "MountainCarContinuous-v0": {"speeding to the right": {"x_1": (0.04, math.inf)}},
}
"""For each environment and goal, the bounds on each variable."""


def text_of(bounds):
    sides = [(name, sign, at) for name, span in bounds.items() for sign, at in zip("><", span, strict=True)]
    return " and ".join(f"{name} {sign} {at}" for name, sign, at in sides if math.isfinite(at))


def babbler(world, random):
    held = []

    def policy(_):
        if not held:
            held.extend(
                [{name: random.uniform(*span[:2]) for name, span in world.motors.items()}] * random.integers(1, 41)
            )
        return held.pop()

    return policy


def reaches(world, policy, bounds):
    def met(seen):
        return all(low < seen[name] < high for name, (low, high) in bounds.items())

    world.reset()
    while met(world.observe()):
        world.reset()
    for _ in range(MOST_STEPS):
        world.step(policy(world.observe()))
        if met(world.observe()) or world.ended:
            break
    return met(world.observe())


def follows(world, agent, rule, random):
    """From a random state in the rule's context, give its motor a command from its cause, with the others at rest."""
    for _ in range(MOST_STEPS):
        world.reset()
        policy = babbler(world, random)
        for _ in range(random.integers(HELD)):
            world.step(policy(None))
        before = world.observe() | agent.rest()
        if all(each.holds(before[each.variable]) for each in rule.regions[0].conditions):
            break
    motor, name = agent.motors[rule.cause.variable], rule.effect.variable
    push = random.uniform(max(rule.cause.low, motor.low), min(rule.cause.high, motor.high))
    for _ in range(HELD):
        world.step(agent.rest() | {rule.cause.variable: push})
    return rule.effect.sign * (world.observe()[name] - before[name]) > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", nargs="*", default=list(GOALS))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    for name in options.environments:
        for seed in range(options.seeds):
            world, random = GymWorld(name, seed), np.random.default_rng(seed)
            agent = new_agent(world, seed, period=world.period)
            for _ in islice(explore_episodes(agent, world), STEPS):
                pass
            print(f"{name}, seed {seed}: {len(agent.rules())} rules")
            for rule in agent.rules()[: RULES_SHOWN if seed == 0 else 0]:
                print(f"    {rule}")
            steering = agent.knowledge.steering.rules
            shares = [np.mean([follows(world, agent, rule, random) for _ in range(TRIES)]) for rule in steering]
            print(f"  {sum(share >= BORNE_OUT for share in shares)} of its {len(shares)} steering rules are borne out")
            for goal, bounds in GOALS[name].items():
                wins = sum(
                    reaches(world, agent.attempt(text_of(bounds), MOST_STEPS).step, bounds) for _ in range(TRIES)
                )
                luck = sum(reaches(world, babbler(world, random), bounds) for _ in range(TRIES))
                print(f"  {goal}: {wins} of {TRIES}, and {luck} by chance", flush=True)


if __name__ == "__main__":
    main()
