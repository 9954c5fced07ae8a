import pytest

from qual_agent.errors import QualAgentError
from qual_agent.experiment.experimenter import Caretaker, Referee
from qual_agent.experiment.trials import is_hard
from qual_agent.worlds.tray import LAYOUT
from qual_agent.worlds.world import Pose, Poses

HAND = Pose(0, 0.15)


def first_put_back(block_at):
    caretaker = Caretaker(LAYOUT, seed=0)
    return next((step for step in range(1000) if caretaker.tick(Poses(HAND, {"b": block_at(step)}))), None)


@pytest.mark.parametrize(
    ("block_at", "step"),
    [
        pytest.param(lambda step: None, 0, id="off the tray"),
        pytest.param(lambda step: Pose(0.26, 0.1), 6, id="out of reach"),
        pytest.param(lambda step: Pose(0.24, 0.1), 400, id="unmoved, where the hand can still touch it"),
        pytest.param(lambda step: Pose(0.1, 0.1 if step < 300 else 0.11), 700, id="moved once"),
        pytest.param(lambda step: Pose(0.1, step / 10_000), None, id="kept moving"),
    ],
)
def test_the_block_is_put_back_only_when_it_is_lost_or_neglected(block_at, step):
    assert first_put_back(block_at) == step


def test_a_block_that_is_slow_to_arrive_is_sent_for_once():
    caretaker = Caretaker(LAYOUT, seed=0)
    places = caretaker.tick(Poses(HAND, {"b": None}))
    assert not any(caretaker.tick(Poses(HAND, {"b": None})) for _ in range(5))
    assert caretaker.placing
    assert not caretaker.tick(Poses(HAND, places))
    assert not caretaker.placing


def test_a_block_that_never_arrives_is_sent_for_again():
    caretaker = Caretaker(LAYOUT, seed=0)
    assert sum(bool(caretaker.tick(Poses(HAND, {"b": None}))) for _ in range(60)) == 2


def test_a_trial_starts_only_once_the_hand_has_stopped_and_the_block_has_arrived():
    referee, blocks, arrivals, starts = Referee(LAYOUT, seed=0, count=2), {"b": None}, {}, []
    for step in range(1400):
        blocks, hand = arrivals.get(step, blocks), Pose(min(step / 100 - 0.1, 0.1), 0.15)
        call = referee.tick(Poses(hand, blocks))
        if call.places:
            arrivals[step + 9] = call.places
        if call.start:
            starts.append((hand.x, call.start.places == blocks, call.start.regime))
    assert starts == [(0.1, True, "hard")] * 2 + [(0.1, True, "uniform")] * 2
    assert referee.finished
    assert [(outcome.won, outcome.steps) for outcome in referee.outcomes] == [(False, 300)] * 4
    assert all(is_hard(LAYOUT, outcome.trial, outcome.trace[0].hand) for outcome in referee.outcomes[:2])


def test_a_world_that_cannot_place_the_block_is_reported_and_loses_no_trial():
    referee = Referee(LAYOUT, seed=0, count=1)
    with pytest.raises(QualAgentError, match="never stayed in place"):
        [referee.tick(Poses(HAND, {"b": Pose(0.1, 0.1)})) for _ in range(1000)]
    assert not referee.outcomes
