"""Bags from `ros2 bag record`, MCAP or SQLite, read with no ROS installed."""

import heapq
import math
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from qual_agent.errors import FileError, QualAgentError, needs_extra, suggestion
from qual_agent.recordings.timeline import Entry, Kind

with needs_extra("recordings"):
    from rosbags.rosbag2 import Reader
    from rosbags.typesys import Stores, get_typestore

JOINT_STATE = "sensor_msgs/msg/JointState"
TOPICS = {
    "observation": JOINT_STATE,
    "command": JOINT_STATE,
    "interrupt": "std_msgs/msg/Header",
    "motor_ready": "std_msgs/msg/Bool",
}
REORDER_WINDOW = 200
"""Messages. A recorder hears topics in no fixed order, and a command can come some frames after the one it answers."""


def read_bag(path: Path, namespace: str | None = None, ignore: Collection[str] = ()) -> Iterator[Entry]:
    """The learner's topics in order of their stamps. `namespace` is needed only if the bag has several robots."""
    try:
        with Reader(path) as reader:
            yield from _in_order(_entries(_messages(path, reader, namespace), ignore))
    except QualAgentError:
        raise
    except Exception as error:
        # A cut or damaged bag fails in whichever of rosbags, SQLite and the decompressors meets the damage.
        raise FileError(f"Cannot read the bag {path}: {error}") from error


def _messages(path: Path, reader: Reader, namespace: str | None) -> Iterator[tuple[str, float, Any]]:
    """The topic's short name, the time at which it was recorded, and the message."""
    topics = {connection.topic: connection.msgtype for connection in reader.connections}
    if namespace is None:
        found = sorted(topic.removesuffix("/observation") for topic in topics if topic.endswith("/observation"))
        if len(found) > 1:
            raise FileError(f"{path} has observations in {' and '.join(n or '/' for n in found)}. Give --namespace.")
        namespace = found[0] if found else ""
    prefix = f"/{namespace.strip('/')}/".replace("//", "/")
    for name, message_type in TOPICS.items():
        if prefix + name not in topics and message_type == JOINT_STATE:
            raise FileError(f"{path} has no topic {prefix + name}. {suggestion(prefix + name, topics)}")
        if topics.get(prefix + name, message_type) != message_type:
            raise FileError(f"In {path}, {prefix + name} is a {topics[prefix + name]}, not a {message_type}")

    types = get_typestore(Stores.ROS2_JAZZY)
    wanted = [connection for connection in reader.connections if connection.topic.removeprefix(prefix) in TOPICS]
    for connection, nanoseconds, raw in reader.messages(wanted):
        yield connection.topic.removeprefix(prefix), nanoseconds / 1e9, types.deserialize_cdr(raw, connection.msgtype)


def _entries(messages: Iterable[tuple[str, float, Any]], ignore: Collection[str]) -> Iterator[Entry]:
    now, ready = 0.0, True
    for topic, recorded, message in messages:
        if topic == "motor_ready":
            # The arm does not obey while its motor is not ready, so those steps say nothing about the commands.
            ready = message.data
            yield Entry(_just_after(now), Kind.INTERRUPT, {})
        elif topic == "interrupt":
            yield Entry(_seconds(message.stamp) or _just_after(now), Kind.INTERRUPT, {})
        elif topic == "observation":
            now = _seconds(message.header.stamp) or recorded
            if ready and len(message.name) == len(message.position):
                yield Entry(now, Kind.OBSERVATION, _named(message.name, message.position, ignore))
        elif len(message.name) == len(message.effort) and all(map(math.isfinite, message.effort)):
            yield Entry(
                _seconds(message.header.stamp) or now, Kind.COMMAND, _named(message.name, message.effort, ignore)
            )


def _in_order(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Sort by stamp, within a window, and never across a jump back of the observations' clock."""
    waiting: list[tuple[int, float, Kind, int, Entry]] = []
    epoch, last = 0, -math.inf
    for serial, entry in enumerate(entries):
        if entry.kind is Kind.OBSERVATION:
            epoch, last = epoch + (entry.time < last), entry.time
        heapq.heappush(waiting, (epoch, entry.time, entry.kind, serial, entry))
        if len(waiting) > REORDER_WINDOW:
            yield heapq.heappop(waiting)[-1]
    yield from (item[-1] for item in sorted(waiting))


def _named(names: list[str], values: Any, ignore: Collection[str]) -> dict[str, float]:
    return {name: value for name, value in zip(names, values.tolist(), strict=True) if name not in ignore}


def _seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def _just_after(time: float) -> float:
    return math.nextafter(time, math.inf)
