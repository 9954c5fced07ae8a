import numpy as np
import pytest

from qual_agent.errors import InputError
from qual_agent.experiment.trials import Trial, confidence_interval, draw_trial, is_hard, is_possible, judge
from qual_agent.worlds.tray import LAYOUT, gap
from qual_agent.worlds.world import Direction, Layout, Pose, Poses

HAND, START, OTHER = Pose(0, 0.15), Pose(0.1, 0.15), Pose(-0.1, 0.25)


def trial(direction, **places):
    return Trial("uniform", "b", direction, places or {"b": START})


@pytest.mark.parametrize(
    ("moved", "steps", "verdict"),
    [
        ((0.0049, 0), 299, None),
        ((0.0049, 0), 300, (False, "ran out of time")),
        ((0.0051, 0), 300, (True, "hit the right way")),
        ((0.004, 0.0039), 9, (True, "hit the right way")),
        ((0.0039, -0.004), 9, (False, "hit the wrong way")),
        ((-0.006, 0), 9, (False, "hit the wrong way")),
    ],
)
def test_a_trial_ends_at_5_mm_and_is_won_within_45_degrees(moved, steps, verdict):
    block = Pose(START.x + moved[0], START.y + moved[1])
    assert judge(trial(Direction.RIGHT), Poses(HAND, {"b": block}), steps) == verdict


def test_moving_another_block_loses_even_along_with_the_right_one():
    moved = Poses(HAND, {"b": Pose(0.11, 0.15), "red": Pose(-0.09, 0.25)})
    assert judge(trial(Direction.RIGHT, b=START, red=OTHER), moved, 9) == (False, "moved red instead")


@pytest.mark.parametrize(("x", "possible"), [(0.124, True), (0.126, False)])
def test_a_trial_is_possible_if_the_hand_can_stand_2_cm_clear_behind_the_block(x, possible):
    assert is_possible(LAYOUT, trial(Direction.LEFT, b=Pose(x, 0.1))) == possible


def test_a_trial_is_not_possible_if_another_block_stands_there():
    assert not is_possible(LAYOUT, trial(Direction.RIGHT, b=START, red=Pose(0.01, 0.15)))


@pytest.mark.parametrize(
    ("hand", "hard"), [(Pose(0, 0.15), False), (Pose(0, 0.3), False), (Pose(0.06, 0.3), True), (Pose(0.2, 0.15), True)]
)
def test_a_trial_is_hard_unless_the_hand_starts_behind_the_blocks_back_face(hand, hard):
    assert is_hard(LAYOUT, trial(Direction.RIGHT), hand) == hard


def test_drawn_trials_cover_every_goal_and_keep_blocks_in_reach_and_clear():
    random, poses = np.random.default_rng(0), Poses(HAND, {"b": None, "red": None})
    drawn = [draw_trial(LAYOUT, poses, "hard", random) for _ in range(200)]
    assert len({(each.block, each.direction) for each in drawn}) == 6
    for each in drawn:
        assert is_hard(LAYOUT, each, HAND)
        assert is_possible(LAYOUT, each)
        assert gap(each.places["b"], 0.06, each.places["red"], 0.06) >= 0.02
        assert all(LAYOUT.reaches(*at[:2]) and gap(at, 0.06, HAND, 0.05) >= 0.02 for at in each.places.values())


def test_a_tray_with_no_room_is_refused():
    with pytest.raises(InputError, match="no room"):
        draw_trial(
            Layout((0, 0.1), (0, 0.1), 0.2, 0.2), Poses(Pose(0, 0), {"b": None}), "hard", np.random.default_rng()
        )


def test_the_interval_of_a_perfect_score_still_has_width():
    assert confidence_interval(50, 50) == pytest.approx((0.9287, 1), abs=1e-4)
