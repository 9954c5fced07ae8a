import numpy as np
import pytest

pytestmark = pytest.mark.needs("mujoco")


def test_the_baseline_learns_to_win_a_hard_trial_and_is_the_same_once_loaded(tmp_path, monkeypatch):
    from qual_agent.experiment import baseline
    from qual_agent.experiment.episodes import Episode
    from qual_agent.worlds.mujoco import MujocoWorld

    def one_trial(world, _=None):
        return Episode(world, np.random.default_rng(0), "hard")

    def wins(learner):
        world, player, won = MujocoWorld(), learner.player(seed=0), []
        for _ in range(10):
            episode = one_trial(world)
            policy = player(episode.trial)
            while not episode.over:
                episode.step(policy(world.observe()))
            won.append(episode.won)
        return won

    # The whole task takes it some 200,000 steps, so here every episode is the same trial.
    monkeypatch.setattr(baseline, "Episode", one_trial)
    learner = baseline.Baseline(width=0.3, alpha=0.5)
    assert sum(wins(learner)) <= 2
    learner.learn(25_000, seed=0)
    assert sum(wins(learner)) >= 7

    learner.save(tmp_path / "baseline.json")
    assert wins(baseline.Baseline.load(tmp_path / "baseline.json")) == wins(learner)
