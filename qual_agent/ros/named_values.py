"""Observations and commands as JointState messages, and stamps as seconds."""

from collections.abc import Mapping, Sequence

from builtin_interfaces.msg import Time
from sensor_msgs.msg import JointState

from qual_agent.errors import InputError

NANOSECONDS = 1_000_000_000


def observation_message(observation: Mapping[str, float], stamp: Time) -> JointState:
    message = JointState(name=list(observation), position=[float(value) for value in observation.values()])
    message.header.stamp = stamp
    return message


def command_message(command: Mapping[str, float], stamp: Time) -> JointState:
    message = JointState(name=list(command), effort=[float(value) for value in command.values()])
    message.header.stamp = stamp
    return message


def read_observation(message: JointState) -> dict[str, float]:
    return _by_name(message.name, message.position, "position")


def read_command(message: JointState) -> dict[str, float]:
    return _by_name(message.name, message.effort, "effort")


def to_seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec / NANOSECONDS)


def to_stamp(seconds: float) -> Time:
    sec, nanosec = divmod(round(seconds * NANOSECONDS), NANOSECONDS)
    return Time(sec=sec, nanosec=nanosec)


def _by_name(names: Sequence[str], values: Sequence[float], field: str) -> dict[str, float]:
    if len(names) != len(values):
        raise InputError(f"`name` has {len(names)} entries and `{field}` has {len(values)}")
    named = dict(zip(names, values, strict=True))
    if len(named) != len(names):
        raise InputError("`name` holds a name twice")
    return named
