import ctypes
import math
import sysconfig

import pytest

pytestmark = pytest.mark.needs("rclpy", "colcon_core", "ament_package")


@pytest.fixture
def achieve(ros, build_workspace, lift_agent, new_lift, monkeypatch):
    """Sends a goal to a learner that was built with the action, and returns its handle."""
    from rclpy.action import ActionClient

    workspace = build_workspace(action=True)
    prefix = workspace.folder / "install" / "qual_agent_interfaces"
    # A running process cannot extend its library path, but finds by name what is already loaded.
    for part in ("generator_c", "typesupport_c", "typesupport_*_c", "generator_py"):
        for library in prefix.glob(f"lib/*__rosidl_{part}.so"):
            ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
    monkeypatch.syspath_prepend(sysconfig.get_path("purelib", vars={"base": str(prefix)}))
    from qual_agent_interfaces.action import Achieve

    def achieve(text, time_limit=0.0):
        sent = client.send_goal_async(Achieve.Goal(goal=text, time_limit=time_limit), achieve.feedback.append)
        handle = ros.wait_for(sent.result)
        handle.ending = handle.get_result_async()
        return handle

    arguments = ["-r", f"__ns:={ros.namespace}", "-p", f"start_from:={lift_agent}", "-p", "observation_timeout:=0"]
    achieve.learner = ros.run(workspace.program("learner"), "--ros-args", *arguments, **workspace.environment)
    client = ActionClient(ros.node, Achieve, "achieve")
    achieve.feedback, achieve.codes, achieve.lift = [], Achieve.Result, new_lift().connect(ros)
    ros.wait_for(client.server_is_ready)
    yield achieve
    client.destroy()


def ending(ros, handle, repeat=None):
    answer = ros.wait_for(handle.ending.result, "a result", repeat=repeat)
    return answer.status, answer.result.code


def test_the_action_gives_feedback_and_a_code_for_each_ending(ros, achieve):
    from action_msgs.msg import GoalStatus

    from qual_agent.ros.goal_status import Code

    codes, lift = achieve.codes, achieve.lift
    assert {code.name: code.value for code in Code} == {code.name: getattr(codes, code.name) for code in Code}
    assert ending(ros, achieve("lift > 0.6"), lift.step) == (GoalStatus.STATUS_SUCCEEDED, codes.SUCCEEDED)
    assert lift.height > 0.6
    assert any(
        told.feedback.step > 0 and "u_lift" in told.feedback.chain[-1]
        for told in achieve.feedback
        if told.feedback.chain
    )
    assert ending(ros, achieve("nonsense")) == (GoalStatus.STATUS_ABORTED, codes.BAD_GOAL)
    assert ending(ros, achieve("lift < 0.1", math.nan)) == (GoalStatus.STATUS_ABORTED, codes.BAD_GOAL)
    assert ending(ros, achieve("lift < 0.1", 0.2), lift.step) == (GoalStatus.STATUS_ABORTED, codes.TIMED_OUT)


def test_a_goal_can_be_cancelled_or_replaced_by_either_door_and_hears_of_a_shutdown(ros, achieve):
    from action_msgs.msg import GoalStatus

    replaced = GoalStatus.STATUS_ABORTED, achieve.codes.CANCELLED
    first, second = achieve("lift < 0.1"), achieve("lift > 0.9")
    assert ending(ros, first) == replaced
    second.cancel_goal_async()
    assert ending(ros, second) == (GoalStatus.STATUS_CANCELED, achieve.codes.CANCELLED)
    assert achieve.lift.step() == {"u_lift": 0.0}

    third = achieve("lift < 0.2")
    ros.wait_for(lambda: achieve.lift.status.goal == "lift < 0.2")
    achieve.lift.ask("lift > 0.8")
    assert ending(ros, third) == replaced

    last = achieve("lift < 0.3")
    ros.wait_for(lambda: achieve.lift.status.goal == "lift < 0.3")
    assert achieve.learner.end() == 0
    assert ending(ros, last) == (GoalStatus.STATUS_ABORTED, achieve.codes.STOPPED)
