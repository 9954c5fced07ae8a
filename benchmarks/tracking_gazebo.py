"""The tracker against Gazebo's true poses: python -m benchmarks.tracking_gazebo"""

import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import typer

from qual_agent.config import simulated_config
from qual_agent.experiment.trials import draw_place
from qual_agent.perception import Tracker

PLACE_EVERY_STEPS = 100
TOUCHING, STILL = 2e-4, 1e-6  # Metres.


def measure(steps: int, seed: int = 0) -> dict[str, list[float]]:
    """Errors in metres, while the hand babbles, pushes the block, and reaches over it."""
    from qual_agent.worlds.gazebo import GazeboWorld

    random, tracker, errors = np.random.default_rng(seed), Tracker(simulated_config().perception), defaultdict(list)
    hold, before = 0, None
    with GazeboWorld() as world:
        for step in range(steps):
            seen, true = tracker.track(world.frame()), world.observe()
            for name in ("h_x", "h_y", "b_x", "b_y", "d"):
                errors[name].append(seen[name] - true[name])
            if true["d"] < TOUCHING:
                errors["d at contact"].append(seen["d"])
            places = [(each["b_x"], each["b_y"]) for each in (seen, true)]
            if before and math.dist(places[1], before[1]) < STILL:
                errors["b's step while still"].append(math.dist(places[0], before[0]))
            before = places

            if step % PLACE_EVERY_STEPS == 0:
                place = draw_place(world.layout, world.poses().hand, [], random)
                world.place("b", place._replace(yaw=random.choice([0, random.uniform(0, math.pi / 2)])))
            if hold == 0:
                hold, forces = random.integers(2, 15), random.uniform(-500, 500, 2)
                if random.random() < 0.5:
                    forces = np.sign([-true["c_x"], random.choice([0, 0.12]) - true["c_y"]]) * random.uniform(
                        300, 500, 2
                    )
            hold -= 1
            world.step(dict(zip(world.motors, forces, strict=True)))
    return errors


def in_own_process(steps: int) -> dict[str, list[float]]:
    """Gazebo allows one world for each process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, steps).result()


def main(steps: int = 3000, seed: int = 0) -> None:
    for name, values in measure(steps, seed).items():
        sizes = 1000 * np.abs(values)
        median, most, worst = np.nanpercentile(sizes, [50, 99, 100])
        print(
            f"{name}: median {median:.2f} mm, 99% {most:.2f}, worst {worst:.2f}; of {len(sizes)} frames, "
            f"{np.isnan(sizes).sum()} not seen and {np.count_nonzero(sizes)} not zero"
        )


if __name__ == "__main__":
    typer.run(main)
