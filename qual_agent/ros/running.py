"""Running a node as a program, so that it can still publish while it shuts down."""

import atexit
import faulthandler
import gc
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from qual_agent.errors import InputError, QualAgentError
from qual_agent.signals import ending_signals

# Python runs a signal handler only between waits, so this is how late a quiet node can notice Ctrl-C.
SIGNAL_POLL_SECONDS = 0.05
STANDARD_ERROR = 2  # The file itself, since a progress bar puts something else in the place of sys.stderr.
EVENTS_EXECUTOR = "events_executor"
USUAL_SLIPS = (
    "A parameter is -p NAME:=VALUE, and an arm's config file is -p config:=FILE. "
    "A list in a parameter file holds one type: [0.0, 0.5]"
)
LEAVING_SECONDS = 15.0
"""How long the middleware may take to close. Fast DDS never does, if a peer was killed while it held the lock on this
process's shared memory. By then the node has rested the arm and saved, so nothing is lost by ending the process."""

_endings: list[int | QualAgentError | None] = []
"""Why this process's node is to end: a signal, an error, or None because its work is done."""


def run_node(create: Callable[[], Node]) -> None:
    """A node's whole program."""
    try:
        spin_node(create)
    except QualAgentError as error:
        sys.exit(f"Error: {error}")


def finish(error: QualAgentError | None = None) -> None:
    """End the node once the running callback has returned."""
    _endings.append(error)


def every(node: Node, seconds: float, callback: Callable[[], None]) -> None:
    """A timer that goes on while simulated time is paused."""
    node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def spin_node(create: Callable[[], Node]) -> int | None:
    """Spin a node until it finishes or a signal comes, and destroy it while ROS is still up. Returns the signal."""
    _endings.clear()
    _end_on(signals := ending_signals())
    # A Gazebo server takes the handlers over as it starts, and hangs on a signal then. So signals wait for the node.
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    try:
        # rclpy's own handlers close the context first, and the arm's last "stop" is then never sent.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot read its arguments: {error}\n{USUAL_SLIPS}") from error
    atexit.register(_limit_leaving)
    gc.freeze()  # Searching all that was imported for garbage would now and then hold a command up for a whole step.
    try:
        _spin(create(), signals)
    finally:
        rclpy.shutdown()
        gc.collect()  # The middleware closes when the last thing that refers to the node is gone.
        faulthandler.cancel_dump_traceback_later()
    if isinstance(ending := _endings[0], QualAgentError):
        raise ending
    return ending


def _spin(node: Node, signals: list[signal.Signals]) -> None:
    _end_on(signals)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, signals)
    with ExitStack() as leaving:  # Undone from the last to the first.
        leaving.enter_context(node.handle)  # Keeps the middleware open until the node has done its own ending.
        executor = _executor_for(node)
        leaving.callback(executor.shutdown)
        leaving.callback(_limit_leaving)
        leaving.callback(node.destroy_node)
        executor.add_node(node)
        while not _endings:
            executor.spin_once(SIGNAL_POLL_SECONDS)


def _limit_leaving() -> None:
    # Unlike a thread or a signal handler of Python's, this needs no interpreter lock, which the middleware holds.
    faulthandler.dump_traceback_later(LEAVING_SECONDS, file=STANDARD_ERROR, exit=True)


def _executor_for(node: Node) -> Executor:
    about = "Use rclpy's experimental executor, which costs half as much for each message. Not for a real arm."
    if node.declare_parameter(EVENTS_EXECUTOR, False, ParameterDescriptor(description=about, read_only=True)).value:
        from rclpy.experimental.events_executor import EventsExecutor

        return EventsExecutor()
    return SingleThreadedExecutor()


def _end_on(signals: list[signal.Signals]) -> None:
    for number in signals:
        signal.signal(number, lambda came, _: _endings.append(came))
