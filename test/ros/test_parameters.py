from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from qual_agent import errors

pytestmark = pytest.mark.needs("rclpy")


class Limits(BaseModel):
    speed: float = Field(0.1, gt=0, le=2, description="Metres a second.")
    retries: int = Field(3, ge=0)


class Settings(BaseModel):
    limits: Limits = Limits()
    motors: dict[str, tuple[float, float]] = {"u": (-1.0, 1.0)}
    names: list[str] = []
    corners: list[tuple[int, int]] = [(0, 1)]
    file: Path | None = None


@pytest.fixture
def declare(ros):
    from rclpy.node import Node
    from rclpy.parameter import Parameter

    from qual_agent.ros.parameters import declare_settings

    def declare(given, **options):
        overrides = [Parameter(name, value=value) for name, value in given.items()]
        node = Node("arm", context=ros.context, parameter_overrides=overrides)
        return node, declare_settings(node, Settings, **options)

    return declare


def test_whole_numbers_are_taken_for_floats(declare):
    node, settings = declare({"limits.speed": 1, "motors.lift": [-500, 500], "use_sim_time": True})
    assert settings.limits.speed == 1.0
    assert settings.motors == {"lift": (-500.0, 500.0)}
    assert list(node.get_parameter("motors.lift").value) == [-500.0, 500.0]


def test_a_parameter_shows_its_description_and_range(declare):
    about = declare({})[0].describe_parameter("limits.speed")
    assert (about.description, about.read_only) == ("Metres a second.", True)
    assert (about.floating_point_range[0].from_value, about.floating_point_range[0].to_value) == (0, 2)


def test_parameters_win_over_a_base_and_leave_the_rest_of_it(declare):
    _, settings = declare({"limits.speed": 0.5}, base={"limits": {"speed": 1.5, "retries": 7}})
    assert settings.limits == Limits(speed=0.5, retries=7)


@pytest.mark.parametrize(
    ("given", "cause"), [({"nmes": ["a"]}, 'Did you mean "names"'), ({"limits.speed": 9}, "limits.speed.*less than")]
)
def test_a_bad_parameter_is_refused_with_its_cause(declare, given, cause):
    with pytest.raises(errors.InputError, match=cause):
        declare(given)
