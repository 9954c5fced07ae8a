"""For the benchmarks that need them: real nodes in processes of their own, and one that plays the rest of the robot."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import rclpy
import yaml
from rclpy.executors import SingleThreadedExecutor
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.node import Node

PATIENCE_SECONDS = 60.0
REPEAT_SECONDS = 0.05
SETTLING_SECONDS = 1.0
"""For the answers to what was repeated while the nodes were finding each other."""


class Ring(ExitStack):
    """On this machine alone, and in a namespace of its own. `folder` lasts as long as it does."""

    def __enter__(self) -> Self:
        self.folder = Path(self.enter_context(TemporaryDirectory()))
        os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_HOME=str(self.folder))
        self._namespace = f"/benchmark_{secrets.token_hex(4)}"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        return self

    def start(self, name: str, parameters: Mapping[str, object]) -> None:
        file = self.folder / f"{name}.yaml"
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"use_sim_time": False, **parameters}}}))
        arguments = ["--ros-args", "--log-level", "error", "-r", f"__ns:={self._namespace}", "--params-file", file]
        process = subprocess.Popen([sys.executable, "-m", f"qual_agent.ros.nodes.{name}", *arguments])
        self.processes[name] = self.enter_context(process)
        self.callback(process.terminate)

    def join(self, *, events: bool = True) -> Node:
        """The benchmark's own node. The events executor is cheaper, but does not say when a message was sent."""
        context = rclpy.Context()
        context.init(args=[])
        self.callback(context.shutdown)
        node = rclpy.create_node("robot", namespace=self._namespace, context=context)
        self.callback(node.destroy_node)
        self._executor = (EventsExecutor if events else SingleThreadedExecutor)(context=context)
        self._executor.add_node(node)
        self.callback(self._executor.shutdown)
        return node

    def wait(self, until: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> bool:
        deadline = time.monotonic() + seconds
        while not until() and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(left)
        return bool(until())

    def warm_up(self, send: Callable[[], object], answers: list) -> None:
        """Send until an answer shows that every node on the way has found the next, and forget the answers."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.wait(lambda: answers, REPEAT_SECONDS):
            if time.monotonic() > deadline:
                raise SystemExit("The nodes never answered")
            send()
        while answers:
            answers.clear()
            self.wait(lambda: answers, SETTLING_SECONDS)

    def megabytes(self, name: str) -> float:
        pages = int(Path(f"/proc/{self.processes[name].pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def cpu_seconds(self, name: str) -> float:
        threads = Path(f"/proc/{self.processes[name].pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
