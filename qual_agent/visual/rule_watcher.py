"""The link to the arm: visual classes whose reward is a rule's success, as one more variable for the agent."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pydantic import Field

from qual_agent.learner.qualitative.conditions import Change, Condition
from qual_agent.learner.qualitative.goals import parse_goal
from qual_agent.learner.qualitative.variables import Variables
from qual_agent.perception.arrays import Picture
from qual_agent.settings import Settings
from qual_agent.visual.learner import VisualLearner
from qual_agent.visual.memory import Interaction

Observation = Mapping[str, float]

STEPS_A_LOOK = 4  # a look takes milliseconds, and what a thing is changes seldom
TRIES_A_LESSON = 5


class WatchedRule(Settings):
    """The defaults are the paper's: touching the block makes it move."""

    cause: str = Field("d < 0.003", description="A goal. Each time that it comes true is one try of the rule.")
    effects: list[str] = Field(
        ["b_x increasing", "b_x decreasing", "b_y increasing", "b_y decreasing"],
        min_length=1,
        description="Goals, any one of which makes a try a success.",
    )
    within: int = Field(10, ge=1, description="Steps in which an effect must follow.")
    least_change: float = Field(0.005, gt=0, description="How far a variable must go to count as changing.")


@dataclass
class _Try:
    picture: Picture
    start: Observation
    steps: int = 0


class RuleWatcher:
    """Judges each try of a rule, and gives the class of what the camera shows.

    It leaves `learner.fit(watcher.take_lesson())` to its caller, who may not be able to wait for it.
    """

    def __init__(self, rule: WatchedRule, variables: Variables, learner: VisualLearner) -> None:
        self.rule, self.learner = rule, learner
        self._cause = parse_goal(rule.cause, variables)
        self._effects = [parse_goal(effect, variables) for effect in rule.effects]
        self._judged: list[Interaction] = []
        self._steps = 0
        self.interrupt()

    def interrupt(self) -> None:
        """The world was changed from outside: the try under way is void, and the thing in view may be another."""
        self._try: _Try | None = None
        self._class: int | None = None
        self._before: Observation | None = None
        self._ready = False  # a cause that holds from the start has not come true

    def step(self, observation: Observation, look: Callable[[], Picture | None]) -> float:
        """The class, or NaN while there is nothing to see. `look` gives the picture, and is called only if needed."""
        self._steps += 1
        if self._try:
            self._judge(self._try, observation)
        if _is_seen(self._cause, observation):
            before = self._before or observation
            holds = self._holds(self._cause, before, observation)
            if holds and self._ready and not self._try and (picture := look()) is not None:
                self._try = _Try(picture, before)
            self._ready, self._before = not holds, observation
        if self._class is None or self._steps % STEPS_A_LOOK == 0:
            picture = look()
            self._class = None if picture is None else self.learner.classify(picture, previous=self._class)
        return math.nan if self._class is None else self._class

    def take_lesson(self, at_least: int = TRIES_A_LESSON) -> list[Interaction]:
        """The tries judged since the last lesson, as one-step episodes of one action, or none if they are too few."""
        if len(self._judged) < at_least:
            return []
        lesson, self._judged = self._judged, []
        return lesson

    def _judge(self, current: _Try, observation: Observation) -> None:
        current.steps += 1
        worked = any(self._holds(effect, current.start, observation) for effect in self._effects)
        if worked or current.steps >= self.rule.within:
            self._try = None
            # An effect that could not be seen has not failed.
            if worked or all(_is_seen(each, seen) for each in self._effects for seen in (current.start, observation)):
                self._judged.append((current.picture, 0, float(worked), None, True))

    def _holds(self, goal: tuple[Condition, ...], before: Observation, now: Observation) -> bool:
        def holds(condition: Condition) -> bool:
            value = now[condition.variable]
            if not isinstance(condition, Change):
                return bool(condition.holds(value))
            change = (value - before.get(condition.variable, math.nan)) / self.rule.least_change
            return change * condition.sign >= 1 if condition.sign else abs(change) < 1

        return _is_seen(goal, now) and all(map(holds, goal))


def _is_seen(goal: tuple[Condition, ...], observation: Observation) -> bool:
    return all(math.isfinite(observation.get(condition.variable, math.nan)) for condition in goal)
