"""A py_trees behaviour tree that moves the block round a square.

Start a trained learner (see docs/calling.md), then: python examples/square_tree.py [NAMESPACE]
"""

import sys
import time

import py_trees
from py_trees.common import Status

from qual_agent.ros.client import Client

CORNERS = [(-0.05, 0.10), (0.05, 0.10), (0.05, 0.20), (-0.05, 0.20)]
TOLERANCE = 0.02


class Achieve(py_trees.behaviour.Behaviour):
    """Runs while the learner pursues a goal, and cancels it if the tree turns to something else."""

    def __init__(self, client: Client, goal: str) -> None:
        super().__init__(goal)
        self.client = client

    def initialise(self) -> None:
        self.client.start(self.name)

    def update(self) -> Status:
        goal = self.client.poll()
        if goal.running:
            return Status.RUNNING
        print(f"{self.name}: {goal.status}. {goal.reason}")
        return Status.SUCCESS if goal.succeeded else Status.FAILURE

    def terminate(self, new_status: Status) -> None:
        if self.status is Status.RUNNING:
            self.client.cancel()


def at(x: float, y: float) -> str:
    return f"{x - TOLERANCE:.2f} < b_x < {x + TOLERANCE:.2f} and {y - TOLERANCE:.2f} < b_y < {y + TOLERANCE:.2f}"


with Client(*sys.argv[1:]) as client:
    sides = [py_trees.decorators.Retry("retry", Achieve(client, at(x, y)), num_failures=3) for x, y in CORNERS]
    square = py_trees.composites.Sequence("square", memory=True, children=sides)
    while square.status not in (Status.SUCCESS, Status.FAILURE):
        square.tick_once()
        time.sleep(0.05)
sys.exit(square.status is not Status.SUCCESS)
