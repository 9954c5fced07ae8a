"""Our agent beside DQN with hindsight replay, on the same MuJoCo world and trials: steps and CPU time to 90%.

pip install ".[mujoco]" stable-baselines3 && python benchmarks/peer_dqn.py
"""

import argparse
import math
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import joblib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter
from peer_dqn_learner import CHECKPOINTS, TARGET, Peer, Setting, curve

from qual_agent import Agent
from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.loop import attempts, explore
from qual_agent.worlds.mujoco import MujocoWorld

BEST = Setting(hold=4)
"""The winner of peer_dqn_search.py."""
PICTURE = Path(__file__).parent.parent / "docs" / "images" / "peer_dqn.png"
OURS, PEER = "qual_agent, with no reward", "DQN with hindsight replay, given the reward"
CHECKPOINTS_AFTER = 2
"""A run ends this many checkpoints after it first meets the target, which shows whether it stays there."""


class Ours:
    def __init__(self, seed):
        world = MujocoWorld()
        self.agent = new_agent(world, seed)
        self.experience = explore(self.agent, world, seed)

    def learn_until(self, steps):
        for _ in islice(self.experience, steps - self.agent.steps):
            pass

    def player(self, world):
        # A copy sits the trials, since an attempt would interrupt what the agent itself is practising.
        with TemporaryDirectory() as folder:
            self.agent.save(Path(folder, "agent.json"))
            return attempts(Agent.load(Path(folder, "agent.json")), world)


def run(name, seed):
    points = []
    for point in curve(Ours(seed) if name == OURS else Peer(BEST, seed), seed, CHECKPOINTS):
        points.append(point)
        if any(won >= TARGET for _, _, won in points[:-CHECKPOINTS_AFTER]):
            break
    steps, seconds = cost(points)
    print(f"{name}, seed {seed}: {steps:,} steps, {seconds:.1f} s", flush=True)
    return points


def cost(points):
    """The steps and CPU seconds at the first checkpoint that meets the target."""
    return next(((steps, seconds) for steps, seconds, won in points if won >= TARGET), (math.inf, math.inf))


def draw(runs, path):
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for (name, curves), colour in zip(runs.items(), ("tab:blue", "tab:orange"), strict=True):
        for points in curves:
            steps, _, won = np.transpose(points)
            axes.plot(steps, won, color=colour, alpha=0.25, linewidth=1)
        # The median goes as far as most seeds do. One that has ended keeps its last score.
        length = sorted(map(len, curves))[len(curves) // 2]
        middle = [median(points[min(at, len(points) - 1)][2] for points in curves) for at in range(length)]
        axes.plot(CHECKPOINTS[:length], middle, color=colour, linewidth=2.5, label=name)
    axes.axhline(TARGET, color="grey", linestyle=":", linewidth=1)
    axes.set(xscale="log", ylim=(-0.02, 1.02), ylabel="Hard trials won")
    axes.set_xlabel(f"Steps of experience, 20 a second ({len(runs[OURS])} seeds each, and their median)")
    low, high = axes.get_xlim()
    axes.set_xticks([steps for steps in (1_000, 2_000, 5_000, 10_000, 20_000, 50_000) if low < steps < high])
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--picture", type=Path, default=PICTURE)
    options = parser.parse_args()

    names, seeds = (OURS, PEER), range(options.seeds)
    done = joblib.Parallel(options.jobs)(joblib.delayed(run)(name, seed) for seed in seeds for name in names)
    runs = {name: done[index :: len(names)] for index, name in enumerate(names)}
    medians = {name: np.median([cost(points) for points in curves], axis=0) for name, curves in runs.items()}
    print(f"\nMedian to {TARGET:.0%} of hard trials:")
    for name, (steps, seconds) in medians.items():
        print(f"  {name}: {steps:,.0f} steps, {seconds:.1f} s of CPU")
    print("The peer needs {:.1f} times the steps and {:.1f} times the CPU time.".format(*medians[PEER] / medians[OURS]))
    draw(runs, options.picture)


if __name__ == "__main__":
    main()
