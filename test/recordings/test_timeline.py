import pytest

from qual_agent.recordings.timeline import Entry, Kind, Step, steps_of


def seen(time):
    return Entry(time, Kind.OBSERVATION, {"x": time})


def sent(time, value=1):
    return Entry(time, Kind.COMMAND, {"u": value})


def answered(times):
    return [entry for time in times for entry in (seen(time), sent(time))]


def test_a_command_goes_with_the_observation_before_it_and_holds_until_the_next():
    steps = list(steps_of([seen(0), sent(0.3, 5), seen(1), seen(2), sent(2, 7)], period=1))
    assert steps == [Step({"x": 0}, {"u": 5}, True), Step({"x": 1}, {"u": 5}, False), Step({"x": 2}, {"u": 7}, False)]


def test_steps_with_no_command_or_a_stale_one_are_left_out():
    steps = steps_of([seen(0), *answered([1]), *map(seen, range(2, 10)), *answered([10])], period=1)
    assert [(step.observation["x"], step.interrupted) for step in steps] == [
        (time, time in (1, 10)) for time in (1, 2, 3, 4, 5, 6, 10)
    ]


def test_a_few_lost_frames_are_steps_in_which_nothing_was_seen():
    assert [step.observation for step in steps_of(answered([0, 3]), period=1)] == [{"x": 0}, {}, {}, {"x": 3}]


@pytest.mark.parametrize(
    "entries",
    [
        pytest.param(answered([50, 51, 70, 71]), id="a pause"),
        pytest.param(answered([50, 51, 0, 1]), id="a clock that jumps back"),
        pytest.param([*answered([0, 1]), Entry(2, Kind.INTERRUPT, {}), *answered([2, 3])], id="an interrupt"),
    ],
)
def test_no_event_spans_a_break(entries):
    assert [step.interrupted for step in steps_of(entries, period=1)] == [True, False, True, False]


def test_a_clock_that_jumps_back_does_not_lend_a_later_command_to_an_earlier_step():
    steps = steps_of([seen(50), sent(50, 5), seen(0), sent(0, 7)], period=1)
    assert [step.command["u"] for step in steps] == [5, 7]


@pytest.mark.parametrize("rate", [20, 30, 60, 100])
def test_a_faster_recording_is_thinned_to_the_period(rate):
    steps = list(steps_of(answered([frame / rate for frame in range(10 * rate)]), period=0.05))
    assert len(steps) == pytest.approx(200, abs=1)
    assert all(step.observation for step in steps)


def test_a_repeated_frame_is_one_step():
    assert len(list(steps_of(answered([0, 1, 1, 2]), period=1))) == 3
