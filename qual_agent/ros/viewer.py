"""Feeds the live page from the topics of a running robot. It only listens."""

import os
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from rclpy.node import Node
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String

from qual_agent.perception.settings import PerceptionSettings
from qual_agent.report.live import LivePage, Moment
from qual_agent.ros.images import to_frame
from qual_agent.ros.named_values import read_observation
from qual_agent.ros.progress import read_progress
from qual_agent.ros.topics import BEST_EFFORT, BURSTS, listen

DISCOVERIES_SHOWN = 5


class Viewer:
    """Each message replaces `now` whole, so that the page's threads need no lock."""

    def __init__(self) -> None:
        self.now = Moment()

    def listen_on(self, node: Node) -> None:
        listen(node, Image, "debug_image", self._on_image, BEST_EFFORT)
        listen(node, JointState, "observation", self._on_observation, BEST_EFFORT)
        listen(node, String, "progress", self._on_progress, BURSTS)

    def _on_image(self, message: Image) -> None:
        self.now = replace(self.now, frame=to_frame(message))

    def _on_observation(self, message: JointState) -> None:
        self.now = replace(self.now, observation=read_observation(message))

    def _on_progress(self, message: String) -> None:
        progress = read_progress(message)
        news = [found.text for found in reversed(progress.discoveries)]
        self.now = replace(
            self.now,
            steps=progress.steps,
            learning=progress.steps != self.now.steps,
            goal=progress.goal.goal if progress.goal and progress.goal.running else "",
            discoveries=[*news, *self.now.discoveries][:DISCOVERIES_SHOWN],
        )


@contextmanager
def watching(agent_file: Path | None, settings: PerceptionSettings, say: Callable[[str], object]) -> Iterator[Viewer]:
    """Serve the page, say where it is, and open it if there is a desktop."""
    viewer = Viewer()
    with closing(LivePage(lambda: viewer.now, agent_file, settings)) as page:
        say(f"Watch it at {page.url}")
        # With no desktop, Python would start a text browser in the terminal. Some browsers return only once closed.
        if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
            threading.Thread(target=webbrowser.open, args=[page.url], daemon=True).start()
        yield viewer
