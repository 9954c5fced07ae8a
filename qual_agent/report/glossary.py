"""Units and plain words for the variables, from the config that an agent remembers.

The learner knows none of this. It is added for the reader, and an agent without a config is described without it.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from qual_agent.learner.knowledge.rules import AnyRule, phrase
from qual_agent.learner.qualitative.conditions import Change, Condition, Interval, State, Value, quoted


@dataclass(frozen=True)
class Term:
    """One variable. Each pair has the words for down, negative or false first."""

    unit: str = ""
    meaning: str = ""
    effects: tuple[str, str] = ("", "")
    sides: tuple[str, str] = ("", "")


class _Camera(BaseModel):
    points: list[Any]


class _Setup(BaseModel):
    """The part of `Config.setup` that says what the numbers mean."""

    camera: _Camera = Field(alias="perception.camera")
    blocks: dict[str, Any] = Field(alias="perception.blocks")
    motors: dict[str, list[float]] = Field(alias="motor.motors")
    interface: str = Field(alias="motor.interface")
    max_effort: float = Field(alias="motor.max_effort")


@dataclass(frozen=True)
class Glossary:
    terms: dict[str, Term] = field(default_factory=dict)

    @classmethod
    def of(cls, remembered: Mapping[str, Any]) -> Self:
        try:
            setup = _Setup.model_validate(remembered)
        except ValidationError:  # An agent's set-up is free for other programs to fill.
            return cls()
        return cls(_motor_terms(setup) | _camera_terms(setup))

    def __getitem__(self, name: str) -> Term:
        return self.terms.get(name, Term())

    def headline(self, effect: Condition) -> str:
        """An effect in plain words, such as "the block moves left", or nothing if there are none."""
        effects = self[effect.variable].effects
        if isinstance(effect, Change) and effect.sign:
            return effects[effect.sign > 0]
        return effects[effect.value] if isinstance(effect, Value) and effect.value in (0, 1) else ""

    def sentence(self, rule: AnyRule) -> str:
        return rule.sentence(self._note)

    def phrase(self, state: State) -> str:
        return phrase(state) + self._note(state)

    def legend(self, names: Collection[str]) -> list[str]:
        """A line for each meaning that any of these variables has."""
        meanings = defaultdict(list)
        for name, term in self.terms.items():
            if name in names:
                meanings[term.meaning].append(quoted(name))
        return [f"{', '.join(alike)}: {meaning}" for meaning, alike in meanings.items()]

    def _note(self, state: State) -> str:
        term = self[state.variable]
        if not (isinstance(state, Interval) and term.unit):
            return ""
        side = term.sides[0] if state.high < 0 else term.sides[1] if state.low > 0 else ""
        return f" {term.unit} ({side})" if side else f" {term.unit}"


def _motor_terms(setup: _Setup) -> dict[str, Term]:
    """A command is in newtons only where the motor node passes it on unscaled."""
    return {
        name: Term("N", "a force on the arm")
        if setup.interface == "effort" and all(abs(end) <= setup.max_effort for end in ends)
        else Term("", "a command to the arm")
        for name, ends in setup.motors.items()
    }


def _camera_terms(setup: _Setup) -> dict[str, Term]:
    # Without a calibration the variables are pixels, and rows count downward.
    unit, back, ahead = ("m", "back", "forward") if setup.camera.points else ("px", "up", "down")
    short, beyond = ("on the near side of", "on the far side of") if setup.camera.points else ("above", "below")
    things = {"h": "the hand"} | {
        name: "the block" if name == "b" else f"block {quoted(name)}" for name in setup.blocks
    }
    terms = {}
    for name, thing in things.items():
        place = f"where {thing} is (x right, y {ahead})"
        terms[f"{name}_x"] = Term(unit, place, (f"{thing} moves left", f"{thing} moves right"))
        terms[f"{name}_y"] = Term(unit, place, (f"{thing} moves {back}", f"{thing} moves {ahead}"))
        terms[f"{name}_a"] = Term("", f"whether {thing} is seen", (f"{thing} is lost", f"{thing} is seen"))
        if name != "h":
            prefix, offset = "" if name == "b" else f"{name}_", f"the hand's centre, measured from that of {thing}"
            terms[f"{prefix}c_x"] = Term(unit, offset, sides=(f"hand left of {thing}", f"hand right of {thing}"))
            terms[f"{prefix}c_y"] = Term(unit, offset, sides=(f"hand {short} {thing}", f"hand {beyond} {thing}"))
            terms[f"{prefix}d"] = Term(unit, f"the gap between the hand and {thing}, 0 when they touch")
    return terms
