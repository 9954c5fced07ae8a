# mypy: allow-untyped-calls
"""Gazebo in lockstep: one frame, one command, one step."""

import math
import time

from geometry_msgs.msg import PoseArray, TransformStamped
from pydantic import BaseModel, Field
from rclpy.node import Node
from rosgraph_msgs.msg import Clock as ClockMessage
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray, Header

from qual_agent.errors import InputError
from qual_agent.ros.images import image_message
from qual_agent.ros.named_values import to_stamp
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import every, run_node
from qual_agent.ros.topics import RELIABLE, listen
from qual_agent.ros.truth import read_pose, truth_messages
from qual_agent.worlds.description import DIMENSIONS, JOINTS
from qual_agent.worlds.tray import BLOCK

WATCH_SECONDS = 0.25
REPEAT_PERIODS = 2
"""How much later a repeated frame is stamped. More than one, so that the experimenter can tell it from a step."""


class SimulatorSettings(BaseModel, extra="forbid"):
    lockstep: bool = Field(True, description="Wait for each frame's command. Otherwise run in real time.")
    wait_for_experimenter: bool = Field(False, description="In lockstep, also wait for each frame's `proceed`.")
    overlap: bool = Field(
        False, description="In lockstep, render a frame while the last is being answered. Commands act a step later."
    )
    patience: float = Field(
        5.0, ge=0.1, description="Seconds after which an unanswered frame is sent again, for a node that restarted."
    )
    render_core: int | None = Field(None, ge=0, description="The renderer's core. Default: any.")


class SimulatorNode(Node):
    def __init__(self) -> None:
        super().__init__("simulator")
        self.settings = declare_settings(self, SimulatorSettings)
        from qual_agent.worlds.gazebo import GazeboWorld  # Here, so that its absence is one line and no traceback.

        self.world = GazeboWorld(self.settings.render_core)
        self.command = dict.fromkeys(JOINTS, 0.0)
        self.periods = 0
        self.stepped = self.repeated = False

        self.images = self.create_publisher(Image, "image", RELIABLE)
        self.truth = self.create_publisher(TransformStamped, "truth", RELIABLE)
        self.clock = self.create_publisher(ClockMessage, "/clock", RELIABLE)
        listen(self, Float64MultiArray, "arm/commands", self._on_forces)
        listen(self, PoseArray, "proceed", self._on_proceed)
        if self.settings.lockstep:
            every(self, WATCH_SECONDS, self._watch)
        else:
            every(self, DIMENSIONS.period, self._step)
        self._present()

    def destroy_node(self) -> None:
        self.world.close()
        super().destroy_node()

    def _on_forces(self, message: Float64MultiArray) -> None:
        if len(message.data) != len(JOINTS) or not all(map(math.isfinite, message.data)):
            raise InputError(f"the arm takes {len(JOINTS)} finite forces")
        self.command = dict(zip(JOINTS, message.data, strict=True))
        self.answered = True
        self._step_if_due()

    def _on_proceed(self, message: PoseArray) -> None:
        if message.poses:
            place = read_pose(message.poses[0])
            if not all(map(math.isfinite, place)):
                raise InputError("the block's place is not finite")
            self.world.place(BLOCK, place)
        if message.header.stamp == self.stamp:
            self.cleared = True
            self._step_if_due()

    def _step_if_due(self) -> None:
        if self.settings.lockstep and self.answered and self.cleared and not self.repeated:
            self._step()

    def _watch(self) -> None:
        # The arm's commands carry no stamp. So after a repeat, late answers to the first showing get time to arrive.
        waited = time.monotonic() - self.shown_at
        if self.answered and self.cleared:
            self._step()
        elif waited > (self.settings.patience if self.stepped else WATCH_SECONDS):
            self.repeated = True
            self._show(REPEAT_PERIODS)

    def _step(self) -> None:
        self.stepped, self.repeated = True, False
        if not self.settings.overlap:
            self.world.step(self.command)
        self._present()

    def _present(self) -> None:
        moment, self.poses = self.world.time_ns, self.world.poses()
        # The next step and the showing of this frame give the same in either order, so neither waits for the other.
        step_first = self.settings.overlap and not self.world.has_frame()
        if step_first:
            self.world.step(self.command)
        self.frame = self.world.frame(moment)
        self._show(1)
        if self.settings.overlap and not step_first:
            self.world.step(self.command)

    def _show(self, periods: int) -> None:
        self.periods += periods
        self.stamp = to_stamp(self.periods * DIMENSIONS.period)
        self.images.publish(image_message(self.frame, Header(stamp=self.stamp, frame_id="camera")))
        # The rest is sent while perception is at work.
        self.clock.publish(ClockMessage(clock=self.stamp))
        for message in truth_messages(self.poses, self.stamp):
            self.truth.publish(message)
        self.answered, self.cleared = False, not self.settings.wait_for_experimenter
        self.shown_at = time.monotonic()


def main() -> None:
    run_node(SimulatorNode)


if __name__ == "__main__":
    main()
