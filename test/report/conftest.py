"""Agents to describe, and a real browser to show their pages in."""

import itertools
import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from qual_agent import Agent
from qual_agent.cli.main import build_app
from qual_agent.config import simulated_config
from qual_agent.learner.knowledge.rules import Drive, Region, Rule, Tally
from qual_agent.learner.qualitative.conditions import Change, Interval, Value
from qual_agent.learner.qualitative.landmarks import Landmark
from qual_agent.learner.qualitative.senses import Sense, Senses


def between(name, low, high):
    return Interval(name, *(None if end is None else Landmark(end, end) for end in (low, high)))


def drives(motor, variables, dead_band, speed):
    return [
        Rule(cause, Change(name, sign), (Region((), Tally(30, 30), size=speed),), drive=Drive(speed))
        for sign, cause in ((1, between(motor, dead_band, None)), (-1, between(motor, None, -dead_band)))
        for name in variables
    ]


def knowing(agent, rules, reach):
    """The agent with these rules in place of any of its own."""
    senses = Senses(
        {name: Sense(0.0, reach / 200, 1, -reach, reach) for name in agent.continuous},
        {name: {0: 0.9, 1: 0.1} for name in agent.nominal},
    )
    known = replace(agent.knowledge, rules=tuple(rules), senses=senses)
    agent.knowledge = replace(known, policy_rules=known.untried_policies())
    return agent


@pytest.fixture
def pusher():
    """An agent on the tray that was given its rules, so that tests know what is true of it. It cannot push back."""
    motors = {"u_x": (-500, 500), "u_y": (-500, 500)}
    agent = Agent(motors, ["h_x", "h_y", "b_x", "b_y", "c_x", "c_y", "d"], ["h_a", "b_a"])
    agent.setup = simulated_config().setup()

    def push(axis, other, sign):
        side = between(f"c_{axis}", *sorted((-sign * 0.05, -sign * 0.06)))
        region = Region((side, between(f"c_{other}", -0.06, 0.06)), Tally(19, 20), Change(f"c_{axis}", sign), 0.005)
        return Rule(between("d", None, 0.002), Change(f"b_{axis}", sign), (region,), Tally(1, 50))

    rules = [*drives("u_x", ["h_x", "c_x"], 300, 0.01), *drives("u_y", ["h_y", "c_y"], 300, 0.01)]
    return knowing(agent, [*rules, push("x", "y", -1), push("x", "y", 1), push("y", "x", 1)], 0.3)


@pytest.fixture
def panel():
    """Makes an agent whose lamps have contexts of one, two and three variables, each lamp needing the one before."""

    def make(axes=("x", "y", "z"), lamps=("one", "two", "three"), idle=0):
        motors = {f"m{name}": (-1, 1) for name in axes}
        agent = Agent(motors, [*axes, *(f"idle{number}" for number in range(idle))], lamps)
        for step in range(40):
            agent.watch(dict.fromkeys((*agent.continuous, *lamps), step % 2), agent.rest())
        rules = [rule for name in axes for rule in drives(f"m{name}", [name], 0.2, 0.05)]
        for number, lamp in enumerate(lamps):
            cause, *others = (between(name, 0.2 * number - 0.4, 0.2 * number - 0.2) for name in axes[: number + 1])
            needs = [Value(lamps[number - 1], 1, boolean=True)] if number else []
            rules.append(Rule(cause, Value(lamp, 1, boolean=True), (Region((*others, *needs), Tally(9, 10)),)))
        return knowing(agent, rules, 1.0)

    return make


@pytest.fixture
def saved(tmp_path):
    def save(agent, name="agent.json"):
        agent.save(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def qual_agent():
    """Runs the program in this process, and returns what it printed."""
    return lambda *words: CliRunner().invoke(build_app(), list(map(str, words)), catch_exceptions=False).output


class Browser:
    """Headless Chromium, driven by its DevTools protocol over a pair of pipes. It can resolve no host's name."""

    def __init__(self, program, profile):
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        options += [f"--user-data-dir={profile}", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        # Chromium wants the pipes as descriptors 3 and 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "sh", program, "--remote-debugging-pipe", *options]
        # The ROS wheels put libraries of their own on this path.
        environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )
        self.events, self._messages, self._ids, self._session = [], self._read(), itertools.count(1), {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def open(self, url, width=1280):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.heard("Page.loadEventFired"):
            self.events.append(next(self._messages))

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def count(self, selector):
        return self.evaluate(f"document.querySelectorAll({json.dumps(selector)}).length")

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def call(self, method, **parameters):
        request = {"id": next(self._ids), "method": method, "params": parameters, **self._session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := next(self._messages)).get("id") != request["id"]:
            self.events.append(message)
        return message["result"]

    def _read(self):
        rest = b""
        while more := self.process.stdout.read1():
            *messages, rest = (rest + more).split(b"\0")
            yield from map(json.loads, messages)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    browser = Browser(program, tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.process.communicate()  # It ends when its pipe is closed.
