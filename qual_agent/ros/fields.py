"""Reading one number out of any message, by a path such as `pose.position.x`, `ranges[3]` or `position[elbow]`."""

import re
from numbers import Real
from typing import Any

from qual_agent.errors import InputError, suggestion

_PART = r"([a-z][a-z0-9_]*)(?:\[([^\[\]]+)\])?"
PATH_PATTERN = rf"^{_PART}(\.{_PART})*$"


def read_field(message: Any, path: str) -> float | None:
    """The value, or None if this message has no such entry: `joint_states` may be split over several messages."""
    value = message
    for field, key in re.findall(_PART, path):
        owner = value
        fields = owner.get_fields_and_field_types() if hasattr(owner, "get_fields_and_field_types") else {}
        if field not in fields:
            raise InputError(f'{path}: {type(owner).__name__} has no field "{field}". {suggestion(field, fields)}')
        value = getattr(owner, field)
        if key:
            if not fields[field].endswith((">", "]")):
                raise InputError(f"{path}: {field} is no list")
            if (index := _index(owner, key, path)) is None or index >= len(value):
                return None
            value = value[index]
    if not isinstance(value, Real):
        raise InputError(f"{path} is a {type(value).__name__}, not a number or a boolean")
    return float(value)


def _index(owner: Any, key: str, path: str) -> int | None:
    if key.isdecimal():
        return int(key)
    names = getattr(owner, "name", getattr(owner, "joint_names", None))
    if not isinstance(names, list):
        raise InputError(f'{path}: {type(owner).__name__} has no list of names in which to find "{key}"')
    return names.index(key) if key in names else None
