from itertools import islice

import pytest

from qual_agent.errors import InputError
from qual_agent.experiment.loop import explore_episodes

pytestmark = pytest.mark.needs("gymnasium")


def make(*arguments, **options):
    from qual_agent.worlds.gym import GymWorld

    return GymWorld(*arguments, **options)


def test_an_environments_spaces_become_motors_and_variables():
    world = make("Pendulum-v1", names=["x", "y", "spin"])
    assert (world.motors, list(world.observe()), world.period) == ({"u_0": (-2, 2)}, ["x", "y", "spin"], 0.05)


def test_a_motor_whose_range_excludes_zero_rests_in_its_middle():
    import gymnasium

    shifted = gymnasium.wrappers.RescaleAction(gymnasium.make("Pendulum-v1"), 1, 3)
    assert make(shifted).motors == {"u_0": (1, 3, 2)}


def test_a_dict_of_vectors_is_named_by_its_keys():
    import gymnasium

    timed = gymnasium.wrappers.TimeAwareObservation(gymnasium.make("Pendulum-v1"), flatten=False)
    world = make(timed)
    world.step({"u_0": 1})
    assert (world.continuous, world.observe()["time_0"]) == (("obs_0", "obs_1", "obs_2", "time_0"), 1)


def test_the_agent_is_interrupted_after_it_has_seen_the_end_of_each_episode():
    class Counter:
        steps, interrupted_at = 0, ()

        def step(self, observation):
            self.steps += 1
            return {"u_0": 0.0}

        def interrupt(self):
            self.interrupted_at += (self.steps,)

    agent = Counter()
    list(islice(explore_episodes(agent, make("Pendulum-v1")), 450))
    assert agent.interrupted_at == (201, 402)


@pytest.mark.parametrize(
    ("name", "names", "cause"),
    [
        ("Pendulm-v1", [], "Did you mean: `Pendulum`"),
        ("no_such_module:Thing-v0", [], "no_such_module"),
        ("CartPole-v1", [], "continuous actions"),
        ("FrozenLake-v1", [], "observe a vector"),
        ("Pendulum-v1", ["x"], "observes 3 values, but 1 names"),
    ],
)
def test_an_environment_that_does_not_fit_is_refused_with_the_cause(name, names, cause):
    with pytest.raises(InputError, match=cause):
        make(name, names=names)
