"""The experimenter's hands: what it can do to a learner and a simulator in other processes."""

from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseArray
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.task import Future
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from qual_agent.errors import MissingExtraError
from qual_agent.ros.named_values import to_stamp
from qual_agent.ros.topics import RELIABLE, listen
from qual_agent.ros.truth import pose_message
from qual_agent.worlds.description import BLOCK_MODEL, DIMENSIONS
from qual_agent.worlds.world import Pose

INTERRUPTED_FRAMES = (1, 2)
"""Which coming frames an interrupt covers. In real time the true pose can be a frame ahead of the picture."""


class RemoteLearner:
    """Each request returns a future that is done once the learner has taken it up."""

    def __init__(self, node: Node) -> None:
        self._interrupts = node.create_publisher(Header, "interrupt", RELIABLE)
        self._goals = node.create_publisher(String, "goal", RELIABLE)
        self._statuses = listen(node, DiagnosticStatus, "goal_status", self._on_status)
        self._parameters = node.create_client(SetParameters, "learner/set_parameters")
        self._saving = node.create_client(Trigger, "save")
        self._awaited: tuple[str, Future] | None = None

    @property
    def connected(self) -> bool:
        topics = self._interrupts.get_subscription_count(), self._goals.get_subscription_count()
        services = self._parameters.service_is_ready(), self._saving.service_is_ready()
        return all((*topics, *services, self._statuses.get_publisher_count()))

    def interrupt(self, after: float) -> None:
        for frame in INTERRUPTED_FRAMES:
            self._interrupts.publish(Header(stamp=to_stamp(after + (frame - 0.5) * DIMENSIONS.period)))

    def set_mode(self, mode: str) -> Future:
        request = SetParameters.Request(parameters=[Parameter("mode", value=mode).to_parameter_msg()])
        return self._parameters.call_async(request)

    def save(self) -> Future:
        return self._saving.call_async(Trigger.Request())

    def ask(self, goal: str) -> Future:
        return self._send(goal, about=goal)

    def cancel(self, goal: str) -> Future:
        return self._send("", about=goal)

    def _send(self, text: str, about: str) -> Future:
        self._awaited = about, Future()
        self._goals.publish(String(data=text))
        return self._awaited[1]

    def _on_status(self, message: DiagnosticStatus) -> None:
        if self._awaited and message.name == self._awaited[0]:
            future, self._awaited = self._awaited[1], None
            future.set_result(None)


class LockstepSimulator:
    """The `simulator` node, which waits to be told to proceed."""

    def __init__(self, node: Node) -> None:
        self._proceed = node.create_publisher(PoseArray, "proceed", RELIABLE)

    @property
    def connected(self) -> bool:
        return bool(self._proceed.get_subscription_count())

    def proceed(self, stamp: float, places: Mapping[str, Pose]) -> None:
        message = PoseArray(poses=[pose_message(place) for place in places.values()])
        message.header.stamp = to_stamp(stamp)
        self._proceed.publish(message)


class BridgedSimulator:
    """`gz sim` behind ros_gz_bridge, which waits for nobody."""

    def __init__(self, node: Node) -> None:
        try:
            from ros_gz_interfaces.srv import SetEntityPose
        except ModuleNotFoundError as error:
            raise MissingExtraError("ros_gz_interfaces is not installed: sudo apt install ros-jazzy-ros-gz") from error
        self._request_type: Any = SetEntityPose.Request
        self._set_pose = node.create_client(SetEntityPose, "set_pose")

    @property
    def connected(self) -> bool:
        return bool(self._set_pose.service_is_ready())

    def proceed(self, stamp: float, places: Mapping[str, Pose]) -> None:
        for place in places.values():
            request = self._request_type(pose=pose_message(place))
            request.entity.name, request.entity.type = BLOCK_MODEL, request.entity.MODEL
            # The answer is true once the request is queued, so only the true pose can tell that it worked.
            self._set_pose.call_async(request)
