"""A long life for the real perception, learner and motor nodes: is every step answered, and is their memory flat?

./run python -m benchmarks.soak [--steps 340000]

The world is MuJoCo's, and its frames are drawn flat, since rendering would take several times as long as the nodes do.
As in the demo, a frame goes out while the last is being answered.
"""

import itertools

import cv2
import numpy as np
import typer
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray, Header

from benchmarks.ring import Ring
from qual_agent import Agent
from qual_agent.config import SIMULATED_BLOCK, SIMULATED_HAND, SIMULATED_TRAY
from qual_agent.experiment.experimenter import Caretaker
from qual_agent.perception.arrays import Picture
from qual_agent.ros.images import image_message
from qual_agent.ros.named_values import to_stamp
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.mujoco import MujocoWorld
from qual_agent.worlds.tray import BLOCK
from qual_agent.worlds.world import Poses

REPORTS = 10
TRAY = np.full((*DIMENSIONS.image_size[::-1], 3), SIMULATED_TRAY[::-1], np.uint8)
FRACTION_BITS = 4  # Of the corners that OpenCV draws.


def draw(poses: Poses) -> Picture:
    frame = TRAY.copy()
    for pose, size, height, colour in (
        (poses.blocks[BLOCK], DIMENSIONS.block_size, DIMENSIONS.block_height, SIMULATED_BLOCK),
        (poses.hand, DIMENSIONS.hand_size, DIMENSIONS.hand_height, SIMULATED_HAND),
    ):
        if pose is not None:
            corners = cv2.boxPoints(((pose.x, pose.y), (size, size), np.degrees(pose.yaw)))
            tops = DIMENSIONS.middle + (corners - DIMENSIONS.middle) / (1 - height / DIMENSIONS.camera_height)
            pixels = np.transpose(DIMENSIONS.pixel(*tops.T)) * 2**FRACTION_BITS
            cv2.fillConvexPoly(frame, pixels.round().astype(np.int32), colour[::-1], shift=FRACTION_BITS)
    return frame


def main(steps: int = 340_000) -> None:
    with Ring() as ring, MujocoWorld() as world:
        # Nothing publishes /clock, so a stall of this machine is not taken for a silent learner.
        common = {"use_sim_time": True, "events_executor": True}
        ring.start("perception", common)
        ring.start("learner", {**common, "agent": str(ring.folder / "agent.json")})
        ring.start("motor", {**common, "enabled": True})
        node, answers, caretaker = ring.join(), [], Caretaker(world.layout, 0)
        camera, interrupts = node.create_publisher(Image, "image", 2), node.create_publisher(Header, "interrupt", 10)
        node.create_subscription(Float64MultiArray, "arm/commands", answers.append, 10)
        stamps = (to_stamp(frame * DIMENSIONS.period) for frame in itertools.count(1))

        def show(*, interrupted: bool = False) -> None:
            header = Header(stamp=next(stamps))
            if interrupted:
                interrupts.publish(header)
            camera.publish(image_message(draw(world.poses()), header))

        ring.warm_up(show, answers)
        show()
        unanswered, places = 0, {}
        for step in range(1, steps + 1):
            show(interrupted=bool(places))
            unanswered += not ring.wait(lambda: answers)
            for block, pose in (places := caretaker.tick(world.poses())).items():
                world.place(block, pose)
            world.step(dict(zip(world.motors, answers.pop(0).data, strict=True)) if answers else {})
            if step % max(steps // REPORTS, 1) == 0:
                memory = ", ".join(f"{name} {ring.megabytes(name):.1f} MB" for name in ring.processes)
                print(f"{step:,} steps: {memory}, {unanswered} unanswered", flush=True)
        unanswered += not ring.wait(lambda: answers)
        costs = ", ".join(f"{name} {1000 * ring.cpu_seconds(name) / steps:.2f} ms" for name in ring.processes)
        ring.processes["learner"].terminate()
        ring.processes["learner"].wait()
        agent = Agent.load(ring.folder / "agent.json")
    print(f"{unanswered} unanswered. The agent has {agent.steps:,} steps and {len(agent.rules())} rules")
    print(f"CPU time for a step: {costs}")


if __name__ == "__main__":
    typer.run(main)
