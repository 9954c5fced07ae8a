from qual_agent.ros.learning.watching import Watched

PERIOD = 0.05


def test_a_watched_command_goes_with_the_observation_that_it_answers_even_if_it_comes_first():
    watched = Watched({"u": 0.0})
    watched.pair(1.0, {"x": 1}, PERIOD)
    watched.hear(1.0, {"u": 10.0})
    watched.hear(1.05, {"u": 20.0})
    assert watched.pair(1.05, {"x": 2}, PERIOD) == ({"x": 1}, {"u": 10.0})
    assert watched.pair(1.1, {"x": 3}, PERIOD) == ({"x": 2}, {"u": 20.0})


def test_a_teleoperators_last_command_holds_until_it_goes_stale():
    watched = Watched({"u": 0.0})
    watched.pair(1.0, {"x": 0}, PERIOD)
    watched.hear(900.0, {"u": 5.0})
    watched.hear(900.01, {"u": 7.0, "other": 1.0})
    commands = [watched.pair(1.0 + step / 16, {"x": 0}, 1 / 16)[1] for step in range(1, 7)]
    assert commands == 4 * [{"u": 7.0}] + 2 * [{"u": 0.0}]
