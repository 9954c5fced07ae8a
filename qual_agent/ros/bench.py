"""A command-line program's short stay on the ROS graph, to look at a camera and an arm."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import numpy as np
import rclpy
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from std_msgs.msg import String

from qual_agent.commissioning import diagnosis
from qual_agent.errors import InputError
from qual_agent.motor.guard import Vector
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception.arrays import Picture
from qual_agent.ros.images import CameraFeed, info_topic, read_lens, to_frame
from qual_agent.ros.topics import BEST_EFFORT, LATCHED
from qual_agent.signals import ending_signals

AnyNode = TypeVar("AnyNode", bound=Node)

PATIENCE_SECONDS = 6.0  # Discovery takes up to a few seconds.
SETTLE_SECONDS = 0.5
IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


@contextmanager
def open_bench(namespace: str, *arguments: str) -> Iterator["Bench"]:
    """Any ending signal unwinds like Ctrl-C, so that the nodes can still bring the arm to rest."""
    with ExitStack() as closing:
        for number in ending_signals():
            closing.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        ros_arguments = ["--ros-args", "-r", f"__ns:=/{namespace.strip('/')}", "--log-level", "fatal", *arguments]
        try:
            rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(f'ROS cannot start in the namespace "{namespace}"') from error
        closing.callback(rclpy.shutdown)
        yield Bench(closing)


class Bench:
    """Listens only. Whatever moves the arm is a node that is added to it."""

    def __init__(self, closing: ExitStack) -> None:
        self._closing = closing
        self._executor = SingleThreadedExecutor()
        self.node = self.add(Node("bench"))

    def add(self, node: AnyNode) -> AnyNode:
        self._closing.callback(node.destroy_node)
        self._executor.add_node(node)
        return node

    def wait(self, until: Callable[[], object] = lambda: False, seconds: float = PATIENCE_SECONDS) -> bool:
        """Let the nodes run until something holds, or the time is up. Says whether it holds."""
        deadline = time.monotonic() + seconds
        while not until() and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(min(left, 0.02))
        return bool(until())

    def topics_of(self, *kinds: str) -> list[str]:
        return [topic for topic, types in self.node.get_topic_names_and_types() if set(types) & set(kinds)]

    def no_frames(self, topic: str) -> diagnosis.Finding:
        cameras = [camera for camera in self.topics_of(*IMAGE_TYPES) if self.node.count_publishers(camera)]
        topic = self.node.resolve_topic_name(topic)
        return diagnosis.no_frames(topic, [each for each in cameras if "debug_image" not in each], topic in cameras)

    def photograph(self, topic: str) -> tuple[Picture, dict[str, list[float]]]:
        """A frame, and the lens if `camera_info` gives it."""
        images: list[Image | CompressedImage] = []
        infos: list[CameraInfo] = []
        feed = CameraFeed(self.node, topic, images.append)
        subscription = self.node.create_subscription(CameraInfo, info_topic(topic), infos.append, BEST_EFFORT)
        if not self.wait(lambda: images):
            raise InputError(self.no_frames(topic).text)
        self.wait(lambda: infos, PATIENCE_SECONDS if self.node.count_publishers(subscription.topic_name) else 0)
        feed.close()
        self.node.destroy_subscription(subscription)
        return to_frame(images[-1]), read_lens(infos[-1]) if infos else {}

    def description(self, topic: str) -> str:
        heard: list[String] = []
        self.node.create_subscription(String, topic, heard.append, LATCHED)
        if not self.wait(lambda: heard):
            raise InputError(f"No robot description comes on {topic}. Start robot_state_publisher, or set motor.urdf")
        return str(heard[-1].data)

    def parameters(self, node: str, names: Sequence[str]) -> dict[str, Any]:
        """Another node's parameters, as far as it has them and answers."""
        client = self.node.create_client(GetParameters, f"{node}/get_parameters")
        if not self.wait(client.service_is_ready, 2 * SETTLE_SECONDS):
            return {}
        # One at a time, since a node gives none if it lacks any.
        calls = {name: client.call_async(GetParameters.Request(names=[name])) for name in names}
        self.wait(lambda: all(call.done() for call in calls.values()))
        answers = {name: answer.values for name, call in calls.items() if (answer := call.result())}
        return {name: parameter_value_to_python(values[0]) for name, values in answers.items() if values}

    def joint_states(self, topic: str, wanted: Sequence[str]) -> dict[str, float]:
        """The position of each joint that reports one from now on, waiting for those that are wanted."""
        positions: dict[str, float] = {}

        def note(message: JointState) -> None:
            positions.update(zip(message.name, message.position, strict=False))

        subscription = self.node.create_subscription(JointState, topic, note, qos_profile_sensor_data)
        self.wait(lambda: positions)
        self.wait(lambda: positions.keys() >= set(wanted), 2 * SETTLE_SECONDS)
        self.node.destroy_subscription(subscription)
        return positions

    def joints(self, settings: MotorSettings) -> Vector:
        positions = self.joint_states(settings.joint_states, settings.joints)
        if not (finding := diagnosis.joints(settings, list(positions))).good:
            raise InputError(finding.text)
        return np.array([positions[name] for name in settings.joints])
