# mypy: allow-untyped-calls
"""Observations in, commands out: an agent that learns, and pursues goals when it is asked."""

import math
import time
from typing import Any, get_args

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from qual_agent.errors import FileError, InputError
from qual_agent.pacing import Beat, Pacer
from qual_agent.ros.configured import declare_config, seconds_on, timeout_clock
from qual_agent.ros.goal_status import Code, GoalStatus, status_message
from qual_agent.ros.learning.achieve import AchieveServer
from qual_agent.ros.learning.bulletins import Bulletins
from qual_agent.ros.learning.goals import Goals, Listener
from qual_agent.ros.learning.keeping import KeptAgent
from qual_agent.ros.learning.motor_link import MotorLink
from qual_agent.ros.learning.settings import LearnerSettings, Mode, settings_for_arm
from qual_agent.ros.learning.watching import Watched
from qual_agent.ros.lifecycle import SelfStartingNode
from qual_agent.ros.named_values import command_message, read_command, read_observation, to_seconds
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import every, run_node
from qual_agent.ros.topics import RELIABLE, deliver, listen

HOUSEKEEPING_SECONDS = 1.0
LAST_SPINS, LAST_SPIN_SECONDS = 20, 0.005
NOT_ACTIVE = "the learner is not active"
NOT_READY = "the motor is not ready"
NO_OBSERVATIONS = "no observations are coming"


class LearnerNode(SelfStartingNode):
    def __init__(self) -> None:
        super().__init__("learner")
        config = declare_config(self)
        base = settings_for_arm(config) if self.get_parameter("config").value else {}
        self.settings = declare_settings(self, LearnerSettings, base, writable=["mode"])
        self.kept = KeptAgent(self.settings, config, has_config_file=bool(base))
        self.agent = self.kept.agent
        origin = f"the agent of {self.kept.source}" if self.kept.source else "a new agent"
        self.get_logger().info(f"Starting with {origin}. It is saved to {self.kept.file}")
        self.pacer = Pacer(self.agent.period)
        self.clock = timeout_clock(self)
        self.mode = ""
        self.watched: Watched | None = None
        self.watching: Subscription
        self.moving_since: Time | None = None
        """The stamp of the last command, unless that was rest."""
        self.observed_at, self.saved_at = seconds_on(self.clock), time.monotonic()
        self.save_trouble = ""

        self.commands = self.create_publisher(JointState, "command", RELIABLE)
        self.statuses = self.create_publisher(DiagnosticStatus, "goal_status", RELIABLE)
        self.bulletins = Bulletins(self, self.agent)
        self.goals = Goals(self.agent, self._announce)
        # Of the messages that wait together, the one whose subscription is older is handled first.
        self.motor = MotorLink(self, self.settings.needs_motor, lambda: self._stop(Code.STOPPED, NOT_READY))
        listen(self, Header, "interrupt", lambda header: self.pacer.interrupt(to_seconds(header.stamp)))
        listen(self, String, "goal", self._on_goal)
        listen(self, JointState, "observation", self._on_observation)
        AchieveServer(self, self._start_goal, lambda: self._stop(Code.CANCELLED, "cancelled"))
        self.create_service(Trigger, "save", self._on_save)
        every(self, HOUSEKEEPING_SECONDS, self._keep_house)
        self.add_on_set_parameters_callback(_check_mode)
        self.add_post_set_parameters_callback(self._follow_mode)
        self._follow_mode()
        self.bulletins.publish_skills()
        self.autostart()

    def deactivated(self) -> None:
        self._stop(Code.STOPPED, NOT_ACTIVE)
        self.pacer.interrupt()
        if self.kept.unsaved:
            self._save()
        deliver(self.commands)

    def destroy_node(self) -> None:
        if self.goals.running and self.executor:
            self.trigger_shutdown()
            # The action's result is sent by the executor, which has already stopped.
            for _ in range(LAST_SPINS):
                self.executor.spin_once(LAST_SPIN_SECONDS)
        super().destroy_node()
        if self.save_trouble:
            raise FileError(self.save_trouble)

    def _on_observation(self, message: JointState) -> None:
        if not self.active:
            return
        observation = self._known_variables(read_observation(message))
        stamp = to_seconds(message.header.stamp)
        # Some cameras leave the stamp at zero, and then the time of arrival is all there is.
        if (beat := self.pacer.take(stamp or time.monotonic())) is None:
            return
        self.observed_at = seconds_on(self.clock)
        command = self.agent.rest()
        try:
            if self.watched is not None:
                self._watch(self.watched, stamp, observation, beat)
            else:
                command = self._choose(observation, beat)
        except InputError:  # An observation that the agent refuses is answered too, with rest.
            self.agent.interrupt()
            raise
        finally:
            if self.watched is None:
                self._send(command, message.header.stamp)
            self.bulletins.after_step(stamp, self.motor.ready, self.goals.latest)

    def _known_variables(self, values: dict[str, float]) -> dict[str, float]:
        names = (*self.agent.continuous, *self.agent.nominal)
        if values.keys().isdisjoint(names):
            raise InputError(f"it holds none of the agent's variables, which are {', '.join(names)}")
        return {name: value if math.isfinite(value := values.get(name, math.nan)) else math.nan for name in names}

    def _choose(self, observation: dict[str, float], beat: Beat) -> dict[str, float]:
        learning = self.mode == "learn" and self.motor.ready
        if beat.broken or not learning:
            self.agent.interrupt()
        return self.agent.step(observation) if learning else self.goals.step(observation, beat)

    def _watch(self, watched: Watched, stamp: float, observation: dict[str, float], beat: Beat) -> None:
        pair = watched.pair(stamp, observation, beat.seconds)
        if pair and self.motor.ready:
            self.agent.watch(*pair)
        if beat.broken or not self.motor.ready:
            self.agent.interrupt()

    def _send(self, command: dict[str, float], stamp: Time) -> None:
        self.commands.publish(command_message(command, stamp))
        self.moving_since = None if command == self.agent.rest() else stamp

    def _stop(self, code: Code, reason: str) -> None:
        """End whatever the arm is doing, without waiting for an observation that may never come."""
        self.goals.end(code, reason)
        self.pacer.interrupt()
        if self.moving_since is not None and code is Code.STOPPED:
            self._send(self.agent.rest(), self.moving_since)

    def _on_goal(self, message: String) -> None:
        if message.data.strip():
            self._start_goal(message.data, 0.0, None)
        else:
            self._stop(Code.CANCELLED, "cancelled")

    def _start_goal(self, text: str, time_limit: float, listener: Listener | None) -> GoalStatus:
        obstacle = NOT_ACTIVE if not self.active else "" if self.motor.ready else NOT_READY
        status = self.goals.start(text, time_limit or self.settings.time_limit, obstacle, listener)
        if status.code is not Code.BAD_GOAL and self.mode != "act":
            self.set_parameters([Parameter("mode", value="act")])
        return status

    def _announce(self, status: GoalStatus) -> None:
        self.statuses.publish(status_message(status))

    def _follow_mode(self, _: object = None) -> None:
        mode = self.get_parameter("mode").value
        if mode == self.mode:
            return
        self.mode = mode
        if mode != "act":
            self._stop(Code.STOPPED if mode == "watch" else Code.CANCELLED, f"the mode became {mode}")
        if self.watched is not None:
            self.destroy_subscription(self.watching)
            self.watched = None
        if mode == "watch":
            watched = self.watched = Watched(self.agent.rest())
            self.watching = listen(
                self,
                JointState,
                "command",
                lambda heard: watched.hear(to_seconds(heard.header.stamp), read_command(heard)),
            )

    def _keep_house(self) -> None:
        now = seconds_on(self.clock)
        self.observed_at = min(self.observed_at, now)  # Simulated time can jump back.
        silent = 0 < self.settings.observation_timeout < now - self.observed_at
        if silent:
            self._stop(Code.STOPPED, NO_OBSERVATIONS)
        if self.kept.unsaved and time.monotonic() - self.saved_at >= self.settings.save_interval:
            self._save()
        troubles = {NOT_ACTIVE: not self.active, NO_OBSERVATIONS: silent, NOT_READY: not self.motor.ready}
        trouble = self.save_trouble or next((text for text, holds in troubles.items() if holds), "")
        self.bulletins.publish_skills()
        self.bulletins.publish_diagnostics(trouble, self.mode, file=self.kept.file)

    def _on_save(self, _: Any, response: Any) -> Any:
        self._save()
        response.success, response.message = not self.save_trouble, self.save_trouble or str(self.kept.file)
        return response

    def _save(self) -> None:
        """A full disk must not end the node, whose memory then holds the only copy."""
        self.saved_at = time.monotonic()
        try:
            self.kept.save()
            self.save_trouble = ""
        except FileError as error:
            self.save_trouble = str(error)
            self.get_logger().error(self.save_trouble)


def _check_mode(parameters: list[Parameter]) -> SetParametersResult:
    known = all(parameter.value in get_args(Mode) for parameter in parameters if parameter.name == "mode")
    return SetParametersResult(successful=known, reason="" if known else f"mode is one of {', '.join(get_args(Mode))}")


def main() -> None:
    run_node(LearnerNode)


if __name__ == "__main__":
    main()
