from hypothesis import given, settings
from hypothesis import strategies as st

from qual_agent.learner.qualitative.landmarks import Landmark, QuantitySpace

NUMBERS = st.floats(-100, 100)
SPACES = st.sets(st.integers(-50, 50), max_size=6).map(
    lambda middles: QuantitySpace(tuple(Landmark(middle - 0.25, middle + 0.25) for middle in sorted(middles)))
)


@settings(derandomize=True, deadline=None)
@given(SPACES, NUMBERS, NUMBERS)
def test_qualitative_values_keep_the_order_of_numbers_and_lie_within_their_bounds(space, first, second):
    low, high = sorted((first, second))
    assert 0 <= space.value(low) <= space.value(high) <= 2 * len(space.landmarks)
    above, below = space.bounds(space.value(first))
    assert (above is None or above.low <= first) and (below is None or first <= below.high)  # noqa: PT018


@settings(derandomize=True, deadline=None)
@given(SPACES, NUMBERS, NUMBERS)
def test_jumping_over_a_landmark_counts_as_reaching_it(space, before, now):
    reached = {space.bounds(value)[0] for value in space.reached(before, now) if value % 2}
    assert reached >= {mark for mark in space.landmarks if min(before, now) < mark.low and mark.high < max(before, now)}
    assert space.reached(before, before) == []


def test_a_landmark_prints_no_more_digits_than_its_width_warrants():
    marks = (Landmark(292.1, 313.7), Landmark(-0.0016, 0.0014), Landmark(0.0512, 0.0539), Landmark(0.125, 0.125))
    assert [str(mark) for mark in marks] == ["300", "0", "0.053", "0.125"]
