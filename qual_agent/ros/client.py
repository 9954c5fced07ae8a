"""Calling a running learner from Python, with no knowledge of ROS."""

import math
import os
import time
from collections.abc import Callable
from typing import Any, Self, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger

from qual_agent.errors import FileError, GoalError, InputError, QualAgentError
from qual_agent.learner.knowledge.skills import Skill
from qual_agent.ros.goal_status import Code, GoalStatus, read_status
from qual_agent.ros.topics import LATCHED, RELIABLE, listen

Value = TypeVar("Value")

POLL_SECONDS = 0.05


class Client:
    """The learner of one namespace. It uses the `goal` topic, so it works where the action is not built.

    It has a ROS context of its own and spins nothing of the caller's. Closing it cancels its running goal.
    """

    def __init__(self, namespace: str = "qual_agent", patience: float = 30.0) -> None:
        """`patience` is how many seconds the learner may take to appear, or to answer."""
        self._patience = patience
        self._context = Context()
        self._context.init(args=[])
        self._node = rclpy.create_node(f"client_{os.getpid()}", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._asked: str | None = None
        self._status: GoalStatus | None = None
        self._skills: DiagnosticArray | None = None
        self._goals = self._node.create_publisher(String, "goal", RELIABLE)
        self._statuses = listen(self._node, DiagnosticStatus, "goal_status", self._on_status)
        listen(self._node, DiagnosticArray, "skills", self._on_skills, LATCHED)
        try:
            self._wait(lambda: self._goals.get_subscription_count() and self._statuses.get_publisher_count())
            self._greet()
        except QualAgentError:
            self.close()
            raise

    def achieve(self, goal: str, time_limit: float = math.inf) -> GoalStatus:
        """Pursue a goal to its end, and say how it ended. After `time_limit` seconds it is cancelled."""
        deadline = time.monotonic() + time_limit
        self.start(goal)
        while (status := self.poll(POLL_SECONDS)).running:
            if time.monotonic() > deadline:
                return self.cancel()
        return status

    def start(self, goal: str) -> GoalStatus:
        """Begin a goal, in place of any other, and return at once."""
        if not goal.strip():
            raise GoalError("The goal is empty")
        self._asked, self._status = goal, None
        self._goals.publish(String(data=goal))
        return self._wait(lambda: self._status)

    def poll(self, seconds: float = 0.0) -> GoalStatus:
        """How the goal that was last started stands."""
        self._executor.spin_once(seconds)
        if self._status is None:
            raise InputError("No goal has been started")
        if self._status.running and not self._statuses.get_publisher_count():
            self._status = None
            raise QualAgentError(f"The learner in {self._node.get_namespace()} has gone")
        return self._status

    def cancel(self) -> GoalStatus:
        """Cancel the goal that was last started, unless it has ended."""
        if self.poll().running:
            self._goals.publish(String())
            self._wait(lambda: not self.poll().running)
        return self.poll()

    def skills(self) -> list[Skill]:
        """What the agent can do, and how reliably."""
        self._greet()  # Spins, which takes in any newer list.
        skills = []
        for status in self._wait(lambda: self._skills).status:
            values = {item.key: item.value for item in status.values}
            skills.append(Skill(status.name, float(values["reliability"]), int(values["trials"])))
        return skills

    def set_mode(self, mode: str) -> None:
        """Switch to "learn", "act" or "watch"."""
        parameter = Parameter("mode", value=mode).to_parameter_msg()
        result = self._call(SetParameters, "learner/set_parameters", parameters=[parameter]).results[0]
        if not result.successful:
            raise InputError(result.reason)

    def save(self) -> str:
        """Have the agent saved now, and return the path of its file on the learner's machine."""
        answer = self._call(Trigger, "save")
        if not answer.success:
            raise FileError(answer.message)
        return str(answer.message)

    def close(self) -> None:
        try:
            if self._status is not None:
                self.cancel()
        finally:
            self._executor.shutdown()
            self._node.destroy_node()
            self._context.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _on_status(self, message: DiagnosticStatus) -> None:
        status = read_status(message)
        if self._status is not None:
            ours = status.serial == self._status.serial
        else:
            # The goal that this one replaces may have the same text, and is announced first, as cancelled.
            ours = status.goal == self._asked and status.code is not Code.CANCELLED and status.step == 0
        if ours:
            self._status = status

    def _on_skills(self, message: DiagnosticArray) -> None:
        self._skills = message

    def _greet(self) -> None:
        """An answer shows that the learner has found this end too, so that no status can be lost."""
        client, answers = self._node.create_client(GetParameters, "learner/get_parameters"), []

        def answered() -> bool:
            # It is asked again and again, since it drops its answer to a client that it has only half found.
            answers.append(client.call_async(GetParameters.Request()))
            return any(answer.done() for answer in answers)

        try:
            self._wait(answered)
        finally:
            self._node.destroy_client(client)

    def _call(self, service_type: Any, name: str, **request: object) -> Any:
        client = self._node.create_client(service_type, name)
        try:
            self._wait(client.service_is_ready)
            return self._wait(client.call_async(service_type.Request(**request)).result)
        finally:
            self._node.destroy_client(client)

    def _wait(self, answer: Callable[[], Value | None]) -> Value:
        deadline = time.monotonic() + self._patience
        while not (value := answer()):
            if time.monotonic() > deadline:
                raise QualAgentError(f"No learner answered in {self._node.get_namespace()} in {self._patience:g} s")
            self._executor.spin_once(POLL_SECONDS)
        return value
