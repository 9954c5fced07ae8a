"""ROS parameters that come from a settings class: its types, defaults, ranges and descriptions."""

import json
import sys
from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from qual_agent.errors import InputError, suggestion
from qual_agent.files import first_problem
from qual_agent.ros.running import EVENTS_EXECUTOR

Settings = TypeVar("Settings", bound=BaseModel)

LARGEST_INTEGER = 2**63 - 1


def declare_settings(
    node: Node, model: type[Settings], base: Mapping[str, Any] | None = None, writable: Collection[str] = ()
) -> Settings:
    """The node's settings: the class's defaults, then `base`, then the parameters that the node was started with.

    A nested class or a dict gives dotted names. Each setting is declared, and is read-only unless it is in `writable`.
    """
    values = dict(base or {})
    # rclpy has no public way to see parameters before declaring them, and a dict's keys are known only from them.
    given = [name for name in node._parameter_overrides if not _belongs_to_another(node, name)]
    for name in given:
        if (field := name.split(".")[0]) not in model.model_fields:
            raise InputError(f'{node.get_name()} has no parameter "{name}". {suggestion(field, model.model_fields)}')
        values = _with_value(values, name.split("."), node._parameter_overrides[name].value)
    try:
        settings = model.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{node.get_name()}'s parameter {first_problem(error)}") from error
    for name, value, info in _leaves(settings):
        descriptor = _describe(value, info)
        descriptor.read_only = name not in writable
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    return settings


def _belongs_to_another(node: Node, name: str) -> bool:
    return node.has_parameter(name) or name == EVENTS_EXECUTOR or name.startswith("qos_overrides.")


def _with_value(values: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    branch = dict(values) if isinstance(values, Mapping | BaseModel) else {}
    return {**branch, path[0]: _with_value(branch.get(path[0]), path[1:], value)}


def _leaves(value: Any, name: str = "", info: FieldInfo | None = None) -> Iterator[tuple[str, Any, FieldInfo]]:
    """Each single setting: its dotted name, its value as ROS can hold it, and its field."""
    prefix = f"{name}." if name else ""
    if isinstance(value, BaseModel):
        for key, field in type(value).model_fields.items():
            yield from _leaves(getattr(value, key), prefix + key, field)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from _leaves(item, f"{prefix}{key}", info)
    elif info is not None:
        yield name, _as_parameter(value), info


def _as_parameter(value: Any) -> Any:
    if isinstance(value, list | tuple):
        kinds = {type(item) for item in value}
        return list(value) if len(kinds) <= 1 and kinds <= {bool, int, float, str} else json.dumps(value, default=str)
    return value if value is None or type(value) in (bool, int, float) else str(value)


def _describe(value: Any, info: FieldInfo) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=info.description or "", dynamic_typing=value is None or value == [])
    lows = [getattr(rule, key) for rule in info.metadata for key in ("ge", "gt") if hasattr(rule, key)]
    highs = [getattr(rule, key) for rule in info.metadata for key in ("le", "lt") if hasattr(rule, key)]
    if (lows or highs) and type(value) is float:
        low, high = max(lows, default=-sys.float_info.max), min(highs, default=sys.float_info.max)
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
    elif (lows or highs) and type(value) is int:
        low, high = max(lows, default=-LARGEST_INTEGER), min(highs, default=LARGEST_INTEGER)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor
