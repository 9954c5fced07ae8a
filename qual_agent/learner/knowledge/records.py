"""The plain records that pass between acting and discovery, by way of the agent."""

from dataclasses import dataclass

from qual_agent.learner.qualitative.conditions import Effect

Readings = tuple[float | None, ...]  # of the sensed variables, with None for what is not seen
Activation = tuple[Readings, bool]  # the `start` of a try, and whether it worked


@dataclass(frozen=True)
class Try:
    """A whole try of a rule has ended."""

    rule: str  # its key
    worked: bool
    start: Readings = ()  # as the plan for its cause began, if it got that far
    cramped: bool = False  # its place was partly beyond a limit of travel


@dataclass(frozen=True)
class Run:
    """A rule's policy has been followed until it arrived or gave up."""

    rule: str
    start: dict[str, float]  # what was seen as it began
    arrived: bool


@dataclass(frozen=True)
class Episode:
    """The way to a rule's good region: each cell on it, and the primitive action taken there."""

    rule: str
    moves: tuple[tuple[str, str], ...]
    arrived: bool


@dataclass(frozen=True)
class Lead:
    """A rare effect that no rule explains yet, its likely place, and the nominal values and commands as it began."""

    effect: Effect
    values: dict[str, float]
    spreads: dict[str, float]  # of each steerable variable at its sightings, as a share of its range
    sightings: int  # that no rule explains


@dataclass(frozen=True)
class Gap:
    """A place that has not been visited."""

    values: dict[str, float]
    emptiness: float  # steps of travel to the nearest place that has
    trough: bool = False  # some magnitude seems to be at its least there, or at its most


@dataclass(frozen=True)
class Hints:
    """What discovery suggests to practice. No attempt reads it."""

    leads: tuple[Lead, ...] = ()
    gaps: tuple[Gap, ...] = ()


Record = Try | Run | Episode
