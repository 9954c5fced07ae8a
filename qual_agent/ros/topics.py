"""How the nodes listen and publish: qualities of service, and what happens to a malformed message."""

import functools
from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, LivelinessPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from qual_agent.errors import QualAgentError

RELIABLE = QoSProfile(depth=10)
# For topics with several messages a step, or on which none may be missed by a listener that is behind.
BURSTS = QoSProfile(depth=1000)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# DDS takes 20 s to miss a killed process, unless both ends agree on a lease.
LATCHED_WHILE_ALIVE = QoSProfile(
    depth=1,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
    liveliness=LivelinessPolicy.AUTOMATIC,
    liveliness_lease_duration=Duration(seconds=2),
)
# Hears every publisher, reliable or not.
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
BEST_EFFORT_QUEUE = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)

DELIVERY_SECONDS = 1.0
# A cause that quotes a changing value would otherwise be new, and logged, at every message.
MOST_CAUSES_REPORTED = 5


def listen(
    node: Node, message_type: type, topic: str, callback: Callable[..., None], qos: QoSProfile = RELIABLE
) -> Subscription:
    """Subscribe. A message for which `callback` raises a QualAgentError is dropped, and each cause is logged once."""
    reported: set[str] = set()

    @functools.wraps(callback)  # rclpy goes by the signature to tell whether it also takes the message's info.
    def guarded(*arguments: Any) -> None:
        try:
            # The events executor passes a message and its info as one tuple.
            callback(*(arguments[0] if isinstance(arguments[0], tuple) else arguments))
        except QualAgentError as error:
            if str(error) not in reported and len(reported) < MOST_CAUSES_REPORTED:
                reported.add(str(error))
                node.get_logger().error(f"Dropping messages on {node.resolve_topic_name(topic)}: {error}")

    return node.create_subscription(message_type, topic, guarded, qos)


def deliver(publisher: Publisher) -> None:
    """Wait until what was published has arrived, as a node must before it ends."""
    publisher.wait_for_all_acked(Duration(seconds=DELIVERY_SECONDS))
