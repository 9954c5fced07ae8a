import signal

import pytest

from benchmarks import toy_arm

pytestmark = pytest.mark.needs("rclpy")


def command(**values):
    from sensor_msgs.msg import JointState

    return JointState(name=list(values), effort=[float(value) for value in values.values()])


def test_with_no_parameters_it_waits_to_be_enabled_then_clamps_rests_and_falls_silent(ros):
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Float64MultiArray
    from std_srvs.srv import SetBool

    ros.start("motor")
    heard, commands = ros.listen(Float64MultiArray, "arm/commands"), ros.publisher(JointState, "command")
    commands.publish(command(u_x=100, u_y=100))
    ros.catch_up("motor")
    assert not heard
    assert ros.call(SetBool, "enable", data=True).success
    commands.publish(command(u_y=-120, u_x=1e9))
    ros.wait_for(lambda: len(heard) == 2)
    ros.spin(0.5)
    assert [list(message.data) for message in heard] == [[500, -120], [0, 0]]


@pytest.mark.parametrize("release", ["enable", "stop"])
def test_commands_that_were_sent_while_the_arm_was_held_do_not_move_it_when_they_come_late(ros, release):
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Bool, Float64MultiArray
    from std_srvs.srv import SetBool

    motor = ros.start("motor", enabled=release == "stop", use_sim_time=True)
    enabling, stops = ros.node.create_client(SetBool, "enable"), ros.publisher(Bool, "stop")
    heard, commands = ros.listen(Float64MultiArray, "arm/commands"), ros.publisher(JointState, "command")
    ros.wait_for(enabling.service_is_ready)
    stops.publish(Bool(data=release == "stop"))
    ros.catch_up("motor")

    motor.process.send_signal(signal.SIGSTOP)  # It then takes one message of each kind in turn.
    for _ in range(9):
        commands.publish(command(u_x=100, u_y=100))
    enabled = enabling.call_async(SetBool.Request(data=True))
    stops.publish(Bool(data=False))
    motor.process.send_signal(signal.SIGCONT)
    ros.wait_for(enabled.done)
    ros.catch_up("motor")
    commands.publish(command(u_x=7, u_y=7))
    assert list(ros.wait_for(lambda: heard)[0].data) == [7, 7]


def test_any_motors_can_be_given_as_parameters_and_sent_one_topic_a_joint(ros):
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Float64

    ros.start("motor", enabled=True, output="joints", motors={"valve": [1, 5, 2]})
    heard, commands = ros.listen(Float64, "arm/valve/command"), ros.publisher(JointState, "command")
    ros.wait_for(lambda: heard, repeat=lambda: commands.publish(command(valve=9)))
    ros.wait_for(lambda: heard[-1].data == 2)
    assert heard[0].data == 5


def test_a_real_arm_without_a_workspace_or_an_interface_is_refused_in_one_line(ros, tmp_path):
    unbounded = ros.start("motor", config=str(toy_arm.write_config(tmp_path, interface="position", workspace=None)))
    unknown = ros.start("motor", topic="my_controller/commands")
    for node, cause in ((unbounded, "has no motor.workspace"), (unknown, "effort, velocity or position")):
        assert node.wait() == 1
        assert cause in node.output
        assert "Traceback" not in node.output
