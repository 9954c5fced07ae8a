"""Real nodes in their own processes, and a test node that talks to them."""

import os
import secrets
import signal
import subprocess
import sys
import time

import pytest
import yaml

PATIENCE_SECONDS = 60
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
        self.programs = []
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
        """A list that fills while the test waits. Returns once the topic has a publisher."""
        heard = []
        subscription = self.node.create_subscription(message_type, topic, heard.append, qos)
        self.wait_for(subscription.get_publisher_count, f"a publisher on {topic}")
        return heard

    def publisher(self, message_type, topic, qos=1000, listeners=1):
        """Returns once the topic has that many listeners."""
        publisher = self.node.create_publisher(message_type, topic, qos)
        self.wait_for(lambda: publisher.get_subscription_count() >= listeners, f"a listener on {topic}")
        return publisher

    def call(self, service_type, name, **request):
        client = self.node.create_client(service_type, name)
        self.wait_for(client.service_is_ready, f"the service {name}")
        answer = client.call_async(service_type.Request(**request))
        self.wait_for(answer.done, f"an answer from {name}")
        return answer.result()

    def wait_for(self, condition, what="the condition", *, repeat=None, seconds=PATIENCE_SECONDS):
        """Spin until the condition holds, and return its value. `repeat` is called 20 times a second meanwhile."""
        deadline, due = time.monotonic() + seconds, 0
        while not (value := condition()):
            if time.monotonic() > deadline:
                pytest.fail(f"Waited in vain for {what}\n" + "\n".join(program.output for program in self.programs))
            if repeat and time.monotonic() >= due:
                repeat()
                due = time.monotonic() + 0.05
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
