"""A robot that teaches itself readable rules, and turns them into skills."""

from typing import TYPE_CHECKING

from qual_agent.errors import FileError, GoalError, InputError, QualAgentError

if TYPE_CHECKING:
    from qual_agent.learner.agent import Agent

__all__ = ["Agent", "FileError", "GoalError", "InputError", "QualAgentError"]


def __getattr__(name: str) -> object:
    """The learner loads on first use, so that the command line starts without NumPy."""
    if name != "Agent":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from qual_agent.learner.agent import Agent

    return Agent
