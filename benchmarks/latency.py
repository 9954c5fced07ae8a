"""From a 640×480 frame to the motor's output, across three processes: ./run python -m benchmarks.latency

This process is a camera of 20 Hz and a gantry that takes positions. The nodes have a real arm's settings, and the agent
is new, which is when its steps cost most. A time runs from just before the frame is published to the middleware's own
stamp on the motor's next output after the command that answers the frame.
"""

import os
import time
from bisect import bisect

import numpy as np
import typer
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray, Header

from benchmarks import toy_arm
from benchmarks.ring import Ring
from qual_agent.ros.images import image_message
from qual_agent.ros.named_values import NANOSECONDS, to_seconds, to_stamp
from qual_agent.share import share_path

FRAME_SECONDS, WIDTH = 0.05, 640
WARM_UP_FRAMES = 20  # Perception first searches the whole frame, and the motor node waits to see the hand.


def main(frames: int = 1000, profile: bool = True) -> None:
    """--no-profile leaves out the camera's Fast DDS profile, config/large_frames.xml."""
    with Ring() as ring:
        config = {"config": str(toy_arm.write_config(ring.folder, WIDTH, interface="position", joint_states="states"))}
        for name, more in (("perception", {}), ("learner", {}), ("motor", {"enabled": True})):
            ring.start(name, config | more)
        if profile:
            os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(share_path("config", "large_frames.xml"))
        node, positions, sent, commands, outputs = ring.join(events=False), [*toy_arm.MIDDLE, 0.0], {}, {}, []

        def on_output(message: Float64MultiArray, info: dict) -> None:
            positions[:] = message.data
            outputs.append(info["source_timestamp"] / NANOSECONDS)

        def on_command(message: JointState, info: dict) -> None:
            commands[round(to_seconds(message.header.stamp), 3)] = info["source_timestamp"] / NANOSECONDS

        def show() -> None:
            joints.publish(JointState(name=toy_arm.GANTRY_JOINTS, position=positions))
            frame = toy_arm.picture(positions[:2], width=WIDTH)
            message = image_message(frame, Header(stamp=to_stamp(stamp := round(time.time(), 3))))
            sent[stamp] = time.time()
            camera.publish(message)
            time.sleep(FRAME_SECONDS / 2)  # Out of the nodes' way, as a camera would be.
            ring.wait(lambda: False, stamp + FRAME_SECONDS - time.time())

        camera, joints = node.create_publisher(Image, "image", 2), node.create_publisher(JointState, "states", 2)
        node.create_subscription(Float64MultiArray, "arm/commands", on_output, 100)
        node.create_subscription(JointState, "command", on_command, 100)
        ring.warm_up(show, outputs)
        for _ in range(WARM_UP_FRAMES + frames):
            show()

    starts = list(sent.items())[-frames:]
    answers = [(start, commands[stamp]) for stamp, start in starts if commands.get(stamp, np.inf) < outputs[-1]]
    print(f"{len(answers)} of {frames} frames were answered")
    for what, times in (
        ("command", [command - start for start, command in answers]),
        ("output", [outputs[bisect(outputs, command)] - start for start, command in answers]),
    ):
        median, most, worst = 1000 * np.percentile(times, [50, 99, 100])
        print(f"To the {what}: median {median:.1f} ms, 99% {most:.1f} ms, worst {worst:.1f} ms")


if __name__ == "__main__":
    typer.run(main)
