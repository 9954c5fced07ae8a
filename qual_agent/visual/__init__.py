"""Reinforcement Learning of Classes: which visual patterns matter to a task, learned from its rewards."""

from qual_agent.visual.learner import VisualLearner

__all__ = ["VisualLearner"]
