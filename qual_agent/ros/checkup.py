"""Trying the whole loop, with the real perception and motor nodes and a few small moves in place of the learner."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_srvs.srv import SetBool

from qual_agent.commissioning import diagnosis
from qual_agent.commissioning.diagnosis import MOVED_METRES, Finding, Move
from qual_agent.errors import InputError, QualAgentError
from qual_agent.perception.arrays import Picture
from qual_agent.perception.pictures import read_picture
from qual_agent.ros.arm_output import MESSAGE_TYPES
from qual_agent.ros.bench import SETTLE_SECONDS, Bench, open_bench
from qual_agent.ros.images import to_frame
from qual_agent.ros.named_values import command_message
from qual_agent.ros.nodes.motor import MotorNode
from qual_agent.ros.nodes.perception import PerceptionNode

WATCH_SECONDS = 2.0
MOVE_METRES, LONGEST_MOVE_SECONDS = 0.02, 1.0
COMMAND_SECONDS = 0.04
AFTER_MOVE_SECONDS = 1.0  # Time for a late camera to show the move, and for the arm to come to rest.
# The picture has changed when this many cells of a coarse copy differ by this many levels.
COARSE, CHANGED_CELLS, CHANGED_LEVELS = (160, 120), 4, 15


class WatchedPerception(PerceptionNode):
    """Also keeps a record of each frame."""

    def __init__(self) -> None:
        self.arrivals: list[float] = []
        self.frames: list[tuple[float, Picture, dict[str, bool]]] = []
        self.refusal = ""
        super().__init__()

    def on_image(self, message: Image | CompressedImage) -> None:
        self.arrivals.append(time.monotonic())
        before = self.tracker.poses
        try:
            super().on_image(message)
        except QualAgentError as error:
            self.refusal = str(error)
        if (poses := self.tracker.poses) is not before:
            self.latest = to_frame(message)
            coarse = cv2.resize(self.latest, COARSE, interpolation=cv2.INTER_AREA)
            self.frames.append((self.arrivals[-1], coarse, {name: pose is not None for name, pose in poses.items()}))


@contextmanager
def open_checkup(config: Path, namespace: str) -> Iterator["Checkup"]:
    with open_bench(namespace, "-p", f"config:={json.dumps(str(config), ensure_ascii=False)}") as bench:
        if bench.wait(lambda: bench.node.count_publishers("motor_ready"), 2 * SETTLE_SECONDS):
            raise InputError(f"A motor node is already running in /{namespace}. End it first")
        yield Checkup(bench)


def check_arm(config: Path, namespace: str, confirm: Callable[[str], bool]) -> Iterator[Finding]:
    """Each finding as it is made. The arm moves only if all else is well, and `confirm` agrees."""
    with open_checkup(config, namespace) as checkup:
        sound = True
        for finding in checkup.at_rest():
            sound &= finding.good
            yield finding
        question = (
            f"Move the hand about {100 * MOVE_METRES:.0f} cm each way? Stand clear, with the emergency stop at hand"
        )
        if sound and confirm(question):
            yield from checkup.in_motion()


class Checkup:
    """The two nodes on a bench, with the motor node disabled."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.perception, self.motor = bench.add(WatchedPerception()), bench.add(MotorNode())
        self._settings = self.motor.settings
        self._commands = bench.node.create_publisher(JointState, "command", 10)

    def at_rest(self) -> Iterator[Finding]:
        yield from self._camera()
        heard = self.bench.joint_states(self._settings.joint_states, self._settings.joints)
        yield diagnosis.joints(self._settings, list(heard))
        if self.motor.drive.arm is None:
            self.motor.describe_arm(self.bench.description(self._settings.robot_description))
        yield from self._controller()

    def enable(self) -> None:
        self.bench.wait(seconds=SETTLE_SECONDS)  # What queued up during the question is stale.
        self.motor.on_enable(SetBool.Request(data=True), SetBool.Response())

    def push(self, shares: Mapping[str, float]) -> None:
        """For one command's time, take motors a share of the way from rest to an end of their range."""
        command = {
            name: np.interp(shares[name], (-1, 0, 1), (motor.low, motor.rest, motor.high))
            for name, motor in self._settings.ranges.items()
            if name in shares
        }
        self._commands.publish(command_message(command, self.motor.get_clock().now().to_msg()))
        self.bench.wait(seconds=COMMAND_SECONDS)

    def in_motion(self) -> Iterator[Finding]:
        self.enable()
        for name in self._settings.motors:
            if not self.bench.wait(lambda: not self.motor.obstacle, WATCH_SECONDS):
                yield Finding(False, self.motor.describe())
                return
            yield diagnosis.motor(self._settings, name, [self._move(name, way) for way in (1, -1)])

    def _camera(self) -> Iterator[Finding]:
        perception = self.perception
        if not self.bench.wait(lambda: perception.arrivals):
            yield self.bench.no_frames(perception.settings.topic)
            return
        self.bench.wait(seconds=WATCH_SECONDS)
        if not perception.frames:
            yield Finding(False, f"The frames cannot be used. {perception.refusal}")
            return
        yield diagnosis.frames(perception.arrivals, [when for when, _, _ in perception.frames], WATCH_SECONDS)
        if perception.settings.example is not None:
            yield from diagnosis.camera_shift(read_picture(perception.settings.example), perception.latest)
        yield from diagnosis.sightings(perception.settings, [seen for _, _, seen in perception.frames])

    def _controller(self) -> Iterator[Finding]:
        message_type = MESSAGE_TYPES[self._settings.output]
        kind = f"{message_type.__module__.partition('.')[0]}/msg/{message_type.__name__}"
        node = self.bench.node
        for publisher in self.motor.output.publishers:
            listeners = node.get_subscriptions_info_by_topic(publisher.topic_name)
            others = [topic for topic in self.bench.topics_of(kind) if node.count_subscribers(topic)]
            yield diagnosis.controller(publisher.topic_name, kind, [each.topic_type for each in listeners], others)
            for name in {f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in listeners}:
                told = self.bench.parameters(name, diagnosis.CONTROLLER_PARAMETERS)
                yield from diagnosis.controller_settings(self._settings, name, told)

    def _move(self, motor: str, way: int) -> Move:
        """Push one motor to one end of its range, until the hand has gone far enough or has had time to."""
        drive, frames = self.motor.drive, self.perception.frames
        origin, still = drive.joints.positions.copy(), frames[-1][1]
        frames[:] = frames[-1:]
        metres, in_joints, started = 0.0, None, time.monotonic()
        pushing = min(MOVE_METRES / self._settings.max_speed, LONGEST_MOVE_SECONDS)
        while (elapsed := time.monotonic() - started) < pushing + AFTER_MOVE_SECONDS:
            if elapsed < pushing and metres < MOVE_METRES and not self.motor.obstacle:
                self.push({motor: way})
            else:
                drive.cancel()
                self.bench.wait(seconds=COMMAND_SECONDS)
            if drive.arm is not None:
                metres = float(np.linalg.norm((drive.arm.hand(drive.joints.positions) - drive.arm.hand(origin))[:-1]))
            if in_joints is None and metres > MOVED_METRES:
                in_joints = time.monotonic() - started
        changed = (when - started for when, coarse, _ in frames if _differs(coarse, still))
        return Move(metres, in_joints, next(changed, None))


def _differs(first: Picture, second: Picture) -> bool:
    return bool(np.count_nonzero(cv2.absdiff(first, second).max(axis=2) > CHANGED_LEVELS) >= CHANGED_CELLS)
