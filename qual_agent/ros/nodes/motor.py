# mypy: allow-untyped-calls
"""The motor node: the only thing that talks to the arm, and the place where its limits are enforced."""

import math
import time

from geometry_msgs.msg import PointStamped
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool

from qual_agent.errors import InputError
from qual_agent.motor.drive import STALE_SECONDS, TICK_SECONDS, Drive
from qual_agent.motor.settings import MotorSettings
from qual_agent.ros.arm_output import ArmOutput
from qual_agent.ros.configured import declare_config, seconds_on, timeout_clock
from qual_agent.ros.lifecycle import SelfStartingNode
from qual_agent.ros.named_values import NANOSECONDS, read_command, read_observation, to_seconds
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import run_node
from qual_agent.ros.topics import LATCHED, LATCHED_WHILE_ALIVE, RELIABLE, deliver, listen

LONGEST_DELIVERY_SECONDS = 10.0
"""A message that seems to have taken longer comes from a computer whose clock is off, so its age cannot be told."""


class MotorNode(SelfStartingNode):
    def __init__(self) -> None:
        super().__init__("motor")
        about = ParameterDescriptor(description="Start enabled. Only for simulated arms.", read_only=True)
        self.starts_enabled = self.declare_parameter("enabled", False, about).value
        self.settings = settings = self.read_settings()
        self.drive = Drive(settings)
        self.clock = timeout_clock(self)
        self.obstacle: str | None = None
        self.released_at = -math.inf
        """When the arm was last enabled or let go on after a stop, by the system's clock."""

        self.output = ArmOutput(self, settings)
        self.ready = self.create_publisher(Bool, "motor_ready", LATCHED_WHILE_ALIVE)
        self.status = self.create_publisher(String, "motor_status", LATCHED)
        self.hands = self.create_publisher(PointStamped, "hand", RELIABLE)
        listen(self, JointState, "command", self.on_command)
        listen(self, Bool, "stop", self.on_stop)
        listen(self, String, "request", self.on_request, LATCHED)
        self.create_service(SetBool, "enable", self.on_enable)
        if settings.needs_camera:
            listen(self, JointState, "observation", self.on_observation)
        if settings.joints:
            listen(self, JointState, settings.joint_states, self.on_joint_states, qos_profile_sensor_data)
        if settings.tip is not None and (urdf := settings.read_urdf()) is not None:
            self.describe_arm(urdf)
        elif settings.tip is not None:
            listen(self, String, settings.robot_description, lambda message: self.describe_arm(message.data), LATCHED)
        self.timer = self.create_timer(
            TICK_SECONDS if self.drive.streams else STALE_SECONDS, self.tick, clock=self.clock
        )
        self.update()
        self.autostart()

    def read_settings(self) -> MotorSettings:
        base = declare_config(self).motor.model_dump(exclude_unset=True)
        config = self.get_parameter("config").value
        if not config and {"topic", "joints"} & self._parameter_overrides.keys():
            # That is another arm, which the simulated one's interface and 500 N could wreck.
            base = {"needs_camera": False}
        settings = declare_settings(self, MotorSettings, base)
        if config and not settings.bounded:
            raise InputError(f"{config} has no motor.workspace, and a real arm does not move without one")
        return settings

    def activated(self) -> None:
        self.drive.enabled, self.obstacle = self.starts_enabled, None  # So that its state is logged.
        self.update()

    def deactivated(self) -> None:
        self.drive.enabled = False
        self.update()
        for publisher in (*self.output.publishers, self.ready):
            deliver(publisher)

    def on_command(self, message: JointState, info: dict[str, int]) -> None:
        # ROS keeps no order between topics, so a command can be overtaken by the call that enables the arm. The stamp
        # cannot show that, since it is by the camera's clock. The middleware's own time of sending can.
        if time.time() - LONGEST_DELIVERY_SECONDS < info["source_timestamp"] / NANOSECONDS < self.released_at:
            return
        self.drive.cancel()  # A command that cannot be used still ends the one before it.
        try:
            self.drive.command(read_command(message), self.now())
        finally:
            self.update()
        if not self.drive.streams:
            self.timer.reset()

    def on_stop(self, message: Bool) -> None:
        if self.drive.stopped and not message.data:
            self.released_at = time.time()
        self.drive.stopped = message.data
        self.update()

    def on_request(self, message: String) -> None:
        self.drive.request = message.data
        self.update()

    def on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        if not self.drive.enabled:
            self.released_at = time.time()
        self.drive.enabled = request.data and self.active
        self.update()
        response.success = self.drive.enabled == request.data
        response.message = self.describe() if self.active else "The motor node is not active."
        return response

    def on_observation(self, message: JointState) -> None:
        if math.isfinite(read_observation(message).get("h_x", math.nan)):
            self.drive.see_hand(self.now())

    def on_joint_states(self, message: JointState) -> None:
        if len(message.position):  # A message may carry only velocities or efforts.
            self.drive.joints.update(read_observation(message), self.now(), to_seconds(message.header.stamp))

    def describe_arm(self, urdf: str) -> None:
        from qual_agent.motor.jointed import JointedArm  # Only a jointed arm needs Pinocchio.

        if self.drive.arm is None:
            self.drive.arm = JointedArm(self.settings, urdf)

    def tick(self) -> None:
        self.update()
        if (hand := self.drive.hand(self.now())) is not None:
            message = PointStamped()
            message.header.stamp, message.header.frame_id = self.get_clock().now().to_msg(), self.settings.base or ""
            message.point.x, message.point.y, message.point.z = hand.tolist()
            self.hands.publish(message)

    def update(self) -> None:
        now = self.now()
        if (setpoint := self.drive.update(now)) is not None:
            self.output.send(setpoint)
        if (obstacle := self.drive.obstacle(now)) != self.obstacle:
            self.obstacle = obstacle
            self.ready.publish(Bool(data=not obstacle))
            self.status.publish(String(data=obstacle))
            if self.active:
                self.get_logger().info(self.describe())

    def describe(self) -> str:
        return f"The arm holds still: {self.obstacle}" if self.obstacle else "The arm may move."

    def now(self) -> float:
        return seconds_on(self.clock)


def main() -> None:
    run_node(MotorNode)


if __name__ == "__main__":
    main()
