# mypy: allow-untyped-calls
"""Adds the class of what the camera shows to each observation, and learns those classes from a rule's success."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from pydantic import Field
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Header

from qual_agent.errors import FileError, InputError, QualAgentError, suggestion
from qual_agent.perception import Tracker
from qual_agent.perception.arrays import Picture
from qual_agent.ros.configured import declare_config
from qual_agent.ros.images import CameraFeed, to_frame
from qual_agent.ros.learning.keeping import new_file
from qual_agent.ros.lifecycle import SelfStartingNode
from qual_agent.ros.named_values import observation_message, read_observation
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import run_node
from qual_agent.ros.topics import RELIABLE, listen
from qual_agent.visual import VisualLearner
from qual_agent.visual.features import MIN_SIDE
from qual_agent.visual.memory import Interaction
from qual_agent.visual.rule_watcher import RuleWatcher, WatchedRule

FRAMES_KEPT = 5  # an observation comes a little after the frame that it was made from
STALE_AFTER = 20  # observations without a new frame
CLOSE_UP_PIXELS = 96


class VisualClassesSettings(WatchedRule):
    variable: str = Field("class", min_length=1, description="The name under which the class is published.")
    block: str = Field("b", description="The block to look at. Empty for the whole frame.")
    close_up: float = Field(0.1, gt=0, description="The side of the square around it, in the unit of its position.")
    classes: Path | None = Field(
        None, description="Where the classes are saved, and resumed from. Default: a new file in ~/.ros/qual_agent."
    )


class VisualClassesNode(SelfStartingNode):
    def __init__(self) -> None:
        super().__init__("visual_classes")
        config = declare_config(self)
        self.settings = settings = declare_settings(self, VisualClassesSettings)
        self.blocks, self.table = config.perception.blocks, Tracker(config.perception).table
        if settings.block and settings.block not in self.blocks:
            raise InputError(f'There is no block "{settings.block}". {suggestion(settings.block, self.blocks)}')
        if settings.block and not self.table.calibrated and settings.close_up < MIN_SIDE:
            raise InputError("The camera is not calibrated, so give close_up in pixels")
        self.file = (settings.classes or new_file("classes")).expanduser()
        self.watcher = RuleWatcher(settings, config.variables, self._learner())
        self.get_logger().info(f"The classes are saved to {self.file}")

        self.frames: deque[Image | CompressedImage] = deque(maxlen=FRAMES_KEPT)
        self.since_frame = 0
        # A lesson can take longer than a step, and the arm must not wait for it.
        self.teacher = ThreadPoolExecutor(max_workers=1)
        self.lesson: Future[None] | None = None
        self.observations = self.create_publisher(JointState, "classified_observation", RELIABLE)
        CameraFeed(self, config.perception.topic, self.on_image)
        listen(self, Header, "interrupt", lambda _: self.watcher.interrupt())
        listen(self, JointState, "observation", self.on_observation)
        self.autostart()

    def on_image(self, message: Image | CompressedImage) -> None:
        self.frames.append(message)
        self.since_frame = 0

    def on_observation(self, message: JointState) -> None:
        if not self.active:
            return
        observation, seen_class = read_observation(message), np.nan
        self.since_frame += 1
        try:
            seen_class = self.watcher.step(observation, lambda: self._look(observation, message.header))
        finally:  # The learner gets its observation even if the frame cannot be read.
            classified = {**observation, self.settings.variable: seen_class}
            self.observations.publish(observation_message(classified, message.header.stamp))
        if (self.lesson is None or self.lesson.done()) and (lesson := self.watcher.take_lesson()):
            if self.lesson:
                self.lesson.result()  # a fault in the last lesson shows here
            self.lesson = self.teacher.submit(self._teach, lesson)

    def deactivated(self) -> None:
        self.watcher.interrupt()
        self.teacher.submit(self._teach, self.watcher.take_lesson(at_least=1)).result()

    def _learner(self) -> VisualLearner:
        learner = VisualLearner.load(self.file) if self.file.exists() else VisualLearner(n_actions=1)
        if learner.settings.n_actions != 1:
            raise FileError(f"{self.file} holds classes for a choice of actions, and not for a rule's success")
        if self.settings.classes and not self.file.exists():
            learner.save(self.file)  # A folder that cannot be written must show now.
        return learner

    def _look(self, observation: dict[str, float], header: Header) -> Picture | None:
        if not self.frames or self.since_frame > STALE_AFTER:
            return None
        frame = to_frame(next((each for each in self.frames if each.header.stamp == header.stamp), self.frames[-1]))
        if not (block := self.settings.block):
            return frame
        centre = np.array([observation.get(f"{block}_{axis}", np.nan) for axis in "xy"])
        if not np.isfinite(centre).all():
            return None
        square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
        corners = self.table.to_pixels(centre + (square - 0.5) * self.settings.close_up, self.blocks[block].height)
        straighten = cv2.getPerspectiveTransform(corners.astype(np.float32), square * CLOSE_UP_PIXELS)
        return cv2.warpPerspective(frame, straighten, (CLOSE_UP_PIXELS, CLOSE_UP_PIXELS))

    def _teach(self, lesson: list[Interaction]) -> None:
        if not lesson:
            return
        learner = self.watcher.learner
        before = learner.n_classes
        try:
            learner.fit(lesson)
            learner.save(self.file)
        except QualAgentError as error:  # A full disk must not end the node, which then holds the only copy.
            self.get_logger().error(str(error))
        if learner.n_classes != before:
            shares = (f"{values[0]:.0%} in class {number}" for number, values in learner.values().items())
            self.get_logger().info(f"The rule works {', '.join(shares)}")


def main() -> None:
    run_node(VisualClassesNode)


if __name__ == "__main__":
    main()
