import numpy as np
import pytest

from qual_agent.experiment.families import FAMILIES, score, train
from qual_agent.learner.knowledge.skills import Occasion, reliability
from qual_agent.worlds.toy.faulty import FaultyButton
from qual_agent.worlds.toy.pushing import Physics, PushingWorld


@pytest.mark.parametrize(("allowed", "works"), [(1, 0.95), (1, 0.4), (1, 0.1), (0.7, 0.9), (0.3, 0.6), (0, 0)])
def test_the_estimate_is_what_twelve_tries_achieve_though_practice_made_fewer(allowed, works):
    random, occasions = np.random.default_rng(0), []
    for began in range(400):
        tries = (random.random(random.integers(1, 9)) < works * (random.random() < allowed)).tolist()
        occasions.append(Occasion(began, [*tries, True].index(True), any(tries)))
    assert reliability(occasions, 0.8, age=400) == pytest.approx(allowed * (1 - (1 - works) ** 12), abs=0.1)


def test_one_slip_in_a_few_tries_does_not_condemn_a_sound_rule():
    assert reliability([*(Occasion(age, 0, True) for age in range(5, 10)), Occasion(10, 1, False)], 0.93, 10) > 0.92


def test_the_pushes_are_stated_as_trials_find_them(pusher):
    stated = [skill.reliability for skill in pusher.skills() if skill.goal.startswith("b_")]
    assert stated == pytest.approx([score(pusher, PushingWorld(Physics()), 20, seed=0)] * 4, abs=0.1)


def test_failures_at_the_edge_of_reach_do_not_count_against_a_push():
    family = FAMILIES["shapes"]
    skills = train(family.draw(1_002), family.steps, seed=1_002).skills()
    assert min(skill.reliability for skill in skills if skill.goal.startswith("b_")) > 0.9


def test_a_skill_that_often_fails_says_so():
    world = FaultyButton(seed=1, jams=0.3)
    skill = next(skill for skill in train(world, 8_000, seed=1).skills() if skill.goal == "lamp is true")
    assert 0.5 < skill.reliability < 0.85
