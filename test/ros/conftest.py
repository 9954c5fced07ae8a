"""Real nodes in their own processes, and a test node that talks to them."""

import contextlib
import functools
import math
import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import ClassVar

import pytest
import yaml

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 120
# Domains above 101 share their ports with other programs' temporary ones.
DOMAINS = range(1, 101)


class Program:
    """A child process, with its output kept in a file."""

    def __init__(self, command, log, environment):
        self.log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                command, stdout=file, stderr=subprocess.STDOUT, env=environment, cwd=log.parent, start_new_session=True
            )

    @property
    def output(self):
        return self.log.read_text()

    @property
    def running(self):
        return self.process.poll() is None

    def wait(self, seconds=PATIENCE_SECONDS):
        return self.process.wait(seconds)

    def end(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.wait()


class Graph:
    """A ROS graph of one test's own: on loopback, in a random domain and namespace."""

    def __init__(self, folder):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self.folder = folder
        self.namespace = f"/test_{secrets.token_hex(4)}"
        self.programs, self._probes = [], {}
        self.context = rclpy.Context()
        self.context.init(args=[])
        self.node = rclpy.create_node("test", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)

    def start(self, node, /, *ros_arguments, **parameters):
        """Start one of the package's nodes with these parameters."""
        file = self.folder / f"{len(self.programs)}-{node}.yaml"
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"use_sim_time": False, **parameters}}}))
        arguments = ["--ros-args", *ros_arguments, "-r", f"__ns:={self.namespace}", "--params-file", str(file)]
        return self.run(sys.executable, "-m", f"qual_agent.ros.nodes.{node}", *arguments)

    def run(self, *command, **environment):
        """Start any program in this graph's domain."""
        log = self.folder / f"{len(self.programs)}.log"
        self.programs.append(Program([str(part) for part in command], log, {**os.environ, **environment}))
        return self.programs[-1]

    def listen(self, message_type, topic, qos=1000):
        """A list that fills while the test waits. Returns once the topic has a publisher that knows of it."""
        heard = []
        subscription = self.node.create_subscription(message_type, topic, heard.append, qos)
        self.wait_for(subscription.get_publisher_count, f"a publisher on {topic}")
        self._meet_ends(lambda: self.node.get_publishers_info_by_topic(subscription.topic_name))
        return heard

    def publisher(self, message_type, topic, qos=1000, listeners=1):
        """Returns once the topic has that many listeners, and they know of it."""
        publisher = self.node.create_publisher(message_type, topic, qos)
        self.wait_for(lambda: publisher.get_subscription_count() >= listeners, f"a listener on {topic}")
        self._meet_ends(lambda: self.node.get_subscriptions_info_by_topic(publisher.topic_name))
        return publisher

    def call(self, service_type, name, **request):
        client = self.node.create_client(service_type, name)
        self.wait_for(client.service_is_ready, f"the service {name}")
        self.meet(self.wait_for(lambda: self._server_of(client.service_name), f"the node that serves {name}"))
        answer = client.call_async(service_type.Request(**request))
        self.wait_for(answer.done, f"an answer from {name}")
        self.node.destroy_client(client)
        return answer.result()

    def meet(self, node):
        """Return once a node knows of every publisher, subscription and client that the test has made so far.

        Each side finds the other in its own time, and until both have, messages are lost or late. Ends are announced
        in order, so an answer to a new client shows that all the earlier ones are known.
        """
        if earlier := self._probes.pop(node, None):
            self.node.destroy_client(earlier)
        self.catch_up(node)

    def catch_up(self, node):
        """Return once a node has taken a waiting message of each topic, and the test has heard what it sent so far."""
        from rcl_interfaces.srv import GetParameters
        from rclpy.executors import TimeoutException

        if node not in self._probes:
            self._probes[node] = self.node.create_client(GetParameters, f"{node}/get_parameters")
        probe, answers = self._probes[node], []
        self.wait_for(probe.service_is_ready, f"the node {node}")
        self.wait_for(
            lambda: any(answer.done() for answer in answers),
            f"an answer from {node}",
            repeat=lambda: answers.append(probe.call_async(GetParameters.Request())),
            period=1.0,  # A node drops its answer to a client that it has only half found.
        )
        with contextlib.suppress(TimeoutException):
            while True:
                handler, _, _ = self.executor.wait_for_ready_callbacks(timeout_sec=0)
                handler()

    def _meet_ends(self, look_up):
        def nodes():
            return {f"{end.node_namespace}/{end.node_name}" for end in look_up()}

        self.wait_for(lambda: not any("UNKNOWN" in node for node in nodes()), "the nodes' names")
        for node in nodes() - {self.node.get_fully_qualified_name()}:
            self.meet(node)

    def _server_of(self, service):
        service = self.node.resolve_service_name(service)
        for name, namespace in self.node.get_node_names_and_namespaces():
            with contextlib.suppress(RuntimeError):  # It has just left.
                if service in dict(self.node.get_service_names_and_types_by_node(name, namespace)):
                    return f"{namespace}/{name}"
        return None

    def wait_for(self, condition, what="the condition", *, repeat=None, period=0.05, seconds=PATIENCE_SECONDS):
        """Spin until the condition holds, and return its value. `repeat` is called every `period` meanwhile."""
        deadline, due = time.monotonic() + seconds, 0
        while not (value := condition()):
            if time.monotonic() > deadline:
                pytest.fail(f"Waited in vain for {what}\n" + "\n".join(program.output for program in self.programs))
            if repeat and time.monotonic() >= due:
                repeat()
                due = time.monotonic() + period
            self.executor.spin_once(0.01)
        return value

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        self.wait_for(lambda: time.monotonic() > deadline)

    def close(self):
        for program in self.programs:
            if program.running:
                program.process.send_signal(signal.SIGINT)
        for program in self.programs:
            try:
                program.wait()
            except subprocess.TimeoutExpired:
                os.killpg(program.process.pid, signal.SIGKILL)
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()


@pytest.fixture
def ros(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.delenv("ROS_STATIC_PEERS", raising=False)
    monkeypatch.setenv("ROS_DOMAIN_ID", str(secrets.choice(DOMAINS)))
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros_home"))
    monkeypatch.setenv("GZ_IP", "127.0.0.1")
    monkeypatch.setenv("GZ_PARTITION", secrets.token_hex(4))
    graph = Graph(tmp_path)
    yield graph
    graph.close()


class Lift:
    """A robot that the learner has never met: a sticky motor raises a platform, which closes a switch near the top."""

    SETTINGS: ClassVar = {"motors": {"u_lift": [-1, 1]}, "continuous": ["lift"], "nominal": ["switch"]}
    PERIOD = 0.05

    def __init__(self):
        self.height, self.time = 0.5, 100.0

    def observe(self):
        return {"lift": self.height, "switch": self.height > 0.7}

    def move(self, command):
        force = command["u_lift"]
        self.height = min(max(self.height + math.copysign(max(abs(force) - 0.3, 0), force) * 0.03, 0), 1)

    def connect(self, ros, prefix=""):
        from diagnostic_msgs.msg import DiagnosticStatus
        from sensor_msgs.msg import JointState
        from std_msgs.msg import String

        self.ros = ros
        self.observations = ros.publisher(JointState, f"{prefix}observation")
        self.goals = ros.publisher(String, f"{prefix}goal")
        self.commands = ros.listen(JointState, f"{prefix}command")
        self.statuses = ros.listen(DiagnosticStatus, f"{prefix}goal_status")
        return self

    def show(self, observation=None):
        from qual_agent.ros.named_values import observation_message, to_stamp

        self.time += self.PERIOD
        message = observation_message(observation or self.observe(), to_stamp(self.time))
        self.observations.publish(message)
        return message

    def step(self, observation=None):
        """Show one observation, and obey the command that answers it."""
        from qual_agent.ros.named_values import read_command

        stamp = self.show(observation).header.stamp
        self.ros.wait_for(lambda: self.commands and self.commands[-1].header.stamp == stamp, "a command")
        self.move(command := read_command(self.commands[-1]))
        return command

    def ask(self, text):
        from std_msgs.msg import String

        told = len(self.statuses)
        self.goals.publish(String(data=text))
        self.ros.wait_for(lambda: any(text in ("", status.name) for status in self.statuses[told:]), "a status")
        return self.status

    def achieve(self, text):
        self.ask(text)
        while self.status.running:
            self.step()
        return self.status

    @property
    def status(self):
        from qual_agent.ros.goal_status import read_status

        return read_status(self.statuses[-1])


@pytest.fixture(scope="session")
def new_lift():
    return Lift


@pytest.fixture(scope="session")
def lift_agent(tmp_path_factory):
    """The file of an agent that has mastered the lift."""
    from qual_agent import Agent

    lift, agent = Lift(), Agent(**Lift.SETTINGS)
    for _ in range(1500):
        lift.move(agent.step(lift.observe()))
    agent.save(file := tmp_path_factory.mktemp("lift") / "agent.json")
    return file


class Workspace:
    """A colcon workspace, built as the manual says."""

    def __init__(self, folder, *options, action=False):
        self.folder = folder
        if action:
            (folder / "src" / "qual_agent_interfaces").symlink_to("qual_agent/interfaces")
        cmake = ["--cmake-args", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
        # The ROS wheels have no set-up script to say where they are.
        building = {"AMENT_PREFIX_PATH": sys.prefix, **os.environ}
        subprocess.run(
            [sys.executable, "-m", "colcon", "build", *options, *cmake], cwd=folder, env=building, check=True
        )
        # ./run puts the checkout on the path, which would hide anything that the build left out.
        paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if Path(path) != ROOT]
        listing = subprocess.check_output(
            ["bash", "-c", "source install/local_setup.bash && env -0"],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
            text=True,
        )
        variables = dict(line.split("=", 1) for line in listing.split("\0") if line)
        self.environment = {name: value for name, value in variables.items() if name.endswith("PATH")}

    def program(self, name):
        return self.folder / "install" / "qual_agent" / "lib" / "qual_agent" / name


@pytest.fixture(scope="session")
def build_workspace(tmp_path_factory, copy_source):
    @functools.cache
    def build(*options, **choices):
        folder = tmp_path_factory.mktemp("ws")
        copy_source(folder / "src" / "qual_agent")
        return Workspace(folder, *options, **choices)

    return build


@pytest.fixture
def processes_of_the_test(ros):
    """Lists the live processes that this test started, however far down, by the ROS_HOME that they inherited."""

    def found():
        mark = f"ROS_HOME={os.environ['ROS_HOME']}\0".encode()
        commands = []
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if mark in (folder / "environ").read_bytes():
                    commands.append((int(folder.name), (folder / "cmdline").read_text().replace("\0", " ")))
        return commands

    return found
