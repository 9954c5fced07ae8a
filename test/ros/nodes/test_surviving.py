"""All the nodes at once, with nonsense on the topics that they hear."""

import importlib
import math
from collections import Counter

import pytest

from qual_agent.share import share_path

pytestmark = pytest.mark.needs("rclpy")

NODES = {
    "perception": {},
    "visual_classes": {},
    "learner": {"start_from": str(share_path("config", "tray_agent.json"))},
    "motor": {"enabled": True},
    "markers": {},
    "viewer": {},
    "experimenter": {"steps": 10**6},
    "observer": {"variables": {"height": {"topic": "command", "field": "effort[u_x]"}}},
}
TOPICS = {  # In this order, the arm is held only after it has had its commands.
    "image": "sensor_msgs/Image",
    "debug_image": "sensor_msgs/Image",
    "command": "sensor_msgs/JointState",
    "truth": "geometry_msgs/TransformStamped",
    "observation": "sensor_msgs/JointState",
    "interrupt": "std_msgs/Header",
    "goal": "std_msgs/String",
    "goal_status": "diagnostic_msgs/DiagnosticStatus",
    "progress": "std_msgs/String",
    "request": "std_msgs/String",
}
NUMBERS = (math.nan, math.inf, -1e9, 1e-9)
NAMES = (["u_x", "u_y"], ["h_x", "b_x"], ["b_x", "b_x"], ["d"])


def spoil(message, number, names):
    """Fill each field, however deep, with something that its type allows and no sender should send."""
    for field, kind in message.get_fields_and_field_types().items():
        wild = {
            "double": number,
            "string": "{é " + names[0],
            "int32": -5 if number < 0 else 7,
            "uint32": 3,
            "sequence<double>": [number] * 2,
            "sequence<string>": names,
        }
        if kind in wild:
            setattr(message, field, wild[kind])
        elif hasattr(part := getattr(message, field), "get_fields_and_field_types"):
            spoil(part, number, names)
    return message


def test_no_message_ends_a_node_or_gets_a_wild_force_to_the_arm_and_each_cause_is_logged_once(ros, monkeypatch):
    from std_msgs.msg import Float64MultiArray

    from qual_agent.ros.topics import LATCHED

    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    programs = {name: ros.start(name, **parameters) for name, parameters in NODES.items()}
    forces = ros.listen(Float64MultiArray, "arm/commands")
    for name in NODES:
        ros.meet(name)
    for topic, type_name in TOPICS.items():
        package, _, kind = type_name.partition("/")
        message_type = getattr(importlib.import_module(f"{package}.msg"), kind)
        publisher = ros.publisher(message_type, topic, LATCHED)
        messages = [message_type(), *(spoil(message_type(), number, names) for number in NUMBERS for names in NAMES)]
        listeners = {end.node_name for end in ros.node.get_subscriptions_info_by_topic(publisher.topic_name)}
        for message in 2 * messages:
            publisher.publish(message)
            for name in listeners:
                ros.catch_up(name)

    assert forces
    assert all(abs(force) <= 500 for message in forces for force in message.data)
    for name, program in programs.items():
        assert program.end() == 0, program.output
        causes = Counter(line.partition("Dropping")[2] for line in program.output.splitlines() if "Dropping" in line)
        assert set(causes.values()) <= {1}, name
