"""The tray in MuJoCo: fast, and with no ROS."""

import importlib
import math
import sys

import numpy as np
from numpy.typing import NDArray

from qual_agent.errors import needs_extra
from qual_agent.worlds.description import DIMENSIONS, JOINTS, expand
from qual_agent.worlds.tray import BLOCK, SimulatedTray, block_pose, joint_forces
from qual_agent.worlds.world import Command, Pose, Poses

with needs_extra("mujoco"):
    import mujoco


class MujocoWorld(SimulatedTray):
    """The paper's world. With a `margin` under 5 cm, the hand can push the block right off the tray."""

    def __init__(self, margin: float = DIMENSIONS.margin) -> None:
        self._model = mujoco.MjModel.from_xml_string(expand("world.urdf", margin=margin))
        # URDF has no words for these. The ends of travel are as stiff as the step allows, to be like Gazebo's.
        self._model.geom_friction[:, 0] = DIMENSIONS.surface_friction
        self._model.jnt_solref[:, 0] = 2 * DIMENSIONS.physics_step
        self._data = mujoco.MjData(self._model)
        self._slides = [self._data.joint(name) for name in JOINTS.values()]
        self._block = self._data.joint("block")
        self._camera: _Camera | None = None

    def step(self, command: Command) -> None:
        for slide, force in zip(self._slides, joint_forces(command), strict=True):
            slide.qfrc_applied[0] = force
        mujoco.mj_step(self._model, self._data, DIMENSIONS.substeps)

    def poses(self) -> Poses:
        block = self._block.qpos.tolist()
        x, y = (slide.qpos.item() + start for slide, start in zip(self._slides, DIMENSIONS.hand_start, strict=True))
        return Poses(Pose(x, y), {BLOCK: block_pose(block[:3], block[3:])})

    def place(self, block: str, pose: Pose) -> None:
        self._block.qpos[:] = pose.x, pose.y, 0, math.cos(pose.yaw / 2), 0, 0, math.sin(pose.yaw / 2)
        self._block.qvel[:] = 0

    def reset(self, hand: Pose) -> None:
        """Start afresh, with the hand at rest at a place. Nothing that follows depends on what went before."""
        mujoco.mj_resetData(self._model, self._data)
        self._slides[0].qpos[0], self._slides[1].qpos[0] = np.subtract((hand.x, hand.y), DIMENSIONS.hand_start)

    def frame(self) -> NDArray[np.uint8]:
        self._camera = self._camera or _Camera(self._model)
        return self._camera.render(self._data)

    def close(self) -> None:
        if self._camera is not None:
            self._camera.close()
            self._camera = None


class _Camera:
    """The overhead camera. MuJoCo's own Renderer needs a display, unless a variable was set before its import."""

    def __init__(self, model: mujoco.MjModel) -> None:
        width, height = DIMENSIONS.image_size
        half_view = math.atan(height * DIMENSIONS.pixel_size / 2 / DIMENSIONS.camera_height)
        model.vis.global_.fovy = 2 * math.degrees(half_view)
        model.vis.headlight.ambient[:] = model.vis.headlight.diffuse[:] = 0.5
        model.vis.headlight.specular[:] = 0
        self._model = model
        self._view = mujoco.MjvCamera()
        self._view.lookat[:], self._view.distance = (*DIMENSIONS.middle, 0), DIMENSIONS.camera_height
        self._view.azimuth, self._view.elevation = 90, -90
        self._shown = mujoco.MjvOption()
        self._shown.geomgroup[0] = False  # the collision shapes
        self._scene = mujoco.MjvScene(model, model.ngeom)
        self._viewport = mujoco.MjrRect(0, 0, width, height)

        self._gl = importlib.import_module("mujoco.egl" if sys.platform == "linux" else "mujoco.glfw").GLContext(
            width, height
        )
        self._gl.make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def render(self, data: mujoco.MjData) -> NDArray[np.uint8]:
        mujoco.mj_kinematics(self._model, data)
        mujoco.mjv_updateScene(
            self._model, data, self._shown, None, self._view, mujoco.mjtCatBit.mjCAT_ALL, self._scene
        )
        self._gl.make_current()
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        bottom_up_rgb = np.empty((self._viewport.height, self._viewport.width, 3), np.uint8)
        mujoco.mjr_readPixels(bottom_up_rgb, None, self._viewport, self._context)
        return np.ascontiguousarray(bottom_up_rgb[::-1, :, ::-1])

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()
