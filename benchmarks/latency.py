"""From a 640×480 frame to the motor's output, across three processes: python -m benchmarks.latency

This process is the camera and the arm. Times are the middleware's own stamps of when each message was sent.
"""

import os
import secrets
import signal
import subprocess
import sys
import time
from bisect import bisect
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray, Header

from benchmarks import toy_arm
from qual_agent.ros.bench import open_bench
from qual_agent.ros.images import image_message
from qual_agent.ros.named_values import to_seconds, to_stamp
from qual_agent.share import share_path

FRAME_SECONDS, WIDTH, WARM_UP_FRAMES = 0.05, 640, 40


def main(frames: int = 1200, profile: bool = True) -> None:
    """--no-profile leaves out the camera's Fast DDS profile, config/large_frames.xml."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    namespace = f"/latency_{secrets.token_hex(4)}"
    with ExitStack() as closing:
        folder = Path(closing.enter_context(TemporaryDirectory()))
        config = toy_arm.write_config(folder, WIDTH, interface="position", joint_states="toy_states")
        for node, *more in (
            ["perception"],
            ["learner", "-p", f"agent:={folder}/agent.json"],
            ["motor", "-p", "enabled:=true"],
        ):
            arguments = [
                "--ros-args",
                "--log-level",
                "error",
                "-r",
                f"__ns:={namespace}",
                "-p",
                f"config:={config}",
                *more,
            ]
            process = closing.enter_context(
                subprocess.Popen([sys.executable, "-m", f"qual_agent.ros.nodes.{node}", *arguments])
            )
            closing.callback(process.send_signal, signal.SIGINT)
        if profile:
            os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(share_path("config", "large_frames.xml"))
        bench = closing.enter_context(open_bench(namespace))
        positions, sent, commands, outputs = [*toy_arm.MIDDLE, 0.0], [], {}, []

        def on_output(message: Float64MultiArray, info: dict) -> None:
            positions[:] = message.data
            outputs.append(info["source_timestamp"] / 1e9)

        def on_command(message: JointState, info: dict) -> None:
            commands[round(to_seconds(message.header.stamp), 3)] = info["source_timestamp"] / 1e9

        camera, joints = (
            bench.node.create_publisher(Image, "image", 2),
            bench.node.create_publisher(JointState, "toy_states", 2),
        )
        bench.node.create_subscription(Float64MultiArray, "arm/commands", on_output, 100)
        bench.node.create_subscription(JointState, "command", on_command, 100)
        deadline = time.monotonic() + 60
        while len(sent) < WARM_UP_FRAMES + frames:
            if not outputs and time.monotonic() > deadline:
                raise SystemExit("The nodes never moved the arm")
            joints.publish(JointState(name=toy_arm.GANTRY_JOINTS, position=positions))
            message = image_message(toy_arm.picture(positions[:2], width=WIDTH), Header())
            message.header.stamp = to_stamp(now := round(time.time(), 3))
            if outputs:
                sent.append((now, time.time()))
            camera.publish(message)
            time.sleep(FRAME_SECONDS / 2)  # Out of the nodes' way, as a camera would be.
            bench.wait(seconds=FRAME_SECONDS / 2)

    answers = [(start, bisect(outputs, commands[stamp])) for stamp, start in sent[WARM_UP_FRAMES:] if stamp in commands]
    times = 1000 * np.array([outputs[index] - start for start, index in answers if index < len(outputs)])
    median, most, worst = np.percentile(times, [50, 99, 100])
    print(f"{len(times)} of {frames} frames answered: median {median:.1f} ms, 99% {most:.1f} ms, worst {worst:.1f} ms")


if __name__ == "__main__":
    typer.run(main)
