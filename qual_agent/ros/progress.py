"""What the learner says on `progress` after each step, as JSON."""

from pydantic import BaseModel, ValidationError
from std_msgs.msg import String

from qual_agent.errors import InputError
from qual_agent.experiment.records import CurvePoint, LoggedDiscovery
from qual_agent.files import first_problem
from qual_agent.ros.goal_status import GoalStatus


class Progress(BaseModel):
    """One message for all of it, since ROS keeps no order between topics and an experiment must be repeatable."""

    stamp: float
    """Of the observation that was answered, in seconds."""
    steps: int
    known: CurvePoint
    """What the agent knew at the last checkpoint, or when it last stopped learning."""
    ready: bool
    """Whether commands reach the arm."""
    goal: GoalStatus | None
    discoveries: list[LoggedDiscovery]
    """Those made in this step."""


def read_progress(message: String) -> Progress:
    try:
        return Progress.model_validate_json(message.data)
    except ValidationError as error:
        raise InputError(first_problem(error)) from error
