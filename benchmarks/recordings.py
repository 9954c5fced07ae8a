"""Learning by watching: how many hard trials it wins, and how its time and memory grow with a bag's length.

./run python benchmarks/recordings.py
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from qual_agent import Agent
from qual_agent.experiment.agents import new_agent
from qual_agent.experiment.loop import explore
from qual_agent.recordings.bag import TOPICS
from qual_agent.worlds.mujoco import MujocoWorld

STEPS = 5_000
STORE = get_typestore(Stores.ROS2_JAZZY)
PROGRAM = sys.executable, "-m", "qual_agent.cli"


class RecordedAgent:
    """An agent whose topics go into a bag, as `ros2 bag record` would have them."""

    def __init__(self, agent, bag):
        self.agent, self.bag = agent, bag
        self.topics = {name: bag.add_connection(f"/{name}", kind, typestore=STORE) for name, kind in TOPICS.items()}

    def step(self, observation):
        command, none = self.agent.step(observation), np.empty(0)
        self.write("observation", self.header(), list(observation), np.array([*observation.values()]), none, none)
        self.write("command", self.header(), list(command), none, none, np.array([*command.values()], float))
        return command

    def interrupt(self):
        self.agent.interrupt()
        self.write("interrupt", STORE.types["builtin_interfaces/msg/Time"](0, 0), "")

    def header(self):
        stamp = STORE.types["builtin_interfaces/msg/Time"](*divmod(self.now(), 10**9))
        return STORE.types["std_msgs/msg/Header"](stamp, "")

    def now(self):
        return round(self.agent.steps * self.agent.period * 10**9)

    def write(self, topic, *fields):
        message = STORE.types[TOPICS[topic]](*fields)
        self.bag.write(self.topics[topic], self.now(), STORE.serialize_cdr(message, TOPICS[topic]))


def watch(folder, seed, steps):
    """Record one agent, and let another learn from the bag. Gives its run folder, CPU seconds and peak megabytes."""
    bag, out, world = folder / f"bag-{seed}-{steps}", folder / f"run-{seed}-{steps}", MujocoWorld()
    with Writer(bag, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for _ in islice(explore(RecordedAgent(new_agent(world, seed), writer), world, seed), steps):
            pass
    learner = subprocess.Popen([*PROGRAM, "learn", "--from", bag, "--out", out], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(learner.pid, 0)
    assert status == 0
    return out, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1_000)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--trials", default="200")
    parser.add_argument("--longer", type=int, default=10, help="how many times as long the long bag is; 0 skips it")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            out, seconds, megabytes = watch(Path(folder), seed, STEPS)
            rates = json.loads(
                subprocess.check_output([*PROGRAM, "evaluate", out, "--json", "--trials", options.trials])
            )
            print(f"Seed {seed}: after watching {STEPS:,} steps it wins {rates['hard']:.1%} of hard trials", flush=True)
            skills = Agent.load(out / "agent.json").skills()
            print("  It states", "; ".join(str(skill) for skill in skills if skill.goal.startswith("b_")))
        if options.longer:
            _, more_seconds, more_megabytes = watch(Path(folder), seed, options.longer * STEPS)
            print(
                f"A bag {options.longer} times as long takes {more_seconds / seconds:.1f} times the CPU time, "
                f"and {more_megabytes:.0f} MB at its peak against {megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
