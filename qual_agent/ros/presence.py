"""Saying so when ROS is not there."""

from collections.abc import Iterator
from contextlib import contextmanager

from qual_agent.errors import MissingExtraError


@contextmanager
def needs_ros() -> Iterator[None]:
    """Wrap an import of ROS, so that a failure says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs ROS 2, and {error.name} is not installed. Source ROS's setup.bash, or run it through ./run"
        ) from error
