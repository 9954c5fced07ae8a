# mypy: allow-untyped-calls
"""Running a node as a program, so that it can still publish while it shuts down."""

import signal
import sys
from collections.abc import Callable
from threading import Event

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from qual_agent.errors import InputError, QualAgentError

# Python runs a signal handler only between waits, so this is how late a quiet node can notice Ctrl-C.
SIGNAL_POLL_SECONDS = 0.05
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_node(create: Callable[[], Node]) -> None:
    """Spin a node until a signal comes or it raises SystemExit, then destroy it while ROS is still up."""
    try:
        _spin(create)
    except QualAgentError as error:
        sys.exit(f"Error: {error}")


def _spin(create: Callable[[], Node]) -> None:
    ending = Event()
    _end_on_signals(ending)
    try:
        # rclpy's own handlers close the context first, and the arm's last "stop" is then never sent.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(
            f"ROS cannot read its arguments. A list in a parameter file holds one type: [0.0, 0.5]. {error}"
        ) from error
    try:
        node = create()
        _end_on_signals(ending)  # Again, because a Gazebo server takes the handlers over when it is created.
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not ending.is_set():
                executor.spin_once(SIGNAL_POLL_SECONDS)
        finally:
            node.destroy_node()
    finally:
        rclpy.shutdown()


def _end_on_signals(ending: Event) -> None:
    for number in ENDING_SIGNALS:
        signal.signal(number, lambda *_: ending.set())
