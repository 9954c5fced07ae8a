"""Set-points as the messages that each kind of controller takes."""

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from std_msgs.msg import Float64, Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from qual_agent.motor.guard import Vector
from qual_agent.motor.settings import MotorSettings
from qual_agent.ros.topics import RELIABLE

MESSAGE_TYPES = {"forward": Float64MultiArray, "joints": Float64, "trajectory": JointTrajectory, "twist": TwistStamped}
# Several ticks, so that the next trajectory arrives before this one ends and the arm moves smoothly.
TRAJECTORY_NANOSECONDS = 80_000_000
USUAL_BASE = "base_link"


def output_topics(settings: MotorSettings) -> list[str]:
    if settings.output == "joints":
        return [f"{settings.output_topic}/{name}/command" for name in settings.joints or settings.motors]
    return [settings.output_topic]


class ArmOutput:
    """The publishers to the arm's controller."""

    def __init__(self, node: Node, settings: MotorSettings) -> None:
        self._clock, self._settings = node.get_clock(), settings
        kind = MESSAGE_TYPES[settings.output]
        self.publishers = [node.create_publisher(kind, topic, RELIABLE) for topic in output_topics(settings)]

    def send(self, setpoint: Vector) -> None:
        for publisher, message in zip(self.publishers, self._messages(setpoint.tolist()), strict=True):
            publisher.publish(message)

    def _messages(self, values: list[float]) -> list[object]:
        match self._settings.output:
            case "forward":
                return [Float64MultiArray(data=values)]
            case "joints":
                return [Float64(data=value) for value in values]
            case "trajectory":
                # No stamp means "start now", and a controller rejects a last point that has a velocity.
                point = JointTrajectoryPoint(positions=values, time_from_start=Duration(nanosec=TRAJECTORY_NANOSECONDS))
                return [JointTrajectory(joint_names=self._settings.joints, points=[point])]
            case "twist":
                message = TwistStamped()
                message.header.stamp = self._clock.now().to_msg()  # Servo drops a twist that is 0.1 s old.
                message.header.frame_id = self._settings.base or USUAL_BASE
                linear, angular = message.twist.linear, message.twist.angular
                linear.x, linear.y, linear.z, angular.x, angular.y, angular.z = values
                return [message]
