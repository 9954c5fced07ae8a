import math

import numpy as np
import pytest

from qual_agent.learner.qualitative.variables import Variables
from qual_agent.visual import VisualLearner
from qual_agent.visual.rule_watcher import RuleWatcher, WatchedRule
from qual_agent.worlds.toy.printed import PrintedBlockWorld
from qual_agent.worlds.world import Pose

VARIABLES = Variables({"u": (-1, 1)}, ["d", "b_x", "b_y"], [])
BLANK = np.zeros((16, 16), np.uint8)
INTERRUPT = None


@pytest.mark.parametrize(
    ("steps", "rewards"),
    [
        ([(1, 0), (0, 0), (0, 0.01)], [1]),
        ([(1, 0), (0, 0), (0, 0.001), (0, 0.001), (0, 0.01)], [0]),
        ([(0, 0), (0, 0), (0, 0.01)], []),
        ([(1, 0), (0, 0), INTERRUPT, (1, 0.2), (1, 0.2)], []),
        ([(1, 0), (0, 0), (math.nan, math.nan), (math.nan, math.nan)], []),
    ],
    ids=["moves", "moves too late", "touching from the start", "moved from outside", "hidden"],
)
def test_a_try_counts_only_when_its_cause_began_and_its_effect_could_be_seen(steps, rewards):
    watcher = RuleWatcher(WatchedRule(within=2), VARIABLES, VisualLearner(1))
    for step in steps:
        if step is INTERRUPT:
            watcher.interrupt()
        else:
            watcher.step({"d": step[0], "b_x": step[1], "b_y": 0}, lambda: BLANK)
    assert [interaction[2] for interaction in watcher.take_lesson(at_least=1)] == rewards


def test_the_class_is_not_seen_when_there_is_no_picture():
    assert math.isnan(RuleWatcher(WatchedRule(), VARIABLES, VisualLearner(1)).step({"d": 1}, lambda: None))


def test_pushing_teaches_which_print_means_stuck_and_the_class_holds_while_the_print_is_hidden():
    world = PrintedBlockWorld(seed=0)
    watcher = RuleWatcher(WatchedRule(), VARIABLES, VisualLearner(1))
    for push in range(50):
        sign = 1 - 2 * (push % 2)
        world.place("b", Pose(world.poses().hand.x + sign * 0.065, world.poses().hand.y))
        watcher.interrupt()
        for _ in range(15):
            watcher.step(world.observe(), world.close_up)
            world.step({"u_x": sign * 500, "u_y": 0})
    watcher.learner.fit(watcher.take_lesson())
    moves = {number: values[0] for number, values in watcher.learner.values().items()}
    assert sorted(moves.values()) == pytest.approx([0, 1], abs=0.1)

    for _ in range(10):
        world.place("b", Pose(world.poses().hand.x + 0.1, world.poses().hand.y))
        watcher.interrupt()
        number = watcher.step(world.observe(), world.close_up)
        assert (moves[number] < 0.5) == world.stuck
        assert {watcher.step(world.observe(), lambda: BLANK) for _ in range(5)} == {number}
