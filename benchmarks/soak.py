"""A long life for the real learner and motor nodes: is every step answered, and does their memory stay flat?

./run python benchmarks/soak.py [--steps 340000]

MuJoCo's true state stands in for the camera, so that the paper's 340,000 steps take minutes.
"""

import argparse
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import rclpy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header

from qual_agent.experiment.experimenter import Caretaker
from qual_agent.ros.named_values import observation_message, to_stamp
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.mujoco import MujocoWorld

REPORTS = 10
PATIENCE_SECONDS = 10.0
SETTLING_SECONDS = 2.0


def megabytes(process: subprocess.Popen[bytes]) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def soak(steps: int, namespace: str, nodes: dict[str, subprocess.Popen[bytes]]) -> None:
    node = rclpy.create_node("robot", namespace=namespace)
    executor = rclpy.get_global_executor()
    executor.add_node(node)
    answers: list[Float64MultiArray] = []
    observations = node.create_publisher(JointState, "observation", 10)
    interrupts = node.create_publisher(Header, "interrupt", 10)
    forces = node.create_subscription(Float64MultiArray, "arm/commands", answers.append, 10)
    while not (observations.get_subscription_count() and forces.get_publisher_count()):
        executor.spin_once(0.1)
    time.sleep(SETTLING_SECONDS)

    world, unanswered, slowest = MujocoWorld(), 0, 0.0
    caretaker = Caretaker(world.layout, 0)
    for step in range(1, steps + 1):
        asked = time.monotonic()
        observations.publish(observation_message(world.observe(), to_stamp(step * DIMENSIONS.period)))
        while not answers and time.monotonic() - asked < PATIENCE_SECONDS:
            executor.spin_once(PATIENCE_SECONDS)
        slowest, unanswered = max(slowest, time.monotonic() - asked), unanswered + (not answers)
        for block, pose in caretaker.tick(world.poses()).items():
            world.place(block, pose)
            interrupts.publish(Header(stamp=to_stamp((step + 0.5) * DIMENSIONS.period)))
        world.step(dict(zip(world.motors, answers.pop().data, strict=True)) if answers else {})
        if step % (steps // REPORTS) == 0:
            memory = ", ".join(f"{name} {megabytes(process):.1f} MB" for name, process in nodes.items())
            print(f"{step:,} steps: {memory}, {unanswered} unanswered, slowest {1000 * slowest:.0f} ms", flush=True)
            slowest = 0.0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=340_000)
    steps, namespace = max(parser.parse_args().steps, REPORTS), f"/soak_{secrets.token_hex(4)}"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with TemporaryDirectory() as folder:
        # Nothing publishes /clock, so a stall of this machine is not taken for a silent learner.
        common = ["--ros-args", "-r", f"__ns:={namespace}", "--log-level", "warn", "-p", "use_sim_time:=true", "-p"]
        nodes = {
            name: subprocess.Popen([sys.executable, "-m", f"qual_agent.ros.nodes.{name}", *common, parameter])
            for name, parameter in (("learner", f"agent:={folder}/agent.json"), ("motor", "enabled:=true"))
        }
        try:
            rclpy.init(args=[])
            soak(steps, namespace, nodes)
        finally:
            for process in nodes.values():
                process.terminate()
                process.wait()
