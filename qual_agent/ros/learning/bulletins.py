"""What the learner tells anyone who listens: events, discoveries, progress, skills and diagnostics."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from std_msgs.msg import String

from qual_agent import Agent
from qual_agent.experiment.curve import curve_point, is_checkpoint
from qual_agent.experiment.records import LoggedDiscovery
from qual_agent.ros.goal_status import GoalStatus, key_values
from qual_agent.ros.progress import Progress
from qual_agent.ros.topics import BURSTS, LATCHED


class Bulletins:
    def __init__(self, node: Node, agent: Agent) -> None:
        self._node, self._agent = node, agent
        self._events = node.create_publisher(String, "events", BURSTS)
        self._progress = node.create_publisher(String, "progress", BURSTS)
        self._skills = node.create_publisher(DiagnosticArray, "skills", LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self._discoveries_told = len(agent.discoveries)
        self._steps_told = agent.steps
        self._known = curve_point(agent)
        self._skills_step: int | None = None

    def after_step(self, stamp: float, ready: bool, goal: GoalStatus | None) -> None:
        agent = self._agent
        fresh = agent.discoveries[self._discoveries_told :]
        if self._progress.get_subscription_count():
            found = [LoggedDiscovery(step=each.step, kind=each.kind, text=str(each)) for each in fresh]
            if self._known.step != agent.steps and (is_checkpoint(agent.steps) or agent.steps == self._steps_told):
                self._known = curve_point(agent)
            progress = Progress(
                stamp=stamp,
                steps=agent.steps,
                known=self._known,
                ready=ready,
                goal=goal,
                discoveries=found,
            )
            self._progress.publish(String(data=progress.model_dump_json()))
        if agent.steps != self._steps_told and self._events.get_subscription_count():
            for event in agent.events:
                self._events.publish(String(data=str(event)))
        self._discoveries_told, self._steps_told = len(agent.discoveries), agent.steps

    def publish_skills(self) -> None:
        if self._skills_step != self._agent.steps:
            self._skills_step = self._agent.steps
            skills = [
                DiagnosticStatus(name=skill.goal, values=key_values(reliability=skill.reliability, trials=skill.trials))
                for skill in self._agent.skills()
            ]
            self._skills.publish(self._stamped(skills))

    def publish_diagnostics(self, trouble: str, mode: str, **values: object) -> None:
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if trouble else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            hardware_id=self._node.get_namespace(),
            message=trouble or mode,
            values=key_values(mode=mode, steps=self._agent.steps, **values),
        )
        self._diagnostics.publish(self._stamped([status]))

    def _stamped(self, statuses: list[DiagnosticStatus]) -> DiagnosticArray:
        message = DiagnosticArray(status=statuses)
        message.header.stamp = self._node.get_clock().now().to_msg()
        return message
