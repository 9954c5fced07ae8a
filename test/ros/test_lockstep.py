"""`qual-agent demo`."""

import csv
import json
import os
import signal
import sys
from pathlib import Path

import pytest

from qual_agent import Agent
from qual_agent.report.glossary import Glossary

DEMO = (sys.executable, "-m", "qual_agent.cli", "demo")
LONG_SECONDS = 550

needs_gazebo = pytest.mark.needs("rclpy", "gz")


@needs_gazebo
def test_the_arm_teaches_itself_to_hit_the_block_through_the_camera(ros, tmp_path):
    demo = ros.run(*DEMO, "--trials", 10, "--out", tmp_path / "run")
    assert demo.wait(LONG_SECONDS) == 0, demo.output
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    assert (result["world"], result["steps"], result["trials"]) == ("gazebo", 4000, 10)
    assert result["hard"] >= 0.8
    assert "Hard trials won" in demo.output
    agent = Agent.load(tmp_path / "run" / "agent.json")
    assert Glossary.of(agent.setup).sentence(agent.rules()[0]) in demo.output
    assert (tmp_path / "run" / "discoveries.jsonl").read_text()
    curve = list(csv.DictReader((tmp_path / "run" / "curve.csv").read_text().splitlines()))
    assert [int(point["step"]) for point in curve] == list(range(0, 4001, 500))
    assert all(point["hard"] for point in curve[1:])


@needs_gazebo
def test_one_seed_gives_one_agent_even_with_two_demos_at_once(ros, tmp_path):
    demos = [ros.run(*DEMO, "--steps", 450, "--trials", 0, "--seed", 3, "--out", tmp_path / name) for name in "ab"]
    assert [demo.wait(LONG_SECONDS) for demo in demos] == [0, 0]
    assert (tmp_path / "a" / "agent.json").read_bytes() == (tmp_path / "b" / "agent.json").read_bytes()
    again = ros.run(*DEMO, "--out", tmp_path / "a")
    assert again.wait() == 1
    assert "earlier run" in again.output


@needs_gazebo
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_agent_saved_and_no_process(ros, tmp_path, processes_of_the_test, number):
    out = tmp_path / "mon été"
    demo = ros.run(*DEMO, "--steps", 300, "--out", out)
    ros.wait_for(lambda: "Learning: 30 of" in demo.output, seconds=LONG_SECONDS)
    assert demo.end(number) in (128 + number, -signal.SIGKILL)
    if number == signal.SIGKILL:
        ros.wait_for(lambda: not processes_of_the_test())
    assert not processes_of_the_test()
    assert Agent.load(out / "agent.json").steps >= 30
    assert "Traceback" not in demo.output


@needs_gazebo
def test_it_keeps_to_this_machine_and_names_a_node_that_dies(ros, tmp_path, processes_of_the_test):
    demo = ros.run(*DEMO, "--out", tmp_path / "run", ROS_AUTOMATIC_DISCOVERY_RANGE="OFF")
    ros.wait_for((tmp_path / "run" / "agent.json").exists)
    (pid,) = (pid for pid, command in processes_of_the_test() if "nodes.perception" in command)
    assert b"\0ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST\0" in b"\0" + Path(f"/proc/{pid}/environ").read_bytes()
    os.kill(pid, signal.SIGKILL)
    assert demo.wait() == 1
    assert "The perception node ended" in demo.output
    assert not processes_of_the_test()


@needs_gazebo
def test_a_signal_while_gazebo_is_starting_ends_it_cleanly(ros):
    simulator = ros.start("simulator")
    ros.wait_for(lambda: "libgz-sim-sensors" in Path(f"/proc/{simulator.process.pid}/maps").read_text())
    assert simulator.end(signal.SIGTERM) == 0


@pytest.mark.needs("mujoco")
def test_without_ros_it_says_so_and_uses_mujoco(tmp_path, monkeypatch, capsys):
    from qual_agent.cli.commands import demo

    monkeypatch.setitem(sys.modules, "rclpy", None)
    demo.command(steps=20, out=tmp_path, trials=0)
    assert "using the MuJoCo world" in capsys.readouterr().err
    assert json.loads((tmp_path / "result.json").read_text())["world"] == "mujoco"
