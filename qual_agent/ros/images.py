"""Image messages as frames and back, and listening to a camera whatever its quality of service."""

from collections.abc import Callable

import cv2
import numpy as np
from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from qual_agent.errors import InputError, suggestion
from qual_agent.perception.arrays import Picture
from qual_agent.perception.pictures import check_size, decode_picture
from qual_agent.ros.topics import listen

# Bytes a pixel, and the conversion to BGR. OpenCV names a Bayer pattern by its second row, and ROS by its first.
ENCODINGS = {
    "bgr8": (3, None),
    "8uc3": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "8uc1": (1, cv2.COLOR_GRAY2BGR),
    "8uc4": (4, cv2.COLOR_BGRA2BGR),
    "nv12": (1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, cv2.COLOR_YUV2BGR_NV21),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
}
# These have half as many rows again, for the colours.
PLANAR = ("nv12", "nv21")
COMPRESSED = "/compressed"
QUEUED_FRAMES = 2  # More would only be old by the time that they were looked at.
RECONSIDER_SECONDS = 0.5


def to_frame(message: Image | CompressedImage) -> Picture:
    if isinstance(message, CompressedImage):
        return decode_picture(memoryview(message.data))
    encoding = message.encoding.lower()
    if wide := encoding.endswith("16"):
        encoding = encoding.removesuffix("16") + "8"
    if encoding not in ENCODINGS:
        raise InputError(f'The encoding "{message.encoding}" cannot be read. {suggestion(encoding, ENCODINGS)}')
    depth, conversion = ENCODINGS[encoding]
    rows, columns, step = message.height, message.width, message.step
    check_size(columns, rows)
    lines, length = rows * 3 // 2 if encoding in PLANAR else rows, columns * depth * (1 + wide)
    odd = (depth == 2 and columns % 2) or (encoding in PLANAR and (rows % 2 or columns % 2))
    if step < length or len(message.data) < lines * step or odd:
        raise InputError(
            f"{len(message.data)} bytes in rows of {step} are no {columns}×{rows} {message.encoding} image"
        )
    levels = np.frombuffer(message.data, np.uint8, lines * step).reshape(lines, step)[:, :length]
    if wide:  # Only the high byte of each level is kept.
        levels = levels[:, 0 if message.is_bigendian else 1 :: 2]
    pixels = levels.reshape(lines, columns, depth)
    return np.ascontiguousarray(pixels) if conversion is None else cv2.cvtColor(pixels, conversion)


def image_message(frame: Picture, header: Header) -> Image:
    rows, columns = frame.shape[:2]
    message = Image(header=header, height=rows, width=columns, encoding="bgr8", step=3 * columns)
    message.data.frombytes(frame.tobytes())
    return message


def info_topic(image_topic: str) -> str:
    """The `camera_info` beside an image topic."""
    folder, slash, _ = image_topic.removesuffix(COMPRESSED).rpartition("/")
    return f"{folder}{slash}camera_info"


def read_lens(message: CameraInfo) -> dict[str, list[float]]:
    """The camera's settings `matrix` and `distortion`, or neither from a camera that was never calibrated."""
    if message.k[0] == 0:
        return {}
    if any(message.d) and message.distortion_model not in ("plumb_bob", "rational_polynomial"):
        raise InputError(f'The lens model "{message.distortion_model}" is not corrected for. Use rectified images')
    return {"matrix": [float(value) for value in message.k], "distortion": list(message.d) if any(message.d) else []}


class CameraFeed:
    """Subscribes reliably, since large frames are otherwise lost, unless the camera offers only best effort."""

    def __init__(self, node: Node, topic: str, callback: Callable[[Image | CompressedImage], None]) -> None:
        self._node, self._topic, self._callback = node, topic, callback
        self._subscribe(ReliabilityPolicy.RELIABLE)
        self._timer = node.create_timer(
            RECONSIDER_SECONDS, self._reconsider, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._subscription)

    def _subscribe(self, reliability: ReliabilityPolicy) -> None:
        kind = CompressedImage if self._topic.endswith(COMPRESSED) else Image
        qos = QoSProfile(depth=QUEUED_FRAMES, reliability=reliability)
        self._subscription = listen(self._node, kind, self._topic, self._callback, qos)

    def _reconsider(self) -> None:
        cameras = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        offered = {camera.qos_profile.reliability for camera in cameras}
        if offered and self._subscription.qos_profile.reliability not in offered:
            self._node.destroy_subscription(self._subscription)
            reliable = ReliabilityPolicy.RELIABLE
            self._subscribe(reliable if reliable in offered else ReliabilityPolicy.BEST_EFFORT)
            self._node.get_logger().info(f"Listening on {self._topic} with the quality of service that it offers")
