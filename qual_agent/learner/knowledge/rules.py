"""Rules: in a context, bringing about a cause makes an effect soon follow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

from qual_agent.learner.qualitative.conditions import Change, Effect, Interval, State, Value, quoted

SOON = 5  # steps within which an effect must follow its cause: the paper's k
RELIABLE = 0.7  # the paper's θr: above it, a context is refined for entropy rather than for reliability
SUFFICIENTLY_RELIABLE = 0.6  # the paper's θsr: above it, a region is good
TRIES_KEPT = 40  # the latest whole tries, so that the count follows a skill as it improves

Cause = TypeVar("Cause")
Result = TypeVar("Result")
Note = Callable[[State], str]  # what is to follow a condition in a sentence, such as its unit


@dataclass(frozen=True)
class Tally:
    successes: int = 0
    trials: int = 0

    @property
    def rate(self) -> float:
        return self.successes / self.trials if self.trials else 0.0

    @property
    def estimate(self) -> float:
        """The chance of the next success, by Laplace's rule: a short run of luck counts for little."""
        return (self.successes + 1) / (self.trials + 2)

    @property
    def hope(self) -> float:
        """The same for what is expected to work: it is 1 until there has been a failure."""
        return (self.successes + 1) / (self.trials + 1)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.successes + other.successes, self.trials + other.trials)


@dataclass(frozen=True)
class Region:
    """One row of a rule's table: a place in its context, and how often the effect followed the cause there."""

    conditions: tuple[State, ...]
    tally: Tally
    entry: Change | None = None  # the motion that brings the cause about here, where only one does
    size: float = 0.0  # how far the effect's variable then moves in a step


@dataclass(frozen=True)
class Drive:
    """The size of a motor's effect. Speed grows in a straight line from the landmark to the end of the range."""

    speed: float  # change in a step at the end of the range, in the variable's unit
    onset: float = 0.0  # the share of that speed just beyond the landmark


@dataclass(frozen=True)
class BaseRule(Generic[Cause, Result]):
    """⟨context: do(cause) ⇒ effect⟩. It prints as a sentence."""

    cause: Cause
    effect: Result
    regions: tuple[Region, ...]
    elsewhere: Tally = Tally()  # the last row of the table

    @cached_property
    def context(self) -> tuple[str, ...]:
        """The variables that say whether the rule will work."""
        return tuple(dict.fromkeys(condition.variable for region in self.regions for condition in region.conditions))

    @property
    def tally(self) -> Tally:
        return sum((region.tally for region in self.regions), Tally())

    @property
    def reliability(self) -> float:
        """How often the effect followed the cause, within the rule's regions."""
        return self.tally.rate

    @property
    def trials(self) -> int:
        return self.tally.trials

    def intervals(self) -> Iterator[Interval]:
        conditions = (self.cause, *(condition for region in self.regions for condition in region.conditions))
        return (condition for condition in conditions if isinstance(condition, Interval))

    def sentence(self, note: Note = lambda _: "") -> str:
        places = [
            " and ".join(phrase(each) + note(each) for each in region.conditions)
            for region in self.regions
            if region.conditions
        ]
        when = ", when " + ", or when ".join(places) if places else ""
        count = f"{self.reliability:.0%} of {self.trials} times" if self.trials else "untried"
        return f"{self._claim(note)}, {count}{when}"

    def _claim(self, note: Note) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.sentence()


@dataclass(frozen=True)
class Rule(BaseRule[State, Effect]):
    """A rule whose cause is an event."""

    drive: Drive | None = None  # where the cause is a motor that moves the variable wherever it is free to move
    tries: tuple[bool, ...] = ()  # whether each of the latest whole tries worked, getting to the region included

    @property
    def succeeds(self) -> Tally:
        """The paper's `succeeds`: how often a whole try worked."""
        return Tally(sum(self.tries), len(self.tries))

    @cached_property
    def key(self) -> str:
        """What stays the same while landmarks move and the context is revised."""
        cause = self.cause
        which = cause.value if isinstance(cause, Value) else "<>"[cause.below is None]
        effect = self.effect.value if isinstance(self.effect, Value) else self.effect.sign
        return f"{quoted(cause.variable)} {which} => {quoted(self.effect.variable)} {effect}"

    @property
    def possible_regions(self) -> list[Region]:
        """All of them, unless someone has moved a landmark past another."""
        return [
            region
            for region in self.regions
            if all(each.low < each.high for each in (self.cause, *region.conditions) if isinstance(each, Interval))
        ]

    def _claim(self, note: Note) -> str:
        cause = self.cause
        subject = f"{quoted(cause.variable)} {'becoming ' if isinstance(cause, Value) else ''}{_where(cause)}"
        return f"{subject}{note(cause)} makes {outcome(self.effect)}"


@dataclass(frozen=True)
class Policy:
    """Following a policy, as a cause."""

    steered: tuple[str, ...]
    variable: ClassVar[str] = ""  # unlike an event, it is not one variable's

    def __str__(self) -> str:
        return f"steering {' and '.join(map(quoted, self.steered))}"


@dataclass(frozen=True)
class Place:
    """Being where a rule works, as an effect."""

    trigger: str  # the variable of that rule's cause
    purpose: Effect  # its effect
    variable: ClassVar[str] = ""

    def __str__(self) -> str:
        return f"the place where {quoted(self.trigger)} makes {outcome(self.purpose)}"


@dataclass(frozen=True)
class PolicyRule(BaseRule[Policy, Place]):
    """A policy as a rule of its own (the paper's Figure 2f). Its one region is the starts from which it arrives."""

    @property
    def conditions(self) -> tuple[State, ...]:
        return self.regions[0].conditions

    def _claim(self, note: Note) -> str:
        return f"{self.cause} reaches {self.effect}"


AnyRule = Rule | PolicyRule


def outcome(effect: Effect) -> str:
    """An effect as it follows the word "makes"."""
    word = effect.word if isinstance(effect, Value) else ("increase" if effect.sign > 0 else "decrease")
    return f"{quoted(effect.variable)} {word}"


def phrase(condition: State) -> str:
    return f"{quoted(condition.variable)} is {_where(condition)}"


def _where(condition: State) -> str:
    if isinstance(condition, Value):
        return condition.word
    if condition.above is None:
        return f"below {condition.below}"
    return f"above {condition.above}" if condition.below is None else f"between {condition.above} and {condition.below}"
