"""The demo's five nodes: the experimenter in this process, and each of the others in one of its own."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml
from rclpy.node import Node

from qual_agent.config import simulated_config
from qual_agent.cores import on_core
from qual_agent.errors import QualAgentError
from qual_agent.experiment.run_folder import AGENT
from qual_agent.files import write_atomically
from qual_agent.ros.nodes.experimenter import Display, ExperimenterNode
from qual_agent.ros.running import every, finish, spin_node
from qual_agent.ros.viewer import watching
from qual_agent.share import share_path

NODES = ("simulator", "motor", "perception", "learner")
"""In the order of starting. They end in the opposite order, so the arm is told to rest while it can still hear."""
BUSY_NODES = ("simulator", "perception", "learner")
"""The others do little, and fill the gaps on any core."""
CURVE_SHARE = 10
"""A point of the learning curve rests on this many times fewer trials than the result, since each is rendered."""
ENDING_SECONDS = 60
CHECK_SECONDS = 0.5


def run_in_lockstep(
    folder: Path, *, steps: int, seed: int, trials: int, display: Display, watch: bool = False
) -> int | None:
    """Learn, and run the trials, into a claimed run folder. Returns the signal that cut the run short, if one did."""
    # ROS's own set-up script exports SUBNET, so leaving the user's value would let the demo reach a lab's robots.
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", GZ_IP="127.0.0.1")
    os.environ.pop("ROS_STATIC_PEERS", None)
    folder = folder.absolute()  # ROS would read a name such as 1e3 as a number.
    logs = folder / "logs"
    # The busy nodes take turns, so they fill one core while the renderer fills another. With only two, the kernel often
    # wakes one on the other's core, and leaves the second idle for a third of the time.
    cores = sorted(os.sched_getaffinity(0))
    nodes_core, render_core = cores if len(cores) == 2 else (None, None)
    run: dict[str, object] = {
        "/**/learner": {"ros__parameters": {"seed": seed, "agent": str(folder / AGENT)}},
        "/**/experimenter": {
            "ros__parameters": {
                "seed": seed,
                "steps": steps,
                "trials": trials,
                "curve_trials": trials // CURVE_SHARE,
                "out": str(folder),
            }
        },
    }
    if render_core is not None:
        run["/**/simulator"] = {"ros__parameters": {"render_core": render_core}}
    write_atomically(logs / "parameters.yaml", yaml.safe_dump(run, allow_unicode=True))
    # A namespace and a clock of its own keep it apart from a real arm, or another demo, on this machine.
    arguments = ["--ros-args", "-r", f"__ns:=/qual_agent_demo_{secrets.token_hex(4)}", "-r", "/clock:=clock"]
    for file in (share_path("config", "lockstep.yaml"), logs / "parameters.yaml"):
        arguments += ["--params-file", str(file)]

    with ExitStack() as stack:
        children = {}
        for name in NODES:
            with on_core(nodes_core if name in BUSY_NODES else None):
                children[name] = stack.enter_context(_started(name, arguments, logs))

        def check_children() -> None:
            for name, child in children.items():
                if child.poll() is not None:
                    log = logs / f"{name}.log"
                    last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
                    finish(
                        QualAgentError(f"The {name} node ended with status {child.returncode}. See {log}\n{last_line}")
                    )

        def create() -> Node:
            node = ExperimenterNode(display, cli_args=arguments)
            every(node, CHECK_SECONDS, check_children)
            if watch:
                page = watching(folder / AGENT, simulated_config().perception, display.say)
                stack.enter_context(page).listen_on(node)
            return node

        return spin_node(create)


@contextmanager
def _started(name: str, arguments: list[str], logs: Path) -> Iterator[subprocess.Popen[bytes]]:
    # With setpriv a node ends, and saves, even if this process is killed outright.
    tether = ["setpriv", "--pdeathsig", "TERM"] if shutil.which("setpriv") else []
    command = [*tether, sys.executable, "-m", f"qual_agent.ros.nodes.{name}", *arguments, "--disable-external-lib-logs"]
    with (logs / f"{name}.log").open("wb") as log:
        # In a session of its own it does not hear the terminal's Ctrl-C, and so waits for its turn to end.
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    try:
        yield child
    finally:
        child.send_signal(signal.SIGTERM)
        try:
            child.wait(ENDING_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
