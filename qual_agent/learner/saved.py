"""The saved file: JSON that a person can read and edit.

Rules name their landmarks, so moving a landmark in the file moves every rule that uses it.
"""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, ValidationError

from qual_agent.errors import FileError, GoalError, InputError
from qual_agent.files import PathLike, first_problem, load_versioned, save_versioned
from qual_agent.learner.acting.body import RECALL
from qual_agent.learner.discovery.experience import Experience
from qual_agent.learner.discovery.news import Discovery
from qual_agent.learner.discovery.search import LONGEST_REVIEW, Progress, Search
from qual_agent.learner.knowledge.knowledge import ActionValues, Knowledge
from qual_agent.learner.knowledge.records import Activation, Gap, Hints, Lead
from qual_agent.learner.knowledge.rules import Drive, PolicyRule, Region, Rule, Tally
from qual_agent.learner.qualitative.conditions import Change, Effect, Interval, State, Value
from qual_agent.learner.qualitative.goals import parse_goal
from qual_agent.learner.qualitative.history import Trace
from qual_agent.learner.qualitative.landmarks import Landmark
from qual_agent.learner.qualitative.senses import Senses
from qual_agent.learner.qualitative.variables import Variables

FORMAT, VERSION = "qual_agent.agent", 1

Count = Annotated[int, Field(ge=0)]
Marks = dict[str, tuple[str, Landmark]]  # each landmark by its name, with its variable
Names = dict[tuple[str, Landmark | None], str]  # the same, the other way round


def _possible(tally: Tally) -> Tally:
    if not 0 <= tally.successes <= tally.trials:
        raise InputError(f"there cannot be {tally.successes} successes in {tally.trials} trials")
    return tally


_Tally = Annotated[Tally, AfterValidator(_possible)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Settings(_Part):
    motors: dict[str, tuple[float, float, float]]
    continuous: tuple[str, ...]
    nominal: tuple[str, ...]
    seed: int
    period: float
    profile: str
    keep: str


class _Landmark(_Part):
    name: str
    variable: str
    low: float
    high: float
    kept: bool = False  # even while no rule uses it


class _State(_Part):
    variable: str
    above: str | None = None
    below: str | None = None
    value: int | None = None

    @staticmethod
    def of(state: State, names: Names) -> "_State":
        if isinstance(state, Value):
            return _State(variable=state.variable, value=state.value)
        above, below = (names.get((state.variable, bound)) for bound in (state.above, state.below))
        return _State(variable=state.variable, above=above, below=below)

    def to_state(self, marks: Marks, known: Knowledge) -> State:
        known.variables.require(self.variable)
        if (self.value is not None) != (self.variable in known.variables.nominal):
            raise InputError(f'a condition on "{self.variable}" needs a value if it is nominal, and none otherwise')
        if self.value is not None:
            return known.senses.value(self.variable, self.value)
        for name in filter(None, (self.above, self.below)):
            if name not in marks or marks[name][0] != self.variable:
                raise InputError(f'a rule uses the landmark "{name}", and "{self.variable}" has none of that name')
        if not (self.above or self.below):
            raise InputError(f'a condition on "{self.variable}" needs a landmark above it or below it')
        return Interval(self.variable, *(marks[name][1] if name else None for name in (self.above, self.below)))


class _Region(_Part):
    when: list[_State]
    successes: Count
    trials: Count
    entry: str | None
    size: Annotated[float, Field(ge=0)]

    def to_region(self, marks: Marks, known: Knowledge) -> Region:
        entry = _effect(self.entry, known) if self.entry else None
        conditions = tuple(state.to_state(marks, known) for state in self.when)
        tally = _possible(Tally(self.successes, self.trials))
        return Region(conditions, tally, entry if isinstance(entry, Change) else None, self.size)


class _Rule(_Part):
    effect: str
    cause: _State
    regions: Annotated[list[_Region], Field(min_length=1)]
    elsewhere: _Tally
    drive: Drive | None
    tries: Annotated[str, Field(pattern="^[01]*$")]

    @staticmethod
    def of(rule: Rule, names: Names) -> "_Rule":
        regions = [
            _Region(
                when=[_State.of(state, names) for state in region.conditions],
                successes=region.tally.successes,
                trials=region.tally.trials,
                entry=str(region.entry) if region.entry else None,
                size=region.size,
            )
            for region in rule.regions
        ]
        return _Rule(
            effect=str(rule.effect),
            cause=_State.of(rule.cause, names),
            regions=regions,
            elsewhere=rule.elsewhere,
            drive=rule.drive,
            tries="".join("01"[worked] for worked in rule.tries),
        )

    def to_rule(self, marks: Marks, known: Knowledge) -> Rule:
        cause, effect = self.cause.to_state(marks, known), _effect(self.effect, known)
        if self.drive and not (cause.variable in known.variables.motors and self.drive.speed > 0):
            raise InputError(f'the rule for "{effect}" has a drive, which needs a motor as its cause and a speed')
        regions = tuple(region.to_region(marks, known) for region in self.regions)
        return Rule(cause, effect, regions, self.elsewhere, self.drive, tuple(digit == "1" for digit in self.tries))


class _PolicyRule(_Part):
    to: str  # the key of the rule whose place it reaches
    when: list[_State]
    within: _Tally
    elsewhere: _Tally

    @staticmethod
    def of(key: str, rule: PolicyRule, names: Names) -> "_PolicyRule":
        when = [_State.of(state, names) for state in rule.conditions]
        return _PolicyRule(to=key, when=when, within=rule.tally, elsewhere=rule.elsewhere)

    def to_rule(self, untried: PolicyRule, marks: Marks, known: Knowledge) -> PolicyRule:
        region = Region(tuple(state.to_state(marks, known) for state in self.when), self.within)
        return replace(untried, regions=(region,), elsewhere=self.elsewhere)


class _Knowledge(_Part):
    landmarks: list[_Landmark]
    rules: list[_Rule]
    policy_rules: list[_PolicyRule]
    policies: dict[str, ActionValues]
    activations: dict[str, tuple[Activation, ...]] = {}
    senses: Senses

    @classmethod
    def of(cls, known: Knowledge, **others: Any) -> Self:
        landmarks = [
            _Landmark(
                name=f"{name}#{number}",
                variable=name,
                low=landmark.low,
                high=landmark.high,
                kept=(name, landmark) in known.kept,
            )
            for name in known.variables.names
            for number, landmark in enumerate(known.space(name).landmarks, 1)
        ]
        names: Names = {(m.variable, Landmark(m.low, m.high)): m.name for m in landmarks}
        rules = [_Rule.of(rule, names) for rule in known.rules]
        policy_rules = [_PolicyRule.of(key, rule, names) for key, rule in known.policy_rules.items()]
        return cls(
            landmarks=landmarks,
            rules=rules,
            policy_rules=policy_rules,
            policies=known.policies,
            activations=known.activations,
            senses=known.senses,
            **others,
        )

    def to_knowledge(self, variables: Variables) -> Knowledge:
        for name in (*self.senses.continuous, *self.senses.shares):
            variables.require(name)
        if not (0 <= self.senses.inertia < 1 and 0 <= self.senses.delay < RECALL):
            raise InputError(f"its senses need an inertia from 0 to below 1, and a delay from 0 to below {RECALL}")
        known = Knowledge(variables, self.senses)
        marks = {mark.name: (mark.variable, Landmark.between(mark.low, mark.high)) for mark in self.landmarks}
        rules = tuple(rule.to_rule(marks, known) for rule in self.rules)
        kept = frozenset(marks[mark.name] for mark in self.landmarks if mark.kept)
        if any(len(start) != len(variables.sensed) for each in self.activations.values() for start, _ in each):
            raise InputError("each of its activations needs a reading of every variable")
        known = Knowledge(variables, self.senses, rules, self.policies, kept, self.activations)
        untried = known.untried_policies()
        # A policy's rule goes when the rule that it leads to is deleted.
        served = (rule for rule in self.policy_rules if rule.to in untried)
        return replace(known, policy_rules={rule.to: rule.to_rule(untried[rule.to], marks, known) for rule in served})


class _Lead(_Part):
    effect: str
    values: dict[str, float]
    spreads: dict[str, float]
    sightings: Count


class Learning(_Part):
    """What only discovery and practice need, to go on exactly where they were."""

    leads: list[_Lead]
    gaps: tuple[Gap, ...]
    experience: Experience
    random: dict[str, JsonValue]
    progress: Progress
    premises: _Knowledge | None
    rows: str  # of memory, as little-endian doubles in base64
    ages: str  # as little-endian 64-bit integers in base64

    @staticmethod
    def of(search: Search, hints: Hints, experience: Experience, random: np.random.Generator) -> "Learning":
        trace = search.memory.trace()
        return Learning(
            leads=[_Lead.model_validate(vars(lead) | {"effect": str(lead.effect)}) for lead in hints.leads],
            gaps=hints.gaps,
            experience=experience,
            random=dict(random.bit_generator.state),
            progress=search.progress,
            premises=_Knowledge.of(search.premises) if search.premises else None,
            rows=base64.b64encode(trace.rows.astype("<f8").tobytes()).decode(),
            ages=base64.b64encode(trace.ages.astype("<i8").tobytes()).decode(),
        )

    def to_trace(self, variables: Variables) -> Trace:
        """The steps that the agent remembers."""
        try:
            ages = np.frombuffer(base64.b64decode(self.ages, validate=True), "<i8").astype(np.intp)
            rows = np.frombuffer(base64.b64decode(self.rows, validate=True), "<f8")
            return Trace(variables, rows.reshape(len(ages), len(variables.names)), ages)
        except ValueError as error:
            raise InputError(f"its memory cannot be read ({error})") from error

    def restore(self, search: Search, random: np.random.Generator, known: Knowledge) -> Hints:
        """Put the search and the random numbers back as they were, and return the hints."""
        trace = self.to_trace(known.variables)
        search.memory.restore(trace.rows, trace.ages)
        try:
            random.bit_generator.state = self.random
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            raise InputError(f"its random numbers cannot be read ({error})") from error
        search.progress = self.progress
        if self.premises and 0 < self.progress.steps < min(LONGEST_REVIEW, len(trace)):
            search.resume(self.premises.to_knowledge(known.variables))
        leads = (Lead(_effect(lead.effect, known), lead.values, lead.spreads, lead.sightings) for lead in self.leads)
        return Hints(tuple(leads), self.gaps)


class AgentFile(_Knowledge):
    settings: Settings
    steps: Count
    setup: dict[str, JsonValue]
    discoveries: list[Discovery]
    learning: Learning


def write(
    path: PathLike,
    settings: Settings,
    steps: int,
    known: Knowledge,
    discoveries: list[Discovery],
    setup: dict[str, Any],
    learning: Learning,
) -> None:
    try:
        file = AgentFile.of(
            known, settings=settings, steps=steps, setup=setup, discoveries=discoveries, learning=learning
        )
    except ValidationError as error:
        raise InputError(f"The agent cannot be saved: {first_problem(error)}") from error
    save_versioned(path, FORMAT, VERSION, file)


@contextmanager
def reading(path: PathLike) -> Iterator[AgentFile]:
    """The file's content. Whatever proves wrong with it inside the block is reported as damage to the file."""
    file = load_versioned(path, FORMAT, VERSION, AgentFile)
    try:
        yield file
    except (InputError, GoalError) as error:
        raise FileError(f"{path} is damaged: {error}") from error


def _effect(text: str, known: Knowledge) -> Effect:
    effect, *others = parse_goal(text, known.variables)
    if (
        others
        or isinstance(effect, Interval)
        or effect.variable not in {*known.senses.continuous, *known.senses.shares}
    ):
        raise InputError(f'"{text}" is not one change or one value of a variable whose senses were measured')
    return effect
