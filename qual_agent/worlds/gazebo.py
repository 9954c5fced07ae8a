"""The tray in Gazebo, in lockstep: one command, one period of physics, one frame."""

import os
import secrets
import threading
import weakref
from collections import deque
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from qual_agent.cores import on_core
from qual_agent.errors import MissingExtraError, QualAgentError
from qual_agent.worlds.description import (
    ARM_MODEL,
    BLOCK_MODEL,
    CAMERA_TOPIC,
    DIMENSIONS,
    HAND_LINK,
    JOINTS,
    write_gazebo_world,
)
from qual_agent.worlds.tray import BLOCK, SimulatedTray, block_pose, joint_forces
from qual_agent.worlds.world import Command, Pose, Poses

try:
    from gz import common, sim, transport
    from gz.math import Pose3d, Vector3d
    from gz.msgs.image_pb2 import Image
except ImportError as error:
    raise MissingExtraError(
        "Gazebo 10's Python bindings are not installed. ./run installs them where micromamba, mamba or conda is."
    ) from error

FRAME_TIMEOUT = 120.0
"""Seconds. The first frame waits for the renderer to compile its shaders, which is slow on a busy machine."""
WARM_UP_STEPS, WARM_UP_WAIT = 8, 2.0
"""The renderer starts in a thread of its own, and steps that are taken before then never get a frame. So the world
first rests for some steps, with up to so many seconds for each frame. Their number is fixed, to keep runs the same."""
FRAMES_KEPT = 2
"""Gazebo can run a step's physics while it renders the step before, and gets no further ahead than that."""


class GazeboWorld(SimulatedTray):
    """The paper's world. Gazebo allows one for each process, and takes over SIGINT and SIGTERM as it starts."""

    def __init__(self, render_core: int | None = None) -> None:
        """`render_core` is a core to which the renderer's threads are kept."""
        # A partition of its own keeps this world's frames apart from those of any other Gazebo.
        os.environ["GZ_PARTITION"] = f"qual_agent_{secrets.token_hex(4)}"
        os.environ.setdefault("GZ_IP", "127.0.0.1")
        self.time_ns = 0
        """The simulated time, which is also the stamp of the frame."""
        self._forces = joint_forces({})
        self._placement: Pose | None = None
        self._substeps_left = 0
        self._images: deque[Image] = deque(maxlen=FRAMES_KEPT)
        self._arrived = threading.Condition()
        self._node = transport.Node()
        self._unsubscribed = threading.Event()
        listener = self._on_image
        weakref.finalize(listener, self._unsubscribed.set)
        self._node.subscribe(Image, CAMERA_TOPIC, listener)

        common.set_verbosity(1)
        # conda-forge's Gazebo finds none of its plugins from the root folder, which is where a container starts.
        with TemporaryDirectory() as folder, chdir(folder):
            file = write_gazebo_world(Path(folder), real_time=False)
            with on_core(render_core):  # The renderer starts here, and the threads of physics with the first step.
                self._fixture = sim.TestFixture(str(file))
            self._fixture.on_pre_update(self._before_physics)
            self._fixture.on_post_update(self._after_physics)
            self._fixture.finalize()
            self._server = self._fixture.server()
            for _ in range(WARM_UP_STEPS):
                self.step({})
                self.has_frame(WARM_UP_WAIT)
            self.frame()

    def step(self, command: Command) -> None:
        self._forces = joint_forces(command)
        self._substeps_left = DIMENSIONS.substeps
        self._server.run(True, DIMENSIONS.substeps, False)

    def poses(self) -> Poses:
        return self._poses

    def place(self, block: str, pose: Pose) -> None:
        self._placement = pose

    def frame(self, time_ns: int | None = None) -> NDArray[np.uint8]:
        """The picture of now, or of the moment before the last step."""
        if (image := self._image_at(time_ns or self.time_ns, FRAME_TIMEOUT)) is None:
            raise QualAgentError(f"Gazebo rendered no frame in {FRAME_TIMEOUT:.0f} s. It needs EGL or a display.")
        rgb = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.uint8)

    def has_frame(self, timeout: float = 0.0) -> bool:
        return self._image_at(self.time_ns, timeout) is not None

    def close(self) -> None:
        # A thread of Gazebo's that calls or frees the listener while Python exits aborts the process.
        self.has_frame(FRAME_TIMEOUT)
        self._node.unsubscribe(CAMERA_TOPIC)
        self._unsubscribed.wait(FRAME_TIMEOUT)

    def _image_at(self, time_ns: int, timeout: float) -> Any:
        def found() -> Any:
            stamps = ((image, image.header.stamp) for image in self._images)
            return next((image for image, stamp in stamps if stamp.sec * 10**9 + stamp.nsec >= time_ns), None)

        with self._arrived:
            return self._arrived.wait_for(found, timeout)

    def _on_image(self, image: Image) -> None:
        with self._arrived:
            self._images.append(image)
            self._arrived.notify_all()

    def _before_physics(self, info: Any, ecm: Any) -> None:
        if info.iterations == 1:
            world = sim.World(sim.world_entity(ecm))
            arm, self._block = (sim.Model(world.model_by_name(ecm, name)) for name in (ARM_MODEL, BLOCK_MODEL))
            self._joints = [sim.Joint(arm.joint_by_name(ecm, name)) for name in JOINTS.values()]
            self._hand_link = sim.Link(arm.link_by_name(ecm, HAND_LINK))
            self._block_link = sim.Link(self._block.link_by_name(ecm, BLOCK_MODEL))
        for joint, force in zip(self._joints, self._forces, strict=True):
            joint.set_force(ecm, [force])
        if (pose := self._placement) is not None:
            self._block.set_world_pose_cmd(ecm, Pose3d(pose.x, pose.y, 0, 0, 0, pose.yaw))
            # A block that is moved keeps its velocity.
            self._block_link.set_linear_velocity(ecm, Vector3d.ZERO)
            self._block_link.set_angular_velocity(ecm, Vector3d.ZERO)
            self._placement = None

    def _after_physics(self, info: Any, ecm: Any) -> None:
        self._substeps_left -= 1
        if self._substeps_left == 0:
            self.time_ns = round(info.sim_time.total_seconds() * 10**6) * 1000
            hand, block = self._hand_link.world_pose(ecm), self._block_link.world_pose(ecm)
            turn = block.rot()
            on_tray = block_pose((block.x(), block.y(), block.z()), (turn.w(), turn.x(), turn.y(), turn.z()))
            self._poses = Poses(Pose(hand.x(), hand.y()), {BLOCK: on_tray})
