from itertools import islice

import numpy as np
import pytest

from qual_agent.experiment.loop import explore, run_trials
from qual_agent.experiment.trials import success_rate

pytestmark = pytest.mark.needs("mujoco")


def mujoco_world(**options):
    from qual_agent.worlds.mujoco import MujocoWorld

    return MujocoWorld(**options)


def expert(trial):
    """Goes round the block, on the side with more room, and pushes."""
    along = np.array(trial.direction.value)
    block = np.array(trial.places["b"][:2])
    across = along[::-1] * np.sign(along[::-1] @ ((0, 0.15) - block))
    route = None

    def policy(seen):
        nonlocal route
        hand = np.array([seen["h_x"], seen["h_y"]])
        if route is None:
            ahead, aside = (hand - block) @ along, (hand - block) @ across
            lane = aside if abs(aside) > 0.065 else 0.07
            route = [block + a * along + b * across for a, b in ((ahead, lane), (-0.07, lane), (-0.07, 0), (0, 0))]
        if np.abs(route[0] - hand).max() < 0.003:
            route.pop(0)
        error = route[0] - hand
        return dict(zip(("u_x", "u_y"), np.sign(error) * 305 + 4000 * error, strict=True))

    return policy


def test_every_trial_can_be_won():
    outcomes = list(run_trials(expert, mujoco_world(), seed=0, count=40))
    assert (len(outcomes), success_rate(outcomes, "hard"), success_rate(outcomes, "uniform")) == (80, 1, 1)


def test_pushing_straight_the_way_asked_wins_no_hard_trial():
    def straight(trial):
        return lambda _: dict(zip(("u_x", "u_y"), np.multiply(trial.direction.value, 500), strict=True))

    assert success_rate(run_trials(straight, mujoco_world(), 0, 20, ["hard"]), "hard") == 0


def test_one_seed_gives_one_set_of_trials():
    first, again, other = (list(run_trials(expert, mujoco_world(), seed, count=2)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_agent_sees_the_block_fall_and_is_interrupted_before_it_sees_it_back():
    class Pusher:
        log = ""

        def step(self, observation):
            self.log += "o" if observation["b_a"] else "x"
            return {"u_x": 500, "u_y": 400 if observation["h_y"] < 0.18 else 0}

        def interrupt(self):
            self.log += "|"

    agent = Pusher()
    list(islice(explore(agent, mujoco_world(margin=0.03), seed=0), 40))
    assert agent.log.strip("o") == "x|"
