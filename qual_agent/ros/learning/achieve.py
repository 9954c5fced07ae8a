"""The `achieve` action, where its package is built."""

import math
from collections.abc import Callable
from typing import Any

from rclpy.action.server import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.task import Future

from qual_agent.ros.goal_status import Code, GoalStatus
from qual_agent.ros.learning.goals import Listener

HOW_TO_BUILD = (
    "The `achieve` action is off, because qual_agent_interfaces is not built; the `goal` topic does the same. To build "
    "it, run in your workspace: ln -s qual_agent/interfaces src/qual_agent_interfaces && colcon build"
)

Start = Callable[[str, float, Listener], GoalStatus]


class AchieveServer:
    """`start` takes a goal's text, its time limit and a listener. `cancel` ends the running goal."""

    def __init__(self, node: Node, start: Start, cancel: Callable[[], None]) -> None:
        self._start, self._cancel = start, cancel
        self._running: Any = None
        try:
            from qual_agent_interfaces.action import Achieve
        except ModuleNotFoundError:
            node.get_logger().info(HOW_TO_BUILD)
            return
        self._action = Achieve
        ActionServer(
            node, Achieve, "achieve", self._execute, goal_callback=self._on_goal, cancel_callback=self._on_cancel
        )

    def _on_goal(self, _: Any) -> GoalResponse:
        return GoalResponse.ACCEPT  # A rejection could carry no reason.

    def _on_cancel(self, handle: Any) -> CancelResponse:
        if handle is self._running:
            self._cancel()
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        limit = handle.request.time_limit
        if handle.is_cancel_requested:
            code, reason = Code.CANCELLED, "cancelled"
        elif not 0 <= limit < math.inf:
            code, reason = Code.BAD_GOAL, f"the time limit is {limit}, and must be 0 or more seconds"
        else:
            code, reason = await self._pursue(handle)
        if handle.is_cancel_requested:
            handle.canceled()
        elif code is Code.SUCCEEDED:
            handle.succeed()
        else:
            handle.abort()
        return self._action.Result(code=int(code), reason=reason)

    def _pursue(self, handle: Any) -> Future:
        ending = Future()

        def listener(status: GoalStatus) -> None:
            if status.running:
                self._running = handle
                handle.publish_feedback(self._action.Feedback(step=status.step, chain=list(status.chain)))
            else:
                self._running = None if self._running is handle else self._running
                ending.set_result((status.code, status.reason))

        self._start(handle.request.goal, handle.request.time_limit, listener)
        return ending
