"""From a camera's frame to the learner's variables: h, b, c and d."""

from qual_agent.perception.tracker import Tracker

__all__ = ["Tracker"]
