"""What docs/ros.md and docs/calling.md show."""

import math
import re
import sys
from pathlib import Path

import pytest

from qual_agent.ros.learning.settings import LearnerSettings
from qual_agent.share import share_path

ROOT = Path(__file__).parents[2]


@pytest.fixture
def trained_tray(ros):
    """The simulated tray with the shipped agent. Gives the block's true place."""
    from geometry_msgs.msg import TransformStamped

    ros.start("simulator")
    ros.start("perception")
    ros.start("motor", enabled=True, use_sim_time=True)
    ros.start("learner", mode="act", start_from=str(share_path("config", "tray_agent.json")), use_sim_time=True)
    truth = ros.listen(TransformStamped, "truth")
    ros.wait_for(lambda: len(truth) > 100)

    def block():
        place = next(pose for pose in reversed(truth) if pose.child_frame_id == "block").transform.translation
        return place.x, place.y

    return block


def run_to_its_end(ros, *arguments):
    program = ros.run(sys.executable, *arguments)
    ros.wait_for(lambda: not program.running, seconds=400)
    assert program.wait() == 0, program.output
    return program.output


@pytest.mark.needs("rclpy", "gz")
def test_the_manuals_python_moves_the_block_left_with_the_shipped_agent(ros, trained_tray):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "calling.md").read_text(), re.DOTALL)
    before = trained_tray()
    assert "\nTrue " in run_to_its_end(ros, "-c", code.replace('"qual_agent"', repr(ros.namespace)))
    assert trained_tray()[0] < before[0]


@pytest.mark.needs("rclpy", "gz", "py_trees")
def test_the_behaviour_tree_moves_the_block_round_a_square(ros, trained_tray):
    assert run_to_its_end(ros, ROOT / "examples" / "square_tree.py", ros.namespace).count(": succeeded") == 4
    assert math.dist(trained_tray(), (-0.05, 0.20)) < 0.04


def test_the_manual_lists_each_of_the_learners_parameters():
    page = (ROOT / "docs" / "ros.md").read_text()
    assert [name for name in LearnerSettings.model_fields if f"`{name}`" not in page] == []
