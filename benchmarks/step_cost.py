"""What `Agent.step` costs, learning included: early and late in a long run, and with ten times the variables.

./run python benchmarks/step_cost.py [STEPS]
"""

import resource
import sys
import time

import numpy as np

from qual_agent import Agent
from qual_agent.experiment.families import train
from qual_agent.learner.qualitative.variables import Command, Observation
from qual_agent.worlds.toy.disguises import Disguise, DisguisedWorld
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

STRETCH = 10_000  # steps over which each figure is taken
SEED = 1_000


class TimedAgent(Agent):
    seconds: list[float]

    def step(self, observation: Observation) -> Command:
        start = time.perf_counter()
        command = super().step(observation)
        self.seconds.append(time.perf_counter() - start)
        return command


def run(irrelevant: int, steps: int) -> list[tuple[float, float, float]]:
    """For each stretch: the mean and the longest step in milliseconds, and the peak memory so far in megabytes."""
    world = DisguisedWorld(PushingWorld(Physics()), Disguise(irrelevant=irrelevant), SEED)
    agent = TimedAgent(world.motors, world.continuous, world.nominal, seed=SEED)
    figures = []
    for stretch in range(steps // STRETCH):
        agent.seconds = []
        train(world, STRETCH, SEED + stretch, agent)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        figures.append((1000 * float(np.mean(agent.seconds)), 1000 * max(agent.seconds), memory))
    return figures


def main() -> None:
    long = run(0, int(sys.argv[1]) if len(sys.argv) > 1 else 340_000)
    wide = run(81, STRETCH)[0]
    rows = {"the first 10,000 steps": long[0], "steps 20,000 to 30,000": long[2], "the last 10,000": long[-1]}
    for name, (mean, longest, memory) in (rows | {"90 variables for 9, the first 10,000": wide}).items():
        print(f"{name}: mean {mean:.2f} ms, longest {longest:.1f} ms, peak memory {memory:.0f} MB")
    print(f"longest step of the whole run: {max(longest for _, longest, _ in long):.1f} ms")
    print(f"last against step 30,000: cost x{long[-1][0] / long[2][0]:.2f}, memory x{long[-1][2] / long[2][2]:.2f}")
    print(f"ten times the variables: cost x{wide[0] / long[0][0]:.2f}")


if __name__ == "__main__":
    main()
