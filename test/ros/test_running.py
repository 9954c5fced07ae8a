import sys

import pytest

pytestmark = pytest.mark.needs("rclpy")

STUCK_PROGRAM = """
import ctypes, rclpy
from qual_agent.ros import running

class Short(rclpy.node.Node):
    def destroy_node(self):
        print("saved", flush=True)
        super().destroy_node()

rclpy.shutdown = ctypes.PyDLL(None).pause  # Never returns, and keeps the interpreter's lock.
running.LEAVING_SECONDS = 0.1
running.run_node(lambda: running.finish() or Short("short"))
"""


def test_a_node_does_its_own_ending_and_then_goes_though_the_middleware_never_closes(ros):
    program = ros.run(sys.executable, "-c", STUCK_PROGRAM)
    assert program.wait() == 1
    assert program.output.startswith("saved\nTimeout")
