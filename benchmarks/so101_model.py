"""The SO-101's published model in MuJoCo, on a tray with a block, with a cheap arm's faults and a webcam's."""

import importlib
import re
import sys
from pathlib import Path

import cv2
import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

PACKAGE = Path("share", "example-robot-data")
URDF = Path("robots", "so_arm_description", "urdf", "so101.urdf")
JOINTS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]
FINGERS = ("wrist_roll_follower", "moving_jaw")

# In metres from the arm's base: x is forward and y is left.
REACH_X, REACH_Y, TRAY_MARGIN = (0.11, 0.28), (-0.12, 0.12), 0.09
BLOCK_SIZE = 0.03
PHYSICS_SECONDS = 1 / 300
STIFFNESS, DAMPING, ARMATURE = 18.0, 0.6, 0.03  # A hobby servo, in N m/rad, N m s/rad and kg m². Gravity makes it sag.
LAG_SECONDS = 0.08
BACKLASH = np.radians(0.5)  # In all, and unseen by the encoder.
ENCODER_STEP = 2 * np.pi / 4096
WIDTH, HEIGHT, CAMERA_DISTANCE, CAMERA_TILT_DEGREES = 640, 480, 0.55, 45
NOISE_LEVELS = 3.0
SLICE_METRES = 0.008  # MuJoCo collides convex hulls, so each finger is cut into slices.


def find_models() -> Path:
    """The folder of the example-robot-data package."""
    for folder in sys.path:
        if (found := Path(folder, "cmeel.prefix", PACKAGE)).is_dir():
            return found
    raise SystemExit("The SO-101's model is missing: pip install --no-deps example-robot-data, or give --models")


def _triangles(path: Path) -> Array:
    facet = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])
    return np.frombuffer(path.read_bytes(), facet, offset=84)["corners"].astype(float)


def _coarsened(triangles: Array, cell: float) -> tuple[Array, Array]:
    """Vertices and faces, with the vertices in each cell of a grid merged."""
    corners = triangles.reshape(-1, 3)
    _, merged = np.unique(np.round(corners / cell), axis=0, return_inverse=True)
    vertices = (
        np.column_stack([np.bincount(merged.ravel(), axis) for axis in corners.T])
        / np.bincount(merged.ravel())[:, None]
    )
    faces = merged.reshape(-1, 3)
    return vertices, np.unique(faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)], axis=0)


def _slices(triangles: Array) -> list[Array]:
    points = np.linspace(triangles, np.roll(triangles, 1, axis=1), 12).reshape(-1, 3)
    along = points[:, np.ptp(points, axis=0).argmax()]
    starts = np.arange(along.min(), along.max() - 0.001, SLICE_METRES)
    return [np.unique(points[(along >= start) & (along <= start + SLICE_METRES)].round(4), axis=0) for start in starts]


def build(models: Path, mesh_cell: float) -> mujoco.MjModel:
    """The scene. Meshes are drawn with their detail below `mesh_cell` merged, as software rendering is slow."""
    text = re.sub(r"<collision>.*?</collision>", "", (models / URDF).read_text(), flags=re.DOTALL)
    options = '<mujoco><compiler discardvisual="false" fusestatic="false" strippath="false"/></mujoco></robot>'
    spec = mujoco.MjSpec.from_string(
        text.replace("package://example-robot-data", str(models)).replace("</robot>", options)
    )
    spec.option.timestep, spec.option.integrator = PHYSICS_SECONDS, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone, spec.option.noslip_iterations = mujoco.mjtCone.mjCONE_ELLIPTIC, 2
    spec.visual.global_.offwidth, spec.visual.global_.offheight, spec.visual.quality.offsamples = WIDTH, HEIGHT, 0
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.45] * 3, [0.5] * 3
    spec.visual.headlight.specular = [0.0] * 3

    triangles = {mesh.name: _triangles(Path(mesh.file)) for mesh in spec.meshes}
    for mesh in spec.meshes:
        vertices, faces = _coarsened(triangles[mesh.name], mesh_cell)
        mesh.file, mesh.uservert, mesh.userface = "", vertices.ravel(), faces.ravel()
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX
    for geom in list(spec.geoms):
        if not geom.meshname.startswith(FINGERS):
            geom.contype = 1
            continue
        for index, points in enumerate(_slices(triangles[geom.meshname])):
            hull = spec.add_mesh(name=f"{geom.meshname}_{index}", uservert=points.ravel(), maxhullvert=48)
            geom.parent.add_geom(
                type=geom.type,
                meshname=hull.name,
                pos=geom.pos,
                quat=geom.quat,
                conaffinity=0,
                group=3,
                friction=[0.4, 0, 0],
            )
    for name in JOINTS:
        spec.joint(name).armature = ARMATURE
        spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(STIFFNESS, DAMPING)

    box, middle = mujoco.mjtGeom.mjGEOM_BOX, np.mean([REACH_X, REACH_Y], axis=1)
    half = np.ptp([REACH_X, REACH_Y], axis=1) / 2 + TRAY_MARGIN
    spec.worldbody.add_geom(
        type=box, pos=[*middle, -0.0124], size=[*half, 0.0124], rgba=[0.8, 0.76, 0.7, 1], friction=[0.4, 0, 0]
    )
    block = spec.worldbody.add_body(name="block", pos=[0.24, 0.07, BLOCK_SIZE / 2])
    block.add_freejoint(name="block")
    block.add_geom(type=box, size=[BLOCK_SIZE / 2] * 3, mass=0.02, rgba=[0.15, 0.3, 0.85, 1], friction=[0.4, 0, 0])
    return spec.compile()


class Servos:
    """Position control with lag and backlash."""

    def __init__(self, data: mujoco.MjData) -> None:
        self._data = data
        self._addresses = [data.model.joint(name).qposadr[0] for name in JOINTS]

    def pose(self, joints: Array) -> None:
        """Put the arm somewhere at once, as a person would with the power off."""
        self._data.qpos[self._addresses] = self._data.ctrl[:] = joints
        self.target, self._lagged = joints.copy(), joints.copy()

    def advance(self) -> None:
        self._lagged += (self.target - self._lagged) * (PHYSICS_SECONDS / LAG_SECONDS)
        self._data.ctrl[:] = np.clip(self._data.ctrl, self._lagged - BACKLASH / 2, self._lagged + BACKLASH / 2)

    def read(self) -> Array:
        positions = self._data.qpos[self._addresses] + self._lagged - self._data.ctrl
        return np.round(positions / ENCODER_STEP) * ENCODER_STEP


class Webcam:
    """On a tripod, facing the arm, a little to one side."""

    def __init__(self, model: mujoco.MjModel, random: np.random.Generator) -> None:
        self._model, self._random = model, random
        self._view = mujoco.MjvCamera()
        self._view.lookat[:], self._view.distance = (np.mean(REACH_X), 0, 0.02), CAMERA_DISTANCE
        self._view.azimuth, self._view.elevation = 180 + random.uniform(-8, 8), CAMERA_TILT_DEGREES - 90
        self._scene, self._viewport = mujoco.MjvScene(model, model.ngeom), mujoco.MjrRect(0, 0, WIDTH, HEIGHT)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = True
        self._gl = importlib.import_module("mujoco.egl").GLContext(WIDTH, HEIGHT)
        self._gl.make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._noise = random.normal(0, NOISE_LEVELS, (2 * HEIGHT, WIDTH, 3)).round().astype(np.int8)

    def shoot(self, data: mujoco.MjData) -> NDArray[np.uint8]:
        mujoco.mj_kinematics(self._model, data)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self._model, data, mujoco.MjvOption(), None, self._view, everything, self._scene)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        bottom_up = np.empty((HEIGHT, WIDTH, 3), np.uint8)
        mujoco.mjr_readPixels(bottom_up, None, self._viewport, self._context)
        frame = cv2.GaussianBlur(cv2.cvtColor(cv2.flip(bottom_up, 0), cv2.COLOR_RGB2BGR), (3, 3), 0)
        return cv2.add(frame, self._noise[self._random.integers(HEIGHT) :][:HEIGHT], dtype=cv2.CV_8U)

    def click(self, point: Array) -> Array:
        """Where a person would click on a point of the last frame, give or take a pixel."""
        eye = mujoco.mjv_averageCamera(*self._scene.camera)
        right, up, ahead = np.array([np.cross(eye.forward, eye.up), eye.up, eye.forward]) @ (point - eye.pos)
        focal = HEIGHT / 2 * eye.frustum_near / eye.frustum_top
        return (
            (WIDTH / 2 - 0.5, HEIGHT / 2 - 0.5) + focal * np.array([right, -up]) / ahead + self._random.normal(0, 1, 2)
        )

    def close(self) -> None:
        self._context.free()
        self._gl.free()
