import math
import signal

import pytest

from qual_agent import Agent
from qual_agent.share import share_path

pytestmark = pytest.mark.needs("rclpy")

REST = {"u_lift": 0.0}
LEARNING_STEPS = 1000


def start_learner(ros, *arguments, **parameters):
    """With no time-out by the wall clock, which a busy machine would trip."""
    return ros.start("learner", *arguments, **{"observation_timeout": 0, **parameters})


def set_mode(ros, mode):
    from rcl_interfaces.srv import SetParameters
    from rclpy.parameter import Parameter

    parameters = [Parameter("mode", value=mode).to_parameter_msg()]
    return ros.call(SetParameters, "learner/set_parameters", parameters=parameters).results[0]


def saved_agent(ros, name="save"):
    from std_srvs.srv import Trigger

    answer = ros.call(Trigger, name)
    assert answer.success
    return Agent.load(answer.message)


def test_it_learns_a_robot_that_it_has_never_met_and_obeys_goals(ros, new_lift):
    from diagnostic_msgs.msg import DiagnosticArray
    from std_msgs.msg import String

    from qual_agent.ros.topics import LATCHED

    start_learner(ros, **new_lift.SETTINGS)
    events, diagnostics = ros.listen(String, "events"), ros.listen(DiagnosticArray, "/diagnostics")
    lift = new_lift().connect(ros)
    for _ in range(LEARNING_STEPS):
        lift.step()
    assert len(lift.commands) == LEARNING_STEPS

    assert lift.achieve("lift < 0.2").succeeded
    assert lift.height < 0.2
    assert lift.achieve("switch is true").succeeded
    assert lift.height > 0.7
    assert [lift.step() for _ in range(50)] == 50 * [REST]
    assert saved_agent(ros).steps == LEARNING_STEPS
    assert any("switch" in event.data for event in events)
    skills = ros.listen(DiagnosticArray, "skills", LATCHED)
    ros.wait_for(lambda: skills and "lift increasing" in [skill.name for skill in skills[-1].status])
    ros.wait_for(lambda: diagnostics and diagnostics[-1].status[0].message == "act", repeat=lift.show)


def test_reordered_extra_repeated_and_malformed_messages_change_nothing_that_is_learned(ros, new_lift):
    from sensor_msgs.msg import JointState

    from qual_agent.ros.named_values import observation_message

    learner = start_learner(ros, **new_lift.SETTINGS)
    lift, twin = new_lift().connect(ros), Agent(**new_lift.SETTINGS)
    for _ in range(300):
        observation = lift.observe()
        assert lift.step({"extra": 7.0, **dict(reversed(observation.items()))}) == twin.step(observation)
        lift.observations.publish(observation_message(observation, lift.commands[-1].header.stamp))
        lift.observations.publish(JointState(name=["lift", "switch"], position=[0.5]))
        lift.observations.publish(JointState(name=["elbow"], position=[0.5]))
    assert saved_agent(ros).steps == len(lift.commands) == 300
    assert learner.output.count("`name` has 2 entries and `position` has 1") == 1
    assert learner.output.count("none of the agent's variables") == 1
    assert learner.output.count("The `achieve` action is off") == 1


def test_wild_values_and_stamps_keep_commands_in_range_and_skills_whole(ros, new_lift, lift_agent):
    start_learner(ros, start_from=str(lift_agent))
    lift = new_lift().connect(ros)
    for value in (math.nan, math.inf, -math.inf, 1e-9, 1e9, -1e9):
        for jump in (0, -30, 1e6):
            lift.time += jump
            commands = [lift.step({"lift": value}), lift.step({"switch": value}), *(lift.step() for _ in range(5))]
            assert all(-1 <= command["u_lift"] <= 1 for command in commands)
    assert lift.achieve("0.2 < lift < 0.3").succeeded
    assert lift.achieve("switch is true").succeeded


def test_each_way_for_a_goal_to_end_is_told_with_its_reason(ros, new_lift, lift_agent):
    from std_msgs.msg import Bool

    from qual_agent.ros.goal_status import Code, read_status
    from qual_agent.ros.topics import LATCHED

    start_learner(ros, start_from=str(lift_agent), time_limit=0.5)
    lift = new_lift().connect(ros)
    assert lift.ask("lift > 0.95").running
    bad = lift.ask("lfit increasing")
    assert (bad.code, bad.serial) == (Code.BAD_GOAL, 2)
    assert 'Did you mean "lift"' in bad.reason
    assert lift.step() != REST

    assert lift.ask("lift < 0.05").running
    assert (read_status(lift.statuses[-2]).serial, read_status(lift.statuses[-2]).code) == (1, Code.CANCELLED)
    assert lift.ask("").code is Code.CANCELLED
    assert lift.step() == REST
    assert lift.achieve("lift < 0.05").code is Code.TIMED_OUT
    assert lift.achieve("switch is 5").code in (Code.UNREACHABLE, Code.BAD_GOAL)

    lift.ask("lift > 0.95")
    ros.publisher(Bool, "motor_ready", LATCHED).publish(Bool(data=False))
    ros.wait_for(lambda: lift.status.code is Code.STOPPED)
    assert lift.ask("lift > 0.9").reason == "the motor is not ready"
    assert set_mode(ros, "learn").successful
    assert [lift.step() for _ in range(20)] == 20 * [REST]
    assert saved_agent(ros).steps == Agent.load(lift_agent).steps
    assert "learn, act, watch" in set_mode(ros, "dance").reason


def test_a_change_from_outside_does_not_count_as_success(ros, new_lift, lift_agent):
    from std_msgs.msg import Header

    start_learner(ros, "-r", "interrupt:=remapped", start_from=str(lift_agent))
    lift, interrupts = new_lift().connect(ros), ros.publisher(Header, "remapped")
    lift.ask("lift increasing")
    for _ in range(3):
        lift.step({"lift": 0.2, "switch": False})
    interrupts.publish(Header())
    ros.catch_up("learner")
    for _ in range(3):
        lift.step({"lift": 0.4, "switch": False})
    assert lift.status.running


def test_a_goal_outlasts_a_pause_of_simulated_time_but_not_of_the_observations(ros, new_lift, lift_agent):
    from rosgraph_msgs.msg import Clock

    from qual_agent.ros.named_values import read_command, to_stamp

    start_learner(ros, start_from=str(lift_agent), use_sim_time=True, observation_timeout=0.2)
    lift, clock = new_lift().connect(ros), ros.publisher(Clock, "/clock")
    lift.ask("lift > 0.95")
    lift.step()
    ros.spin(1.5)
    assert lift.status.running
    ros.wait_for(lambda: not lift.status.running, repeat=lambda: clock.publish(Clock(clock=to_stamp(500))))
    assert lift.status.reason == "no observations are coming"
    ros.wait_for(lambda: read_command(lift.commands[-1]) == REST)

    clock.publish(Clock(clock=to_stamp(1)))
    lift.time = 1.0
    assert lift.achieve("lift < 0.3").succeeded


def test_it_stops_learning_when_the_motor_is_killed_and_goes_on_when_it_is_back(ros, new_lift):
    start_learner(ros, needs_motor=True, **new_lift.SETTINGS)
    lift = new_lift().connect(ros)
    assert [lift.step() for _ in range(50)] == 50 * [REST]
    for _ in range(2):
        motor = ros.start("motor", enabled=True, motors={"u_lift": [-1, 1]})
        ros.wait_for(lambda: lift.step() != REST, "learning")
        motor.end(signal.SIGKILL)
        # DDS itself would take 20 s.
        ros.wait_for(lambda: all(lift.step() == REST for _ in range(100)), "rest", seconds=15)
        steps = saved_agent(ros).steps
        lift.step()
        assert saved_agent(ros).steps == steps


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_rests_the_arm_and_saves_and_a_restart_resumes(ros, new_lift, tmp_path, number):
    file = tmp_path / "mon été" / "agent.json"
    learner = start_learner(ros, agent=str(file), **new_lift.SETTINGS)
    lift = new_lift().connect(ros)
    while lift.step() == REST:
        pass
    steps = len(lift.commands)
    assert learner.end(number) == 0
    ros.wait_for(lambda: list(lift.commands[-1].effort) == [0.0])
    assert Agent.load(file).steps == steps

    start_learner(ros, agent=str(file), save_interval=1)
    ros.wait_for(lambda: Agent.load(file).steps > steps, "a save", repeat=lift.show)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"continuous": ["height"]}, "is for another robot"),
        ({"peroid": 0.1}, 'Did you mean "period"'),
        ({"motors": {"u_lift": [-1, 0.5]}}, "one type"),
        ({"agent": "damaged.json"}, "damaged"),
    ],
)
def test_a_mistake_ends_it_with_the_cause_and_harms_no_file(ros, lift_agent, tmp_path, parameters, cause):
    before = lift_agent.read_bytes()
    (tmp_path / "damaged.json").write_bytes(before[:100])
    learner = start_learner(ros, **{"agent": str(lift_agent), **parameters})
    assert learner.wait() == 1
    assert cause in learner.output
    assert "Traceback" not in learner.output
    assert (lift_agent.read_bytes(), (tmp_path / "damaged.json").read_bytes()) == (before, before[:100])


def test_watching_it_sends_nothing_and_learns_from_the_commands_of_another(ros, new_lift):
    from sensor_msgs.msg import JointState
    from std_msgs.msg import String

    from qual_agent.ros.named_values import command_message

    start_learner(ros, mode="watch", **new_lift.SETTINGS)
    progress, commands = ros.listen(String, "progress"), ros.publisher(JointState, "command")
    lift, teacher = new_lift().connect(ros), Agent(**new_lift.SETTINGS)
    for step in range(1, LEARNING_STEPS + 1):
        stamp, command = lift.show().header.stamp, teacher.step(lift.observe())
        commands.publish(command_message(command, stamp))
        ros.wait_for(lambda step=step: len(progress) == len(lift.commands) == step)
        lift.move(command)
    assert lift.achieve("lift < 0.2").succeeded
    assert lift.achieve("switch is true").succeeded


def test_a_lifecycle_manager_can_start_and_stop_it(ros, new_lift, lift_agent):
    from lifecycle_msgs.msg import Transition
    from lifecycle_msgs.srv import ChangeState

    def change(label):
        assert ros.call(ChangeState, "learner/change_state", transition=Transition(label=label)).success

    start_learner(ros, autostart=False, start_from=str(lift_agent))
    lift = new_lift().connect(ros)
    lift.show()
    assert lift.ask("lift > 0.9").reason == "the learner is not active"
    change("configure")
    assert not lift.commands
    change("activate")
    assert lift.ask("lift > 0.9").running
    assert lift.step() != REST
    change("deactivate")
    ros.wait_for(lambda: not lift.status.running and list(lift.commands[-1].effort) == [0.0])


def test_two_robots_learn_side_by_side_in_two_namespaces(ros, new_lift):
    for seed, name in enumerate(("left", "right")):
        start_learner(ros, "-r", f"__ns:={ros.namespace}/{name}", seed=seed, **new_lift.SETTINGS)
    left, right = new_lift().connect(ros, "left/"), new_lift().connect(ros, "right/")
    for _ in range(LEARNING_STEPS):
        left.step()
        right.step()
    assert left.achieve("lift < 0.2").succeeded
    assert not right.statuses
    assert right.achieve("switch is true").succeeded
    assert saved_agent(ros, "left/save").steps == saved_agent(ros, "right/save").steps == LEARNING_STEPS


def test_a_save_that_fails_is_reported_and_the_agent_lives_on_to_be_saved_later(ros, new_lift, tmp_path):
    from std_srvs.srv import Trigger

    folder = tmp_path / "disk"
    start_learner(ros, agent=str(folder / "agent.json"), **new_lift.SETTINGS)
    lift = new_lift().connect(ros)
    folder.rename(tmp_path / "unplugged")
    folder.touch()
    lift.step()
    answer = ros.call(Trigger, "save")
    assert (answer.success, answer.message.startswith("Cannot write")) == (False, True)
    lift.step()
    folder.unlink()
    assert saved_agent(ros).steps == 2


def test_an_agent_from_another_set_up_drives_nothing_unless_that_is_accepted(ros, tmp_path):
    agent = Agent.load(share_path("config", "tray_agent.json"))
    simulated, agent.setup = agent.setup, {**agent.setup, "motor.max_effort": 5.0}
    agent.save(tmp_path / "other.json")
    refusing = start_learner(ros, start_from="other.json")
    assert refusing.wait() == 1
    assert "max_effort" in refusing.output
    start_learner(ros, start_from="other.json", accept_setup=True)
    assert saved_agent(ros).setup == simulated
