import math

import pytest

from qual_agent.errors import InputError
from qual_agent.ros.fields import read_field
from qual_agent.share import share_path

pytestmark = pytest.mark.needs("rclpy")


def test_the_example_config_alone_joins_a_robots_own_topics_to_the_learner_and_the_motor(ros):
    from sensor_msgs.msg import JointState, Range
    from std_msgs.msg import Bool, Float64MultiArray
    from std_srvs.srv import SetBool

    from qual_agent.ros.named_values import read_observation
    from qual_agent.ros.topics import BEST_EFFORT, LATCHED

    ros.node.create_publisher(Bool, "switch", LATCHED).publish(Bool(data=True))
    joints = ros.node.create_publisher(JointState, "joint_states", 10)
    ranges = ros.node.create_publisher(Range, "range", BEST_EFFORT)
    for node in ("observer", "learner", "motor"):
        ros.start(node, "--params-file", share_path("config", "own_robot.yaml"))
    observations, outputs = (
        ros.listen(JointState, "observation"),
        ros.listen(Float64MultiArray, "lift_controller/commands"),
    )

    def sense():
        joints.publish(JointState(name=["gripper", "lift_joint"], position=[9.0, 0.25]))
        joints.publish(JointState(name=["wheel"], position=[3.0]))
        ranges.publish(Range(range=0.5))

    expected = {"lift": 0.25, "gap": 0.5, "switch": 1.0}
    ros.wait_for(lambda: observations and read_observation(observations[-1]) == expected, repeat=sense)
    assert not outputs
    ros.call(SetBool, "enable", data=True)
    ros.wait_for(lambda: outputs and 0 < abs(outputs[-1].data[0]) <= 0.2, "the arm to move", repeat=sense)
    ros.wait_for(
        lambda: math.isnan(read_observation(observations[-1])["lift"]), repeat=lambda: ranges.publish(Range(range=0.5))
    )
    assert read_observation(observations[-1])["switch"] == 1.0
    ros.wait_for(lambda: observations.clear() or ros.spin(0.5) or not observations, "silence once the robot has gone")
    ros.wait_for(lambda: list(outputs[-1].data) == [0.0], "rest")


def test_a_field_is_found_by_path_index_or_joint_name():
    from geometry_msgs.msg import PoseStamped
    from sensor_msgs.msg import Imu, JointState

    pose, joints = PoseStamped(), JointState(name=["a", "b.c"], position=[1.0, 2.0])
    pose.pose.position.y = 3.0
    assert read_field(pose, "pose.position.y") == 3.0
    assert read_field(Imu(), "orientation_covariance[8]") == 0.0
    found = [read_field(joints, path) for path in ("position[0]", "position[b.c]", "position[d]", "effort[a]")]
    assert found == [1.0, 2.0, None, None]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("positon[0]", 'Did you mean "position"'),
        ("name[0]", "not a number"),
        ("header[1]", "no list"),
        ("position", "not a number"),
    ],
)
def test_a_wrong_path_is_explained(path, cause):
    from sensor_msgs.msg import JointState

    with pytest.raises(InputError, match=cause):
        read_field(JointState(name=["a"], position=[1.0]), path)
