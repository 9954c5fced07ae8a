"""The parameter `config`, which the nodes of one arm share."""

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node

from qual_agent.config import Config, load_config
from qual_agent.ros.named_values import NANOSECONDS


def declare_config(node: Node) -> Config:
    about = ParameterDescriptor(description="The arm's config file. Without one, the simulated world.", read_only=True)
    return load_config(node.declare_parameter("config", "", about).value)


def timeout_clock(node: Node) -> Clock:
    """Simulated time where the node was told to use it, and otherwise a clock that never jumps."""
    return node.get_clock() if node.get_parameter("use_sim_time").value else Clock(clock_type=ClockType.STEADY_TIME)


def seconds_on(clock: Clock) -> float:
    return float(clock.now().nanoseconds / NANOSECONDS)
