import cv2
import numpy as np
import pytest

from qual_agent.errors import InputError
from qual_agent.visual import VisualLearner


def fitted(interactions, n_actions=2):
    learner = VisualLearner(n_actions)
    learner.fit(interactions)
    return learner


def accuracy(learner, draw, count=40):
    return np.mean([learner.act(picture) == right for picture, right in (draw() for _ in range(count))])


def test_it_starts_with_one_class_for_all_images(scenes):
    learner = fitted([])
    assert (learner.n_classes, learner.classify(scenes.picture()), learner.act(scenes.picture())) == (1, 0, 0)


def test_it_attends_to_the_mark_that_matters_and_knows_it_on_new_backgrounds_and_half_covered(scenes):
    learner = fitted(scenes.choices(200, scenes.marked))
    assert learner.n_classes == 2
    assert accuracy(learner, lambda: scenes.marked(scenes.random.integers(40, 60))) >= 0.95

    picture = scenes.picture(50, left=1)
    assert np.mean([sighting.x < 36 for sighting in learner.explain(picture)]) > 0.9
    weightiest = learner.explain(picture)[0]
    cv2.circle(picture, (round(weightiest.x), round(weightiest.y)), 5, (90, 90, 90), cv2.FILLED)
    assert learner.act(picture) == 1


def test_it_finds_that_two_marks_are_needed_together(scenes):
    def draw():
        left, right = scenes.random.integers(2, size=2)
        return scenes.picture(0, left=1 if left else 2, right=3 if right else 4), left & right

    assert accuracy(fitted(scenes.choices(200, draw)), draw) >= 0.95


@pytest.mark.parametrize("reward", [lambda random: random.normal(), lambda random: float(random.random() < 0.03)])
def test_rewards_that_have_nothing_to_do_with_the_picture_split_nothing(scenes, reward):
    pictures = [scenes.picture(scenes.random.integers(10)) for _ in range(301)]
    walk = [(pictures[step], step % 2, reward(scenes.random), pictures[step + 1], False) for step in range(300)]
    assert fitted(walk).n_classes == 1


def test_pictures_that_call_for_the_same_action_share_a_class_despite_noisy_rewards(scenes):
    def draw():
        background = scenes.random.integers(6)
        return scenes.picture(background), background % 2

    learner = fitted(scenes.choices(300, draw, noise=0.3))
    assert learner.n_classes == 2
    assert accuracy(learner, draw) >= 0.95


def test_class_numbers_survive_a_split_and_a_merge_and_are_never_used_again(scenes):
    pictures = [scenes.picture(background) for background in range(3)]

    def lesson(rewards, times):
        return [(pictures[index], 0, reward, None, True) for index, reward in rewards.items()] * times

    learner = fitted(lesson({0: 0, 1: 1}, 50), n_actions=1)
    first, second = learner.classify(pictures[0]), learner.classify(pictures[1])
    assert {first, second} == {0, 1}

    learner.fit(lesson({2: 2}, 20))
    assert [learner.classify(picture) for picture in pictures] == [first, second, 2]

    learner.fit(lesson({2: 0}, 20))
    assert [learner.classify(picture) for picture in pictures] == [first, second, second]

    learner.fit(lesson({2: 9}, 40))
    assert [learner.classify(picture) for picture in pictures] == [first, second, 3]


@pytest.mark.parametrize(
    "convert",
    [
        lambda picture: picture[:, :, 1],
        lambda picture: picture[:, :, 1:2] / 255,
        lambda picture: cv2.cvtColor(cv2.resize(picture, (200, 150)), cv2.COLOR_BGR2BGRA).astype(np.uint16) * 256,
    ],
    ids=["grey", "fractions", "large, 16 bits and alpha"],
)
def test_it_learns_from_any_usual_kind_of_image(scenes, convert):
    def draw():
        background = scenes.random.integers(2)
        return convert(scenes.picture(background)), background

    assert accuracy(fitted(scenes.choices(50, draw)), draw, count=10) == 1


def test_pictures_without_interest_points_are_told_apart_by_colour():
    red, blue = (np.full((32, 32, 3), colour, np.uint8) for colour in ((0, 0, 200), (200, 0, 0)))
    learner = fitted(
        [(red, 0, 1, None, True), (red, 1, 0, None, True), (blue, 0, 0, None, True), (blue, 1, 1, None, True)] * 10
    )
    assert (learner.act(red), learner.act(blue)) == (0, 1)


GREY = np.zeros((16, 16), np.uint8)


@pytest.mark.parametrize(
    ("interaction", "cause"),
    [
        ((GREY, 2, 0, GREY, False), "action is 2"),
        ((GREY, 0.5, 0, GREY, False), "action is 0.5"),
        ((GREY, 0, float("nan"), GREY, False), "reward is nan"),
        ((GREY, 0, 0, GREY), "image, action, reward, next_image, done"),
        ((GREY, 0, 0, None, False), "NoneType"),
        (("picture.png", 0, 0, GREY, False), "not a str"),
        ((np.zeros((3, 32, 32)), 0, 0, GREY, False), r"\(3, 32, 32\)"),
        ((np.full((16, 16), np.inf), 0, 0, GREY, False), "infinity"),
    ],
)
def test_a_bad_interaction_is_named_and_nothing_of_its_batch_is_kept(interaction, cause):
    learner = VisualLearner(2)
    with pytest.raises(InputError, match=f"Interaction 1: .*{cause}"):
        learner.fit([(GREY, 0, 100, GREY, True), interaction])
    learner.fit([(GREY, 0, 1, GREY, True)])
    assert learner.values() == {0: [1, -np.inf]}


@pytest.mark.parametrize("setting", [{"n_actions": 0}, {"discount": 1.0}, {"seed": -1}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        VisualLearner(**{"n_actions": 2} | setting)


@pytest.mark.parametrize("shape", [(8, 8), (8, 4000), (3000, 9, 3)])
def test_the_smallest_and_thinnest_pictures_are_classified(shape):
    assert VisualLearner(2).classify(np.random.default_rng(0).random(shape)) == 0
