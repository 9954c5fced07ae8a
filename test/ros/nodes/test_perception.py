import math

import cv2
import numpy as np
import pytest
import yaml

from benchmarks import toy_arm
from qual_agent.config import SIMULATED_BLOCK, SIMULATED_HAND, SIMULATED_TRAY

pytestmark = pytest.mark.needs("rclpy")


def simulated_frame(block=True):
    frame = np.full((240, 320, 3), SIMULATED_TRAY[::-1], np.uint8)
    frame[110:130, 150:170] = SIMULATED_HAND[::-1]
    if block:
        frame[88:112, 196:220] = SIMULATED_BLOCK[::-1]
    return frame


def image(frame, seconds):
    from std_msgs.msg import Header

    from qual_agent.ros.images import image_message
    from qual_agent.ros.named_values import to_stamp

    return image_message(frame, Header(stamp=to_stamp(seconds)))


def values(message):
    return dict(zip(message.name, message.position, strict=True))


def test_with_no_parameters_each_new_frame_gets_one_observation_with_its_stamp(ros):
    from sensor_msgs.msg import Image, JointState

    node = ros.start("perception")
    heard, camera = ros.listen(JointState, "observation"), ros.publisher(Image, "image")
    ros.wait_for(lambda: heard, repeat=lambda: camera.publish(image(simulated_frame(), 0)))
    assert heard[0].header.stamp.sec > 0, "a frame with no stamp is stamped on arrival"
    expected = {
        "h_x": 0,
        "h_y": 0.15,
        "h_a": 1,
        "b_x": 0.119,
        "b_y": 0.2,
        "b_a": 1,
        "c_x": -0.119,
        "c_y": -0.05,
        "d": 0.064,
    }
    assert values(heard[0]) == pytest.approx(expected, abs=0.001)

    broken = image(simulated_frame(), 2)
    broken.height = 999
    for message in (image(simulated_frame(), 1), image(simulated_frame(), 1), broken, broken):
        camera.publish(message)
        ros.catch_up("perception")
    ros.wait_for(
        lambda: heard[-1].header.stamp.sec == 3, repeat=lambda: camera.publish(image(simulated_frame(False), 3))
    )
    assert [message.header.stamp.sec for message in heard if message.header.stamp.sec < 9] == [1, 3]
    assert values(heard[-1])["b_a"] == 0
    assert math.isnan(values(heard[-1])["d"])
    assert node.output.count("Dropping") == 1


def test_a_best_effort_compressed_camera_is_heard_and_the_debug_image_shows_it(ros):
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import CompressedImage, Image, JointState

    ros.start("perception", topic="camera/compressed")
    heard, debug = ros.listen(JointState, "observation"), ros.listen(Image, "debug_image")
    camera = ros.publisher(CompressedImage, "camera/compressed", qos_profile_sensor_data)
    message = CompressedImage(format="jpeg", data=cv2.imencode(".jpg", simulated_frame())[1].tobytes())
    ros.wait_for(lambda: heard and debug, repeat=lambda: camera.publish(message))
    assert values(heard[0])["b_x"] == pytest.approx(0.119, abs=0.002)
    assert (debug[0].width, debug[0].height) == (320, 240)


@pytest.mark.needs("pinocchio")
def test_a_hand_from_the_joints_is_seen_for_as_long_as_they_report(ros, tmp_path):
    from sensor_msgs.msg import Image, JointState

    (tmp_path / "toy.urdf").write_text(toy_arm.URDF)
    config = toy_arm.write_config(tmp_path, jointed=True, output="trajectory", urdf="toy.urdf")
    sections = yaml.safe_load(config.read_text())
    sections["perception"]["hand"] = {"radius": 0.01}
    config.write_text(yaml.safe_dump(sections))
    for node in ("perception", "motor"):
        ros.start(node, config=str(config))
    heard, camera = ros.listen(JointState, "observation"), ros.publisher(Image, "image")
    joints = ros.publisher(JointState, "/joint_states")

    def show(report_joints=True):
        if report_joints:
            joints.publish(JointState(name=list(toy_arm.START), position=list(toy_arm.START.values())))
        camera.publish(image(toy_arm.picture(None), 0))

    seen = ros.wait_for(lambda: heard and values(heard[-1])["h_a"] and values(heard[-1]), repeat=show)
    reach = 0.18 * (math.cos(0.9) + math.cos(0.6))
    assert (seen["h_x"], seen["c_x"], seen["c_y"]) == pytest.approx((reach, reach - 0.33, -0.06), abs=0.001)
    ros.wait_for(lambda: not values(heard[-1])["h_a"], repeat=lambda: show(report_joints=False))
