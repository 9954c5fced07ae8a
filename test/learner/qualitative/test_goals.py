from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qual_agent import GoalError
from qual_agent.learner.qualitative.conditions import Change, Interval, Value
from qual_agent.learner.qualitative.goals import parse_goal
from qual_agent.learner.qualitative.landmarks import Landmark
from qual_agent.learner.qualitative.variables import Variables

VARIABLES = Variables({"u": (-1, 1)}, ["b_x", "d", "left and right"], ["door"])
SEEDED = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("b_x increasing", "b_x increasing"),
        ("  b_x   STEADY\n", "b_x steady"),
        ("door is True", "door is true"),
        ("door is 3", "door is 3"),
        ("d>1e-1", "d > 0.1"),
        ("0.1 > d", "d < 0.1"),
        (".12 > b_x > .08 AND door is false", "0.08 < b_x < 0.12 and door is false"),
        ("b_x > 0 and b_x < 1", "0 < b_x < 1"),
        ("'left and right' decreasing", '"left and right" decreasing'),
    ],
)
def test_goals_are_read_as_people_type_them(text, meaning):
    assert " and ".join(map(str, parse_goal(text, VARIABLES))) == meaning


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bx decreasing", 'Did you mean "b_x"'),
        ("", "is no goal"),
        ("b_x increasing and", "is no goal"),
        ("d > 0,1", "is no goal"),
        ("door increasing", "is nominal"),
        ("d is true", "is continuous"),
        ("u > 0", "names the motor"),
        ("1 < d < 0", "can never hold"),
        ("door is true and door is false", "can never hold"),
        ("d > 1e999", "too large"),
        pytest.param("d" * 2_001, "at most 2000", id="long"),
    ],
)
def test_text_that_is_no_goal_is_refused_with_the_cause(text, cause):
    with pytest.raises(GoalError, match=cause):
        parse_goal(text, VARIABLES)


@SEEDED
@given(st.text(min_size=1, max_size=20).filter(lambda name: name != "u"), st.integers(-999, 999))
def test_what_a_condition_prints_is_a_goal_for_it_whatever_the_name(name, number):
    mark = Landmark(number / 8, number / 8)
    for condition in (Change(name, -1), Interval(name, above=mark), Interval(name, below=mark)):
        assert parse_goal(str(condition), Variables({"u": (-1, 1)}, [name], [])) == (condition,)
    assert parse_goal(str(Value(name, number)), Variables({"u": (-1, 1)}, [], [name])) == (Value(name, number),)


@SEEDED
@given(st.lists(st.sampled_from(["d", "door", "is", "and", "<", ">", "1", "-", '"', "\\", "true", "steady", " "])))
def test_any_text_gives_conditions_or_a_goal_error(words):
    with suppress(GoalError):
        assert all(each.variable in VARIABLES.sensed for each in parse_goal(" ".join(words), VARIABLES))
