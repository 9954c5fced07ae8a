import numpy as np
import pytest

from qual_agent.errors import FileError
from qual_agent.recordings.recording import Recording

pytestmark = pytest.mark.needs("rosbags")


def write_bag(path, messages, storage="MCAP"):
    """`messages` are (topic, stamp in seconds, content), in the order in which they were heard."""
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    store, connections, none = get_typestore(Stores.ROS2_JAZZY), {}, np.empty(0)
    with Writer(path, version=9, storage_plugin=StoragePlugin[storage]) as writer:
        for heard, (topic, stamp, content) in enumerate(messages):
            time = store.types["builtin_interfaces/msg/Time"](*divmod(round(stamp * 1e9), 10**9))
            message = header = store.types["std_msgs/msg/Header"](time, "")
            if isinstance(content, bool):
                message = store.types["std_msgs/msg/Bool"](content)
            elif content:
                values = np.array(list(content.values()), float)
                fields = (none, none, values) if topic.endswith("command") else (values, none, none)
                message = store.types["sensor_msgs/msg/JointState"](header, list(content), *fields)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            recorded = 10**18 + heard * 25_000_000
            writer.write(connections[topic], recorded, store.serialize_cdr(message, message.__msgtype__))
    return path


def run(namespace="/qual_agent", steps=range(1, 7), period=0.05):
    for step in steps:
        yield f"{namespace}/observation", step * period, {"x": step, "lit": step % 2}
        yield f"{namespace}/command", step * period, {"u": step - 3}


def pairs(recording):
    return [(step.observation["x"], step.command["u"]) for step in recording.steps()]


PAIRS = [(step, step - 3) for step in range(1, 7)]


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_bag_is_read_from_its_folder_or_its_one_file(tmp_path, storage):
    bag = write_bag(tmp_path / "über bag", run(), storage)
    for path in (bag, next(bag.glob("über bag.*"))):
        recording = Recording(path)
        assert (recording.motors, recording.continuous, recording.nominal) == ({"u": (-2, 3)}, ["x"], ["lit"])
        assert (recording.period, pairs(recording)) == (0.05, PAIRS)


def test_a_command_that_was_heard_late_still_goes_with_the_observation_that_it_answers(tmp_path):
    observations_first = sorted(run(), key=lambda message: message[0], reverse=True)
    assert pairs(Recording(write_bag(tmp_path / "bag", observations_first))) == PAIRS


def test_messages_with_no_stamps_go_by_when_they_were_recorded(tmp_path):
    recording = Recording(write_bag(tmp_path / "bag", run(period=0)))
    assert (recording.period, pairs(recording)) == (0.05, PAIRS)


def test_a_simulation_that_restarts_is_not_shuffled_into_its_first_run(tmp_path):
    assert pairs(Recording(write_bag(tmp_path / "bag", [*run(), *run()]))) == PAIRS * 2


@pytest.mark.parametrize("stamp", [0.2, 0])
def test_an_interrupt_holds_from_its_stamp_or_else_from_when_it_came(tmp_path, stamp):
    messages = [*run(steps=[1, 2, 3]), ("/qual_agent/interrupt", stamp, None), *run(steps=[4, 5])]
    steps = Recording(write_bag(tmp_path / "bag", messages)).steps()
    assert [step.observation["x"] for step in steps if step.interrupted] == [1, 4]


def test_nothing_is_watched_while_the_motor_is_not_ready(tmp_path):
    off, on = (("/qual_agent/motor_ready", 0, ready) for ready in (False, True))
    messages = [*run(steps=[1, 2]), off, *run(steps=[3, 4]), on, *run(steps=[5, 6])]
    steps = list(Recording(write_bag(tmp_path / "bag", messages)).steps())
    assert [(step.observation.get("x"), step.command["u"], step.interrupted) for step in steps] == [
        (1, -2, True),
        (2, -1, False),
        (5, 2, True),
        (6, 3, False),
    ]


def test_a_bag_of_two_robots_needs_to_be_told_which(tmp_path):
    bag = write_bag(tmp_path / "bag", [*run("/left", steps=[7, 8]), *run("/right")])
    with pytest.raises(FileError, match=r"/left and /right.*--namespace"):
        Recording(bag)
    assert pairs(Recording(bag, namespace="right")) == PAIRS


def test_a_bag_without_the_topics_lists_those_that_it_has(tmp_path):
    with pytest.raises(FileError, match=r"no topic /observation.*/joint_states"):
        Recording(write_bag(tmp_path / "bag", [("/joint_states", 1, {"x": 1})]))


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_bag_that_was_cut_short_is_refused(tmp_path, storage):
    file = next(write_bag(tmp_path / "bag", run(), storage).glob("bag.*"))
    file.write_bytes(file.read_bytes()[:700])
    with pytest.raises(FileError, match="Cannot read the bag"):
        Recording(file.parent)
