import numpy as np
import pytest

from qual_agent.errors import InputError
from qual_agent.visual import VisualLearner

pytestmark = pytest.mark.needs("gymnasium")


def small_maze(shape=(3, 4), **options):
    from qual_agent.worlds.maze import Maze

    return Maze(shape=shape, **options)


def accuracy(learner, maze):
    return maze.accuracy(maze.survey(learner.act, views=5, seed=1))


def test_q_updates_find_the_way_out_when_moves_slip():
    maze, learner = small_maze(slip=0.1), VisualLearner(4)
    learner.fit(maze.wander(700, seed=0))
    assert accuracy(learner, maze) >= 0.95
    assert learner.n_classes <= maze.n_cells


def test_a_single_reward_is_enough_to_start_from():
    maze, learner = small_maze(), VisualLearner(4)
    walk = list(maze.wander(600, seed=0))
    exits = [step for step in walk if step[2]]
    learner.fit([step for step in walk if not step[2]] + exits[:1])
    assert accuracy(learner, maze) >= 0.95


def test_pictures_of_nothing_but_stripes_are_told_apart():
    random = np.random.default_rng(0)
    stripes = [np.repeat(random.uniform(80, 160, 48), 4).astype(np.uint8) for _ in range(6)]
    maze = small_maze(shape=(2, 3), pictures=[np.tile(each[:, None, None], (1, 192, 3)) for each in stripes])
    learners = [VisualLearner(4) for _ in range(3)]
    for seed, learner in enumerate(learners):
        learner.fit(maze.wander(300, seed))
    assert np.mean([accuracy(learner, maze) for learner in learners]) >= 0.9


def test_sequences_of_actions_alone_find_the_way_out():
    maze, learner = small_maze(shape=(2, 3)), VisualLearner(4)
    told = []
    learner.learn(maze, 1000, q_updates=False, progress=told.append)
    assert accuracy(learner, maze) >= 0.95
    assert told[-1] == 1000


def test_it_learns_in_an_environment_with_a_fixed_start_costs_and_one_reused_buffer(scenes):
    import gymnasium

    class Corridor(gymnasium.Env):
        action_space = gymnasium.spaces.Discrete(2)
        forward = (1, 0, 0, 1)
        frame = scenes.picture()
        steps = 0

        def reset(self, seed=None):
            return self.look(0), {}

        def step(self, action):
            self.steps += 1
            place = self.place + 1 if action == self.forward[self.place] else max(self.place - 1, 0)
            return self.look(place), -1.0, place == len(self.forward), False, {}

        def look(self, place):
            self.place, self.frame[:] = place, scenes.picture(place)
            return self.frame

    corridor, learner = Corridor(), VisualLearner(2)
    learner.learn(corridor, 450)
    assert tuple(learner.act(scenes.picture(place)) for place in range(4)) == corridor.forward
    assert max(learner.values()[learner.classify(scenes.picture(2))]) == pytest.approx(-1.9)
    assert corridor.steps == 450


def test_an_environment_with_other_actions_is_refused():
    with pytest.raises(InputError, match=r"Discrete\(4\), and must be Discrete\(3\)"):
        VisualLearner(3).learn(small_maze(), 10)


@pytest.mark.parametrize("steps", [0, 2.5, np.nan])
def test_steps_must_be_a_count(steps):
    with pytest.raises(InputError, match="whole number"):
        VisualLearner(4).learn(small_maze(), steps)
