import numpy as np
import pytest

from qual_agent.errors import InputError

pytestmark = pytest.mark.needs("mujoco", "gymnasium")


def make(**options):
    import gymnasium

    return gymnasium.make("qual_agent.experiment.tray_env:qual_agent/Tray-v0", **options)


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_tray_passes_gymnasiums_checker():
    from gymnasium.utils.env_checker import check_env

    with make(render_mode="rgb_array") as env:
        check_env(env.unwrapped)


def test_a_hit_ends_the_episode_and_only_the_right_one_is_rewarded():
    env, endings = make(), set()
    for seed in range(30):
        seen, _ = env.reset(seed=seed)
        towards, done = -np.sign(seen[4:6]) * (0.6 + 0.4 * abs(seen[4:6]) / abs(seen[4:6]).max()), False
        while not done:
            seen, reward, terminated, truncated, info = env.step(towards)
            done = terminated or truncated
        if terminated:
            endings.add((reward, info["is_success"]))
    assert endings == {(1.0, True), (0.0, False)}


def test_doing_nothing_is_cut_short_after_300_steps():
    env = make(regime="hard")
    env.reset(seed=0)
    assert [env.step(np.zeros(2))[2:4] for _ in range(300)] == [(False, False)] * 299 + [(False, True)]


def test_an_unknown_regime_is_refused():
    with pytest.raises(InputError, match='Did you mean "hard"'):
        make(regime="harder")
