import cv2
import numpy as np
import pytest

from qual_agent.errors import InputError

pytestmark = pytest.mark.needs("rclpy")

ORANGE = (20, 120, 220)
Y, U, V = 135, 68, 180  # The same in BT.601.
B, G, R = ORANGE
TILES = {
    "bgr8": [[B, G, R] * 2],
    "rgb8": [[R, G, B] * 2],
    "bgra8": [[B, G, R, 255] * 2],
    "rgba8": [[R, G, B, 255] * 2],
    "rgb16": [[99, R, 99, G, 99, B] * 2],
    "bayer_rggb16": [[99, R, 99, G], [99, G, 99, B]],
    "yuv422_yuy2": [[Y, U, Y, V]],
    "yuyv": [[Y, U, Y, V]],
    "yuv422": [[U, Y, V, Y]],
    "UYVY": [[U, Y, V, Y]],
    "bayer_rggb8": [[R, G], [G, B]],
    "bayer_bggr8": [[B, G], [G, R]],
    "bayer_gbrg8": [[G, B], [R, G]],
    "bayer_grbg8": [[G, R], [B, G]],
}


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", TILES)
def test_each_encoding_gives_the_same_frame_with_or_without_padded_rows(encoding, padding):
    from sensor_msgs.msg import Image

    from qual_agent.ros.images import to_frame

    rows = np.pad(np.tile(np.uint8(TILES[encoding]), (24, 16))[:24], [(0, 0), (0, padding)])
    frame = to_frame(Image(height=24, width=32, encoding=encoding, step=rows.shape[1], data=rows.tobytes()))
    assert frame.shape == (24, 32, 3)
    assert np.abs(frame.astype(int) - ORANGE).max() <= 4


@pytest.mark.parametrize(("encoding", "colours"), [("nv12", [U, V]), ("nv21", [V, U])])
def test_colours_that_follow_the_brightness_in_a_plane_of_their_own_are_read(encoding, colours):
    from sensor_msgs.msg import Image

    from qual_agent.ros.images import to_frame

    data = bytes([Y] * 24 * 36 + colours * 12 * 18)
    frame = to_frame(Image(height=24, width=32, encoding=encoding, step=36, data=data))
    assert np.abs(frame - np.full((24, 32, 3), ORANGE)).max() <= 4


def test_a_compressed_frame_is_read_and_broken_messages_are_refused():
    from sensor_msgs.msg import CompressedImage, Image

    from qual_agent.ros.images import to_frame

    frame = np.full((24, 32, 3), ORANGE, np.uint8)
    assert (to_frame(CompressedImage(data=cv2.imencode(".png", frame)[1].tobytes())) == frame).all()
    for message, cause in [
        (CompressedImage(), "damaged"),
        (Image(height=24, width=32, encoding="16UC1"), "cannot be read"),
        (Image(height=24, width=32, encoding="rgb8", step=96), "0 bytes"),
        (Image(height=100_000, width=32, encoding="rgb8", step=96), "8192"),
    ]:
        with pytest.raises(InputError, match=cause):
            to_frame(message)


def test_the_lens_comes_from_the_camera_info_beside_the_image_if_that_is_calibrated():
    from sensor_msgs.msg import CameraInfo

    from qual_agent.ros.images import info_topic, read_lens

    assert info_topic("/cam/image_raw/compressed") == "/cam/camera_info"
    assert read_lens(CameraInfo()) == {}
    with pytest.raises(InputError, match="rectified"):
        read_lens(CameraInfo(k=[1.0] * 9, d=[0.1] * 4, distortion_model="equidistant"))
