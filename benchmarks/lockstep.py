"""What the ring of nodes costs: the demo's speed against that of Gazebo alone, stepping and rendering.

./run python benchmarks/lockstep.py [--steps 4000]

Gazebo alone runs before and after the demo, so a machine whose speed drifts shows as two figures that differ.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

ALONE_STEPS = 1_000
HELD_STEPS = 20
"""For how long Gazebo alone holds each random command, as babbling does."""


def gazebo_alone() -> float:
    from qual_agent.worlds.gazebo import GazeboWorld

    random = np.random.default_rng(0)
    with GazeboWorld() as world:
        world.frame()
        started = time.perf_counter()
        for step in range(ALONE_STEPS):
            if step % HELD_STEPS == 0:
                command = {motor: random.uniform(*limits) for motor, limits in world.motors.items()}
            world.step(command)
            world.frame()
        return ALONE_STEPS / (time.perf_counter() - started)


class Stopwatch:
    """Takes the place of the progress bar."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def begin(self, stage: str, total: int) -> None: ...

    def say(self, line: str) -> None: ...

    def update(self, done: int) -> None:
        self.times.append(time.perf_counter())


def demo(steps: int) -> float:
    from qual_agent.ros.lockstep import run_in_lockstep

    stopwatch = Stopwatch()
    with TemporaryDirectory() as folder:
        run_in_lockstep(Path(folder), steps=steps, seed=0, trials=0, display=stopwatch)
    return (len(stopwatch.times) - 1) / (stopwatch.times[-1] - stopwatch.times[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4_000, help="for which the demo learns")
    steps = parser.parse_args().steps
    # A process can hold one Gazebo.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        before, ring, after = (pool.submit(*job).result() for job in ([gazebo_alone], [demo, steps], [gazebo_alone]))
    print(f"Gazebo alone: {before:.0f} steps a second before, and {after:.0f} after")
    print(f"The demo, learning: {ring:.0f} steps a second, which is {2 * ring / (before + after):.0%} of that")
