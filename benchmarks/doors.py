"""What each command, Python call and node costs, on a usual input and on one ten times as large.

./run python -m benchmarks.doors [commands] [calls] [nodes]

It prints the tables of docs/speed.md. The figures are CPU time, so they hold on a machine that has other work too.
"""

import csv
import itertools
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import toy_arm
from qual_agent import Agent
from qual_agent.experiment.families import train
from qual_agent.perception import Tracker
from qual_agent.perception.pictures import write_png
from qual_agent.visual import VisualLearner
from qual_agent.worlds.maze import Maze
from qual_agent.worlds.toy.disguises import Disguise, DisguisedWorld
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

Costs = Iterator[tuple[str, str, float]]
"""A door, its input, and its seconds."""

SEED, STEPS, VARIABLES, GOAL = 1_000, 2_000, 9, "b_x decreasing"
WIDTHS = {1: 640, 10: 2024}  # Ten times the pixels.
MESSAGES, FRAMES, INTERACTIONS = 40, 40, 250


@cache
def experience(scale: int) -> tuple[Agent, list[tuple[dict[str, float], dict[str, float]]]]:
    """An agent that has learned among `scale` times the paper's variables, and what it saw and did."""
    world, steps = DisguisedWorld(PushingWorld(Physics()), Disguise(irrelevant=VARIABLES * (scale - 1)), SEED), []

    class Recorded(Agent):
        def step(self, observation: Any) -> dict[str, float]:
            steps.append((observation, command := super().step(observation)))
            return command

    return train(world, STEPS, SEED, Recorded(world.motors, world.continuous, world.nominal, seed=SEED)), steps


def frames(scale: int) -> list[Any]:
    """The hand goes to and fro."""
    shifts = [0.002 * min(index, FRAMES - index) for index in range(FRAMES)]
    return [toy_arm.picture(toy_arm.MIDDLE - shift, width=WIDTHS[scale]) for shift in shifts]


def size(scale: int) -> str:
    return f"{WIDTHS[scale]}×{WIDTHS[scale] * 3 // 4}"


def commands(scale: int) -> Costs:
    def run(*words: object) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "qual_agent.cli", *map(str, words)], check=True, stdout=subprocess.PIPE)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    steps, variables = f"{STEPS * scale:,} steps", f"{VARIABLES * scale} variables"
    agent, seen = experience(scale)
    agent.save("agent.json")
    with Path("run.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, ["time", *seen[0][0], *seen[0][1]])
        table.writeheader()
        table.writerows({"time": step * agent.period, **saw, **did} for step, (saw, did) in enumerate(seen))
    write_png("view.png", frames(scale)[0])
    places = [("block", toy_arm.BLOCK), ("hand", toy_arm.MIDDLE), *(("corner", mark) for mark in toy_arm.MARKS)]
    picks = ["--{}={},{}".format(name, *toy_arm.pixel(place, WIDTHS[scale])) for name, place in places]
    gantry = ["--tray=0.16,0.2", "--arm=gantry", "--pose=0,0.3", "--pose=0.2,0.1"]

    yield "--help", "", run("--help")
    yield "world", "", run("world", "world")
    yield "learn", steps, run("learn", "--steps", STEPS * scale, "--seed", SEED, "--trials", 0, "--out", "run")
    yield "learn --gym", steps, run("learn", "--steps", STEPS * scale, "--gym", "MountainCarContinuous-v0")
    yield "learn --from", variables, run("learn", "--from", "run.csv", "--motor", "u_x", "--motor", "u_y")
    yield "evaluate", f"{10 * scale} trials", run("evaluate", "run", "--trials", 10 * scale)
    yield "explain", variables, run("explain", "agent.json")
    yield "report", variables, run("report", "agent.json")
    yield "setup", size(scale), run("setup", "view.png", *picks, *gantry)
    yield "maze", f"{INTERACTIONS * scale:,} interactions", run("maze", "--steps", INTERACTIONS * scale)


def calls(scale: int) -> Costs:
    def each(call: Callable[..., object], inputs: Any = ((),) * 5) -> float:
        started = time.process_time()
        for arguments in inputs:
            call(*arguments)
        return (time.process_time() - started) / len(inputs)

    (agent, seen), variables = experience(scale), f"{VARIABLES * scale} variables"
    new = partial(Agent, dict.fromkeys(agent.motors, (-500, 500)), agent.continuous, agent.nominal, seed=SEED)
    yield "Agent.step", variables, each(new().step, [step[:1] for step in seen])
    yield "Agent.watch", variables, each(new().watch, seen)
    yield "Agent.attempt", variables, each(partial(agent.attempt, GOAL))
    yield "Attempt.step", f"{variables}, the first step", each(lambda saw, _: agent.attempt(GOAL).step(saw), seen[::20])
    yield "Agent.rules", variables, each(agent.rules)
    yield "Agent.skills", variables, each(agent.skills)
    yield "Agent.save", variables, each(partial(agent.save, "agent.json"))
    # A search that was saved part-way is done again on loading, so the files are from moments all through a life.
    learner, files = new(), [[f"{step}.json"] for step in range(0, STEPS, STEPS // 20)]
    for step, (saw, did) in enumerate(seen):
        learner.watch(saw, did)
        if [f"{step}.json"] in files:
            learner.save(f"{step}.json")
    yield "Agent.load", variables, each(Agent.load, files)

    pictures, pixel = frames(scale), partial(toy_arm.pixel, width=WIDTHS[scale])
    study = partial(Tracker.from_example, pictures[0], pixel(toy_arm.MIDDLE), {"b": pixel(toy_arm.BLOCK)})
    yield "Tracker.from_example", size(scale), each(study)
    yield "Tracker.track", size(scale), each(study().track, [[picture] for picture in pictures])

    learner, interactions = VisualLearner(n_actions=4, seed=SEED), list(Maze().wander(INTERACTIONS * scale, SEED))
    lessons = f"{len(interactions):,} interactions"
    yield "VisualLearner.fit", lessons, each(learner.fit, [[interactions]])
    yield "VisualLearner.act", lessons, each(learner.act, [interaction[:1] for interaction in interactions[:100]])


def nodes(scale: int) -> Costs:
    """Each node by itself, with its default executor. The cost is for one message in and its answer out."""
    from sensor_msgs.msg import Image, JointState
    from std_msgs.msg import Float64MultiArray, Header
    from visualization_msgs.msg import MarkerArray

    from benchmarks.ring import Ring
    from qual_agent.ros.images import image_message
    from qual_agent.ros.named_values import command_message, observation_message, to_stamp

    def cost(name: str, parameters: Any, answer: tuple[type, str], **messages: Callable[[int, Any], Any]) -> float:
        """`messages` has, for each topic that the node hears, what makes a message of a count and a stamp."""
        with Ring() as ring:
            ring.start(name, parameters)
            node, answers, counts = ring.join(), [], itertools.count(1)
            node.create_subscription(*answer, answers.append, 10)
            publishers = {
                make: node.create_publisher(type(make(0, to_stamp(0))), topic, 10) for topic, make in messages.items()
            }

            def send() -> None:
                count = next(counts)
                for make, publisher in publishers.items():
                    publisher.publish(make(count, to_stamp(count * agent.period)))

            ring.warm_up(send, answers)
            before = ring.cpu_seconds(name)
            for count in range(MESSAGES):
                send()
                if not ring.wait(lambda count=count: len(answers) > count):
                    raise SystemExit(f"{name} fell silent")
            return (ring.cpu_seconds(name) - before) / MESSAGES

    def saying(values: dict[str, float]) -> Callable[[int, Any], JointState]:
        return lambda _, stamp: observation_message(values, stamp)

    def image(count: int, stamp: Any) -> Image:
        return image_message(pictures[count % FRAMES], Header(stamp=stamp))

    def observation(count: int, stamp: Any) -> JointState:
        return observation_message(seen[count][0], stamp)

    (agent, seen), pictures, variables = experience(scale), frames(scale), f"{VARIABLES * scale} variables"
    agent.save("agent.json")
    config = {"config": str(toy_arm.write_config(Path.cwd(), WIDTHS[scale], interface="position"))}
    yield "perception", size(scale), cost("perception", config, (JointState, "observation"), image=image)
    state = saying({"b_x": toy_arm.BLOCK[0], "b_y": toy_arm.BLOCK[1], "d": 0.1})
    classified = JointState, "classified_observation"
    yield "visual_classes", size(scale), cost("visual_classes", config, classified, image=image, observation=state)
    trained = {"start_from": "agent.json"}
    yield "learner", variables, cost("learner", trained, (JointState, "command"), observation=observation)

    motors = {f"u{index}": [-1, 1] for index in range(2 * scale)}
    parameters, push = {"motors": motors, "enabled": True}, lambda _, at: command_message(dict.fromkeys(motors, 1), at)
    yield "motor", f"{len(motors)} motors", cost("motor", parameters, (Float64MultiArray, "arm/commands"), command=push)
    sources = {name: {"topic": "joints", "field": f"position[{name}]"} for name in seen[0][0]}
    parameters = {"variables": sources, "period": 0.02}
    yield "observer", variables, cost("observer", parameters, (JointState, "observation"), joints=observation)
    blocks = [f"b{index}" for index in range(2 * scale)]
    places = saying({f"{name}_{axis}": 0.1 for name in ("h", *blocks) for axis in "xy"})
    yield (
        "markers",
        f"{2 * scale} blocks",
        cost("markers", {"blocks": blocks}, (MarkerArray, "markers"), observation=places),
    )


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2f} ms"


def main() -> None:
    kinds = {kind.__name__: kind for kind in (commands, calls, nodes)}
    for name in sys.argv[1:] or kinds:
        columns = []
        for scale in WIDTHS:
            with TemporaryDirectory() as folder, chdir(folder):
                columns.append(list(kinds[name](scale)))
        print(f"\n| {name.capitalize()} | Usual input | CPU time | Ten times as large | CPU time | Ratio |")
        print("|---" * 6 + "|")
        for (door, usual, cheap), (_, large, dear) in zip(*columns, strict=True):
            larger = f"{large} | {duration(dear)} | {dear / cheap:.1f}" if large else "| |"
            print(f"| `{door}` | {usual} | {duration(cheap)} | {larger} |", flush=True)


if __name__ == "__main__":
    main()
