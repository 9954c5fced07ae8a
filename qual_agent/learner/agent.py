"""The agent: it explores, finds rules, and uses them on request."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from qual_agent.errors import InputError, suggestion
from qual_agent.files import PathLike
from qual_agent.learner import saved
from qual_agent.learner.acting.attempt import DEFAULT_MAX_STEPS, Attempt
from qual_agent.learner.acting.body import Body
from qual_agent.learner.acting.policies import Actor
from qual_agent.learner.acting.practice import Practice
from qual_agent.learner.discovery.experience import Experience
from qual_agent.learner.discovery.news import Discovery, news
from qual_agent.learner.discovery.search import Search, learn
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Hints, Run, Try
from qual_agent.learner.knowledge.rules import AnyRule
from qual_agent.learner.knowledge.skills import Skill, skills
from qual_agent.learner.profiles import PROFILES, Profile
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.events import EVENT_STEPS, Event, latest_events
from qual_agent.learner.qualitative.glitches import GlitchFilter
from qual_agent.learner.qualitative.goals import parse_goal
from qual_agent.learner.qualitative.history import History
from qual_agent.learner.qualitative.landmarks import Landmark
from qual_agent.learner.qualitative.variables import Command, Motor, Observation, Variables


class Agent:
    """Learns what a robot can do from its observations and commands alone.

    Args:
        motors: each motor's `(low, high)`, or `(low, high, rest)` where it does not rest at 0.
        continuous: the names of the sensed magnitudes.
        nominal: the names of the sensed booleans and small integers.
        seed: one seed and the same observations give one agent.
        period: seconds a step.
        profile: "default", or "paper" for the published method's parts.
        keep: a goal that practice should keep true, or restore.
    """

    def __init__(
        self,
        motors: Mapping[str, Sequence[float]],
        continuous: Sequence[str] = (),
        nominal: Sequence[str] = (),
        seed: int = 0,
        period: float = 0.05,
        profile: str = "default",
        keep: str = "",
    ):
        if profile not in PROFILES:
            raise InputError(f'"{profile}" is no profile. {suggestion(str(profile), PROFILES)}')
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"seed must be a whole number from 0 up, not {seed!r}")
        if not isinstance(period, Real) or not 0 < period < math.inf:
            raise InputError(f"period must be a positive number of seconds, not {period!r}")
        variables = Variables(motors, continuous, nominal)
        self._variables: Variables = variables
        self.motors: Mapping[str, Motor] = variables.motors
        self.continuous: tuple[str, ...] = variables.continuous
        self.nominal: tuple[str, ...] = variables.nominal
        self.seed: int = int(seed)
        self.period: float = float(period)
        self.profile: str = profile
        self._practice: Practice | None = None
        self.keep = keep
        self.steps: int = 0
        self.knowledge: Knowledge = Knowledge(variables)
        self.discoveries: list[Discovery] = []
        self.setup: dict[str, Any] = {}  # anything that JSON can hold, saved with the agent
        self._parts: Profile = PROFILES[profile]
        self._random: np.random.Generator = np.random.default_rng(self.seed)
        self._search: Search = Search(variables, self._parts.detector, self._parts.proposer)
        self._hints: Hints = Hints()
        self._experience: Experience = Experience()
        self._filter: GlitchFilter = GlitchFilter(variables)
        self._latest: History = History(variables, EVENT_STEPS)

    @property
    def keep(self) -> str:
        return self._keep_text

    @keep.setter
    def keep(self, text: str) -> None:
        self._keep = parse_goal(text, self._variables) if text else ()
        self._keep_text, self._practice = text or "", None

    def step(self, observation: Observation) -> Command:
        """Learn from an observation, and choose what to try next. NaN, or a missing name, means "not seen"."""
        readings = self._filter(self._variables.read(observation), self.knowledge.senses)
        if self._practice is None:
            actor = Actor(Body(self.knowledge), self._random, keep=self._keep)
            self._practice = Practice(actor, self._parts.chooser, self._parts.policy, self.steps)
        command, records = self._practice.step(readings, self.knowledge, self._hints, self.steps)
        for record in records:
            self.knowledge = learn(record, self.knowledge)
            if isinstance(record, Try):
                self._experience.count(record, self._practice.occasion, self.knowledge)
            elif isinstance(record, Run):
                self.knowledge = self._experience.revise(record, self.knowledge)
        self._remember(readings, command)
        return self._variables.command(command)

    def watch(self, observation: Observation, command: Observation) -> None:
        """Learn from an observation, and the command with which someone else answered it."""
        readings, values = self._variables.read(observation), self._variables.read_command(command)
        self._practice = None
        self._remember(self._filter(readings, self.knowledge.senses), values)

    def interrupt(self) -> None:
        """The world was changed from outside: no event spans this moment."""
        self._practice = None
        self._search.memory.interrupt()
        self._latest.interrupt()
        self._filter.interrupt()

    def attempt(self, goal: str, max_steps: int = DEFAULT_MAX_STEPS) -> Attempt:
        """Begin to pursue a goal with what is known now. The next `step` implies `interrupt`."""
        conditions = parse_goal(goal, self._variables)
        if not isinstance(max_steps, Integral) or max_steps < 1:
            raise InputError(f"max_steps must be a whole number from 1 up, not {max_steps!r}")
        self.interrupt()
        random = np.random.default_rng([self.seed, self.steps])
        return Attempt(conditions, self.knowledge, self._parts.policy, random, int(max_steps))

    def rest(self) -> Command:
        return self._variables.command(self._variables.rest)

    def landmarks(self, name: str) -> list[Landmark]:
        """A variable's landmarks, in order. A motor has one at rest from the start."""
        self._variables.require(name)
        return list(self.knowledge.space(name).landmarks)

    def rules(self) -> list[AnyRule]:
        """The most useful first, and the rules of their policies last."""
        return self.knowledge.all_rules()

    def skills(self) -> list[Skill]:
        return skills(self.knowledge, self._experience.occasions, self.steps)

    @property
    def events(self) -> list[Event]:
        """The qualitative values that variables took on in the latest step."""
        return list(latest_events(self._latest.trace(), self.knowledge.senses, self.knowledge.space))

    def save(self, path: PathLike) -> None:
        """Write the whole agent as JSON. An earlier file is replaced in one step, or not at all."""
        settings = saved.Settings(
            motors={name: (motor.low, motor.high, motor.rest) for name, motor in self.motors.items()},
            continuous=self.continuous,
            nominal=self.nominal,
            seed=self.seed,
            period=self.period,
            profile=self.profile,
            keep=self.keep,
        )
        learning = saved.Learning.of(self._search, self._hints, self._experience, self._random)
        saved.write(path, settings, self.steps, self.knowledge, self.discoveries, self.setup, learning)

    @classmethod
    def load(cls, path: PathLike) -> "Agent":
        """Read a saved agent, which goes on learning where it left off."""
        with saved.reading(path) as file:
            agent = cls(**dict(file.settings))
            agent.steps, agent.discoveries, agent.setup = file.steps, file.discoveries, file.setup
            agent.knowledge = file.to_knowledge(agent._variables)
            agent._hints = file.learning.restore(agent._search, agent._random, agent.knowledge)
            agent._experience = file.learning.experience
        return agent

    def _remember(self, readings: Floats, command: Floats) -> None:
        self._latest.observe(readings)
        self._latest.answer(command)
        self.steps += 1
        if self._search.remember(readings, command) and (review := self._search.advance(self.knowledge, self.steps)):
            self.discoveries += news(self.knowledge, review.known, self.steps)
            self.knowledge = self._experience.follow(review.known, self.knowledge)
            self._hints = review.hints
