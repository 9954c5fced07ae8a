import math

import pytest
import yaml

from qual_agent.share import share_path

pytestmark = pytest.mark.needs("rclpy")


def show_until(ros, heard):
    from sensor_msgs.msg import JointState

    from qual_agent.ros.named_values import observation_message, to_stamp

    observations = ros.publisher(JointState, "observation")
    message = observation_message({"h_x": 0.1, "h_y": 0.2, "b_x": math.nan, "b_y": math.nan}, to_stamp(1))
    return ros.wait_for(lambda: heard, repeat=lambda: observations.publish(message))[0]


def test_the_shipped_rviz_config_shows_what_is_seen_and_drops_what_is_not(ros):
    from visualization_msgs.msg import Marker, MarkerArray

    rviz = yaml.safe_load(share_path("config", "tray.rviz").read_text())["Visualization Manager"]
    topic = next(display["Topic"]["Value"] for display in rviz["Displays"] if display["Class"].endswith("MarkerArray"))
    ros.start("markers")
    hand, block = show_until(ros, ros.listen(MarkerArray, topic)).markers
    assert hand.header.frame_id == rviz["Global Options"]["Fixed Frame"]
    assert (hand.action, hand.pose.position.x, hand.pose.position.y) == (Marker.ADD, 0.1, 0.2)
    assert block.action == Marker.DELETE


def test_what_is_seen_is_in_tf_under_the_robots_namespace(ros):
    messages = pytest.importorskip("tf2_msgs.msg")
    ros.start("markers")
    (hand,) = show_until(ros, ros.listen(messages.TFMessage, "/tf")).transforms
    assert (hand.header.frame_id, hand.child_frame_id) == ("tray", f"{ros.namespace[1:]}/hand")
    assert hand.transform.translation.y == 0.2
