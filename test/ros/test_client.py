from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from qual_agent import Agent
from qual_agent.errors import InputError, QualAgentError

pytestmark = pytest.mark.needs("rclpy")


def test_a_program_can_use_the_learner_with_no_ros_of_its_own(ros, new_lift, lift_agent):
    from qual_agent.ros.client import Client
    from qual_agent.ros.goal_status import Code

    def program():
        with Client(ros.namespace) as client:
            assert "lift increasing" in [skill.goal for skill in client.skills()]
            assert client.achieve("lift > 0.6").succeeded
            risen.set()  # The lift stands from now on, so that no goal can end by itself.
            assert client.achieve("lift is big").code is Code.BAD_GOAL
            assert client.achieve("lift < 0.01", time_limit=0).code is Code.CANCELLED
            assert Agent.load(client.save()).steps == Agent.load(lift_agent).steps
            with pytest.raises(InputError, match="mode is one of"):
                client.set_mode("dance")
            first, second = client.start("lift < 0.02"), client.start("lift < 0.02")
            assert (second.serial, second.running) == (first.serial + 1, True)

    ros.start("learner", start_from=str(lift_agent), mode="act", observation_timeout=0)
    lift, risen = new_lift().connect(ros), Event()
    with ThreadPoolExecutor() as thread:
        running = thread.submit(program)
        ros.wait_for(running.done, repeat=lambda: risen.is_set() or lift.step())
        running.result()
    ros.wait_for(lambda: (lift.status.serial, lift.status.code) == (5, Code.CANCELLED), "closing to cancel the goal")


def test_it_says_where_it_found_no_learner(ros):
    from qual_agent.ros.client import Client

    with pytest.raises(QualAgentError, match=f"No learner answered in {ros.namespace}"):
        Client(ros.namespace, patience=0.2)
