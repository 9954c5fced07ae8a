"""True poses as messages. They pass between a simulator and the experimenter, and the learner never hears them."""

import math
from collections import deque

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import TransformStamped

from qual_agent.ros.named_values import to_seconds
from qual_agent.worlds.description import BLOCK_MODEL, DIMENSIONS, HAND_LINK
from qual_agent.worlds.tray import BLOCK, block_pose
from qual_agent.worlds.world import Pose, Poses

FALLEN = -1.0
"""Metres: the height that is given for a block that has left the tray."""
POSES_KEPT = 100


def truth_messages(poses: Poses, stamp: Time) -> list[TransformStamped]:
    """As ros_gz_bridge gives those of Gazebo's PosePublisher."""
    messages = []
    for name, pose in ((HAND_LINK, poses.hand), (BLOCK_MODEL, poses.blocks[BLOCK])):
        message = TransformStamped()
        message.header.stamp, message.child_frame_id = stamp, name
        place, turn = message.transform.translation, message.transform.rotation
        if pose is None:
            place.z = FALLEN
        else:
            place.x, place.y, turn.z, turn.w = pose.x, pose.y, math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
        messages.append(message)
    return messages


def pose_message(pose: Pose) -> PoseMessage:
    message = PoseMessage()
    message.position.x, message.position.y = float(pose.x), float(pose.y)
    message.orientation.z, message.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message


def read_pose(message: PoseMessage) -> Pose:
    return Pose(message.position.x, message.position.y, 2 * math.atan2(message.orientation.z, message.orientation.w))


class Truth:
    """The recent poses of hand and block."""

    def __init__(self) -> None:
        self._tracks: dict[str, deque[tuple[float, Pose | None]]] = {
            name: deque(maxlen=POSES_KEPT) for name in (HAND_LINK, BLOCK_MODEL)
        }

    def hear(self, message: TransformStamped) -> None:
        # Gazebo sends each of the arm's links, under a name such as "arm/hand" or "arm::hand".
        track = next((track for name, track in self._tracks.items() if message.child_frame_id.endswith(name)), None)
        if track is not None:
            stamp, place, turn = (
                to_seconds(message.header.stamp),
                message.transform.translation,
                message.transform.rotation,
            )
            if track and stamp < track[-1][0]:
                track.clear()
            track.append((stamp, block_pose((place.x, place.y, place.z), (turn.w, turn.x, turn.y, turn.z))))

    def at(self, stamp: float) -> Poses | None:
        """The poses that go with a frame, or None until they have come. Gazebo sends them a little out of step."""
        earliest = stamp - DIMENSIONS.period / 2
        try:
            hand, block = [next(pose for at, pose in track if at >= earliest) for track in self._tracks.values()]
        except StopIteration:
            return None
        return None if hand is None else Poses(hand, {BLOCK: block})
