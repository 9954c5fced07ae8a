import numpy as np
import pytest

from qual_agent import Agent


def babbled(speed_of, delay=0, noise=0.0):
    """An agent after 2,500 steps on a rail whose ends stop it."""
    agent, random, places = Agent({"u": (-10, 10)}, ["x"]), np.random.default_rng(0), [1.0] * (delay + 1)
    for _ in range(2_500):
        command = agent.step({"x": places[-1 - delay] + random.normal(0, noise)})["u"]
        places.append(float(np.clip(places[-1] + speed_of(command), -1, 1)))
    return agent


@pytest.mark.parametrize(
    "speed_of",
    [lambda u: 0.01 * (max(u - 6, 0) + min(u + 2, 0)), lambda u: 0.05 * (int(u > 6) - int(u < -2))],
    ids=["rising from nothing", "all or nothing"],
)
def test_unequal_dead_bands_are_found_although_the_rail_starts_at_its_end(speed_of):
    assert [float(mark) for mark in babbled(speed_of).landmarks("u")] == pytest.approx([-2, 0, 6], abs=0.4)


@pytest.mark.parametrize("delay", [0, 4])
def test_delay_and_speed_are_measured_through_noise(delay):
    agent = babbled(lambda u: 0.005 * u, delay, noise=0.005)
    assert agent.knowledge.senses.delay == delay
    assert [rule.drive.speed for rule in agent.rules()] == pytest.approx([0.05, 0.05], rel=0.1)
