"""Whether the learner's commands reach the arm."""

from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from std_msgs.msg import Bool

from qual_agent.ros.topics import LATCHED, LATCHED_WHILE_ALIVE, listen


class MotorLink:
    """Follows `motor_ready`. A robot that has no such topic is always ready, unless the motor node is `needed`."""

    def __init__(self, node: Node, needed: bool, on_lost: Callable[[], None]) -> None:
        self._said_ready, self._alive = not needed, True
        self._on_lost = on_lost
        listen(node, Bool, "motor_ready", self._on_ready, LATCHED)
        # Asking for a lease shuts out the publishers that offer none, so a second subscription does the asking.
        events = SubscriptionEventCallbacks(liveliness=self._on_liveliness, incompatible_qos=lambda _: None)
        node.create_subscription(Bool, "motor_ready", lambda _: None, LATCHED_WHILE_ALIVE, event_callbacks=events)

    @property
    def ready(self) -> bool:
        return self._said_ready and self._alive

    def _on_ready(self, message: Bool) -> None:
        self._said_ready, self._alive = message.data, True
        if not self.ready:
            self._on_lost()

    def _on_liveliness(self, event: Any) -> None:
        self._alive = event.alive_count > 0
        if not self.ready:
            self._on_lost()
