import pytest

from qual_agent.experiment.families import train


@pytest.mark.needs("mujoco")
def test_it_learns_at_which_edge_the_block_falls():
    from qual_agent.worlds.mujoco import MujocoWorld

    agent = train(MujocoWorld(margin=0.03), 4_000, seed=1)
    causes = [rule.cause for rule in agent.rules() if str(rule.effect) == "b_a is false"]
    edges = {"b_x": (-0.23, 0.23), "b_y": (-0.03, 0.33)}
    assert causes
    for cause in causes:
        assert float(cause.above or cause.below) == pytest.approx(edges[cause.variable][cause.below is None], abs=0.02)
