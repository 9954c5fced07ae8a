"""Success on hard goals in each family of worlds, after a change to the world, and after long practice.

    ./run python benchmarks/families.py [ROW ...]

Seeds below 3,000 were used while the learner was developed. The default ones were not.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from joblib import Parallel, delayed

from qual_agent import Agent
from qual_agent.experiment.families import FAMILIES, score, train
from qual_agent.experiment.trials import TRIALS
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

CHANGES = {
    "new dead bands": {"dead_bands": (0.8, 0.3)},
    "reversed motor": {"signs": (-1, 1)},
    "larger block": {"block_size": 0.09},
    "smaller block": {"block_size": 0.035},
}
Result = tuple[float, Agent]


def learn(family: str, steps: int, seed: int, trials: int) -> Result:
    world = FAMILIES[family].draw(seed)
    agent = train(world, steps, seed)
    return score(agent, world, trials, seed), agent


def adapt(change: str, seed: int, trials: int) -> Result:
    """3,000 steps, the change, and 3,000 steps more."""
    world = PushingWorld(Physics())
    agent = train(world, 3_000, seed)
    world.physics = replace(world.physics, **CHANGES[change])
    return score(train(world, 3_000, seed + 1, agent), world, trials, seed), agent


ROWS: dict[str, Callable[[int, int], Result]] = {
    **{name: partial(learn, name, family.steps) for name, family in FAMILIES.items()},
    **{name: partial(adapt, name) for name in CHANGES},
    "100,000 steps": partial(learn, "cluttered", 100_000),
}


def measure(row: str, seed: int, trials: int) -> tuple[float, int, int, int]:
    success, agent = ROWS[row](seed, trials)
    names = (*agent.motors, *agent.continuous)
    ruled = {name for rule in agent.rules() for name in (rule.cause.variable, rule.effect.variable, *rule.context)}
    landmarks = sum(len(agent.landmarks(name)) for name in names)
    return success, len(agent.rules()), landmarks, sum(name.startswith("extra_") for name in ruled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    parser.add_argument("--first-seed", type=int, default=6_000)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--trials", type=int, default=TRIALS)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print("| world | mean | worst seed | most rules | most landmarks | irrelevant variables in rules | each seed |")
    for row in options.rows:
        results = np.array(Parallel(options.jobs)(delayed(measure)(row, seed, options.trials) for seed in seeds))
        success, (rules, landmarks, irrelevant) = results[:, 0], results[:, 1:].max(axis=0).astype(int)
        each = " ".join(f"{100 * value:.0f}" for value in success)
        cells = (row, f"{success.mean():.1%}", f"{success.min():.1%}", rules, landmarks, irrelevant, each)
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
