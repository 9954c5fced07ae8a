"""The perception node: one observation for each new frame."""

from collections import deque

from geometry_msgs.msg import PointStamped
from pydantic import ValidationError
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from std_msgs.msg import Header, String

from qual_agent.errors import InputError
from qual_agent.files import first_problem
from qual_agent.motor.drive import STALE_SECONDS
from qual_agent.perception import Tracker
from qual_agent.perception.arrays import Pair, Picture
from qual_agent.perception.attendant import Attendant
from qual_agent.perception.drawing import annotate
from qual_agent.perception.repeats import Repeats
from qual_agent.perception.settings import CameraSettings, PerceptionSettings
from qual_agent.ros.configured import declare_config, seconds_on, timeout_clock
from qual_agent.ros.images import CameraFeed, image_message, info_topic, read_lens, to_frame
from qual_agent.ros.lifecycle import SelfStartingNode
from qual_agent.ros.named_values import observation_message, to_seconds
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import run_node
from qual_agent.ros.topics import BEST_EFFORT, LATCHED, RELIABLE, listen

HANDS_REMEMBERED = 200  # More than arrive in the longest `hand_delay`.


class PerceptionNode(SelfStartingNode):
    def __init__(self) -> None:
        super().__init__("perception")
        self.settings = declare_settings(self, PerceptionSettings, dict(declare_config(self).perception))
        self.tracker = Tracker(self.settings)
        self.attendant = Attendant(self.settings, self.tracker.outlines)
        self.repeats = Repeats()
        self.clock = timeout_clock(self)
        self.hands: deque[tuple[float, Pair]] = deque(maxlen=HANDS_REMEMBERED)

        self.observations = self.create_publisher(JointState, "observation", RELIABLE)
        self.debug_images = self.create_publisher(Image, "debug_image", RELIABLE)
        if self.settings.ask:
            self.interrupts = self.create_publisher(Header, "interrupt", RELIABLE)
            self.requests = self.create_publisher(String, "request", LATCHED)
            self.requests.publish(String())
        CameraFeed(self, self.settings.topic, self.on_image)
        if self.settings.hand_from_joints:
            listen(self, PointStamped, "hand", self.on_hand)
        if self.settings.example is not None and self.settings.camera.points:
            listen(self, CameraInfo, info_topic(self.settings.topic), self.on_camera_info, BEST_EFFORT)
        self.autostart()

    def on_image(self, message: Image | CompressedImage) -> None:
        if not self.active:
            return
        frame, header = to_frame(message), message.header
        if self.repeats.is_repeat(frame, to_seconds(header.stamp)):
            return
        if to_seconds(header.stamp) == 0:
            header.stamp = self.get_clock().now().to_msg()
        observation = self.tracker.track(frame, self.hand())
        if self.settings.ask:
            self.attend(header, frame)
        self.observations.publish(observation_message(observation, header.stamp))
        if self.debug_images.get_subscription_count():
            self.debug_images.publish(image_message(annotate(frame, self.tracker, self.attendant.request), header))

    def on_hand(self, message: PointStamped) -> None:
        self.hands.append((seconds_on(self.clock), (message.point.x, message.point.y)))

    def on_camera_info(self, message: CameraInfo) -> None:
        if self.settings.camera.matrix is None and (lens := read_lens(message)):
            try:
                camera = CameraSettings.model_validate(dict(self.settings.camera) | lens)
            except ValidationError as error:
                raise InputError(first_problem(error)) from error
            self.settings = self.settings.model_copy(update={"camera": camera})
            self.tracker = Tracker(self.settings)

    def hand(self) -> Pair | None:
        """Where the joints had the hand when the frame was taken. A camera's own stamps are not to be trusted."""
        then = seconds_on(self.clock) - self.settings.hand_delay
        return next((place for time, place in reversed(self.hands) if 0 <= then - time < STALE_SECONDS), None)

    def attend(self, header: Header, frame: Picture) -> None:
        before = self.attendant.request
        self.attendant.watch(self.tracker.poses, seconds_on(self.clock), frame)
        if self.attendant.request != before:
            self.interrupts.publish(header)
            self.requests.publish(String(data=self.attendant.request))


def main() -> None:
    run_node(PerceptionNode)


if __name__ == "__main__":
    main()
