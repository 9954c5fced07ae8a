# mypy: allow-untyped-calls
"""Fields of any topics in, `observation` out: the senses of a robot that has no camera to track."""

import importlib
import math
from functools import partial
from typing import Any

from pydantic import BaseModel, Field
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy
from sensor_msgs.msg import JointState

from qual_agent.errors import InputError
from qual_agent.ros.fields import PATH_PATTERN, read_field
from qual_agent.ros.named_values import observation_message, to_seconds
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import run_node
from qual_agent.ros.topics import BEST_EFFORT_QUEUE, LATCHED, RELIABLE, listen

SEARCH_SECONDS = 0.5


class Source(BaseModel, extra="forbid"):
    topic: str = Field(pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$", description="The topic. Its type is looked up.")
    field: str = Field(pattern=PATH_PATTERN, description="Such as `data`, `pose.position.x` or `position[elbow]`.")
    max_age: float = Field(
        0.25, ge=0, description="Seconds after which the value is not seen. 0 is for topics sent only on a change."
    )


class ObserverSettings(BaseModel, extra="forbid"):
    variables: dict[str, Source] = Field({}, description="Where each variable comes from.")
    period: float = Field(0.05, ge=0.001, le=60, description="Seconds between observations: the learner's period.")


class ObserverNode(Node):
    def __init__(self) -> None:
        super().__init__("observer")
        settings = declare_settings(self, ObserverSettings)
        if not settings.variables:
            raise InputError("observer needs `variables`. config/own_robot.yaml shows how to give them.")
        self.sources = settings.variables
        self.unfound = {source.topic for source in self.sources.values()}
        self.heard: dict[str, tuple[float, float]] = {}
        self.observations = self.create_publisher(JointState, "observation", RELIABLE)
        self.create_timer(settings.period, self._publish)
        self.search = self.create_timer(SEARCH_SECONDS, self._subscribe)

    def _subscribe(self) -> None:
        for topic in sorted(self.unfound):
            if publishers := self.get_publishers_info_by_topic(self.resolve_topic_name(topic)):
                latched = all(each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in publishers)
                qos = LATCHED if latched else BEST_EFFORT_QUEUE
                listen(self, _message_class(publishers[0].topic_type), topic, partial(self._hear, topic), qos)
                self.unfound.remove(topic)
        if not self.unfound:
            self.search.cancel()
        elif self.heard:
            topics = ", ".join(sorted(self.unfound))
            self.get_logger().warning(f"Nothing publishes {topics} yet", throttle_duration_sec=60)

    def _hear(self, topic: str, message: Any) -> None:
        now = to_seconds(self.get_clock().now().to_msg())
        for name, source in self.sources.items():
            if source.topic == topic and (value := read_field(message, source.field)) is not None:
                self.heard[name] = now, value

    def _publish(self) -> None:
        stamp = self.get_clock().now().to_msg()
        now, observation = to_seconds(stamp), dict.fromkeys(self.sources, math.nan)
        for name, (at, value) in self.heard.items():
            if abs(now - at) <= (self.sources[name].max_age or math.inf):
                observation[name] = value
        # A robot whose streams have all stopped is gone, and the learner must not go on commanding it.
        streams = [name for name, source in self.sources.items() if source.max_age] or list(self.sources)
        if not all(math.isnan(observation[name]) for name in streams):
            self.observations.publish(observation_message(observation, stamp))


def _message_class(name: str) -> type:
    package, _, kind = name.rpartition("/")
    try:
        found: type = getattr(importlib.import_module(package.replace("/", ".")), kind)
    except (ImportError, AttributeError) as error:
        raise InputError(f"The message type {name} is not installed. Source the workspace that has it.") from error
    return found


def main() -> None:
    run_node(ObserverNode)


if __name__ == "__main__":
    main()
