"""From the text of a goal to its conditions."""

import json
import math
import re

from qual_agent.errors import GoalError, suggestion
from qual_agent.learner.qualitative.conditions import BARE_NAME, DIRECTIONS, Change, Condition, Interval, Value
from qual_agent.learner.qualitative.landmarks import Landmark
from qual_agent.learner.qualitative.variables import Variables

MAX_GOAL_LENGTH = 2_000  # characters
FORMS = '"x increasing", "x decreasing", "x steady", "x is true", "x is 3", "x > 0.1" and "0.1 < x < 0.2"'

_NAME = rf"""(?P<name>"(?:[^"\\]|\\.)*"|'[^']*'|{BARE_NAME})"""
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_PATTERNS = [
    re.compile(rf"{form}(?:\s+and\s+(?=\S)|$)", re.IGNORECASE)
    for form in (
        rf"{_NAME}\s+(?P<direction>{'|'.join(DIRECTIONS.values())})",
        rf"{_NAME}\s+is\s+(?P<value>true|false|[-+]?\d{{1,15}})",
        rf"(?P<low>{_NUMBER})\s*<\s*{_NAME}(?:\s*<\s*(?P<high>{_NUMBER}))?",
        rf"(?P<high>{_NUMBER})\s*>\s*{_NAME}(?:\s*>\s*(?P<low>{_NUMBER}))?",
    )
]
# A variable may be called "3", so the forms that start with a name are tried first.
_PATTERNS[2:2] = [
    re.compile(rf"{_NAME}\s*{sign}\s*(?P<{bound}>{_NUMBER})(?:\s+and\s+(?=\S)|$)", re.IGNORECASE)
    for sign, bound in ((">", "low"), ("<", "high"))
]


def parse_goal(text: str, variables: Variables) -> tuple[Condition, ...]:
    """The conditions of a goal, with those on one magnitude joined. Raises GoalError."""
    if not isinstance(text, str) or len(text) > MAX_GOAL_LENGTH:
        raise GoalError(f"A goal is text of at most {MAX_GOAL_LENGTH} characters")
    conditions: dict[tuple[str, type], Condition] = {}
    rest = text.strip()
    while rest or not conditions:
        match = next(filter(None, (pattern.match(rest) for pattern in _PATTERNS)), None)
        if match is None:
            raise GoalError(f'"{rest}" is no goal. Goals are joined by "and", and have the forms {FORMS}')
        condition = _condition(match.groupdict(), text, variables)
        key = (condition.variable, type(condition))
        conditions[key] = _both(conditions.get(key, condition), condition, text)
        rest = rest[match.end() :]
    return tuple(conditions.values())


def _condition(parts: dict[str, str | None], text: str, variables: Variables) -> Condition:
    name = _unquoted(parts["name"] or "")
    if name in variables.motors:
        raise GoalError(f'"{text}" names the motor "{name}". A goal is about what is sensed')
    if name not in variables.sensed:
        raise GoalError(f'"{text}" names no variable. {suggestion(name, variables.sensed)}')
    value = (parts.get("value") or "").lower()
    if name in variables.nominal:
        if not value:
            raise GoalError(f'"{name}" is nominal, so a goal for it reads "{name} is true" or "{name} is 3"')
        return Value(name, int(value == "true"), boolean=True) if value.isalpha() else Value(name, int(value))
    if value:
        raise GoalError(f'"{name}" is continuous, so a goal for it reads "{name} increasing" or "{name} > 0.1"')
    if direction := parts.get("direction"):
        return Change(name, next(sign for sign, word in DIRECTIONS.items() if word == direction.casefold()))
    return Interval(name, _bound(parts.get("low")), _bound(parts.get("high")))


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name[1:-1] if name.startswith("'") else name
    try:
        return str(json.loads(name, strict=False))
    except ValueError as error:
        raise GoalError(f"{name} has a backslash that escapes nothing. Write two for one") from error


def _bound(number: str | None) -> Landmark | None:
    if number is None:
        return None
    if not math.isfinite(float(number)):
        raise GoalError(f"{number} is too large a number")
    return Landmark(float(number), float(number))


def _both(first: Condition, second: Condition, text: str) -> Condition:
    if isinstance(first, Interval) and isinstance(second, Interval):
        above = max(first, second, key=lambda interval: interval.low).above
        below = min(first, second, key=lambda interval: interval.high).below
        joined = Interval(first.variable, above, below)
        if joined.low < joined.high:
            return joined
    elif first == second:
        return first
    raise GoalError(f'"{text}" can never hold: no value of "{first.variable}" satisfies it')
