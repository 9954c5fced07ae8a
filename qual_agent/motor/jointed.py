"""An arm with revolute joints, whose tip is kept in a level plane."""

from typing import Any

import numpy as np

from qual_agent.errors import InputError, needs_extra, suggestion
from qual_agent.motor.guard import Vector, shorten
from qual_agent.motor.settings import MotorSettings

with needs_extra("arm"):
    import pinocchio

# The tip's place comes first, then its tilt, then staying near the start pose. In metres per radian.
TILT_WEIGHT, POSTURE_WEIGHT = 0.03, 0.001
RECOVERY_PER_SECOND = 2.0  # How fast an error of tilt or posture is taken out.
FASTEST_TILT = 0.3  # Radians a second.
MOST_TILT = np.radians(20)  # From the start pose. At the end of its reach an arm can only go on by tilting.
MOST_STRAY = 0.25  # The share of a step by which the tip may miss its aim, near a limit or a singularity.
NEGLIGIBLE_SPEED = 1e-3  # Metres a second.


class Kinematics:
    """Where the tip of the arm in a URDF is, seen from its base."""

    def __init__(self, settings: MotorSettings, urdf: str) -> None:
        try:
            self.model = model = pinocchio.buildModelFromXML(urdf)
        except (ValueError, RuntimeError) as error:
            raise InputError("The robot description is not valid URDF. Expand a xacro file first") from error
        self._data = model.createData()
        self._tip, self._offset = self._link(settings.tip or ""), np.array(settings.tip_offset)
        self._base = 0 if settings.base is None else self._link(settings.base)
        if model.frames[self._base].parentJoint != 0:
            raise InputError(f'The base "{settings.base}" must be a link that no joint moves')
        for name in settings.joints:
            if not model.existJointName(name):
                raise InputError(f'The robot description has no joint "{name}". {suggestion(name, model.names[1:])}')
        self.chain = [model.names[index] for index in model.supports[model.frames[self._tip].parentJoint][1:]]
        """The joints that move the tip."""
        if missing := [name for name in self.chain if name not in settings.joints]:
            raise InputError(f'The joint "{missing[0]}" moves the tip, so it must be among the joints')
        self.joints = [model.joints[model.getJointId(name)] for name in settings.joints]
        self._columns = [joint.idx_v for joint in self.joints]

    def hand(self, joints: Vector) -> Vector:
        return self.pose(joints)[0]

    def pose(self, joints: Vector) -> tuple[Vector, Vector]:
        """The tip's place and rotation."""
        pinocchio.framesForwardKinematics(self.model, self._data, self._configuration(joints))
        tip = self._data.oMf[self._base].actInv(self._data.oMf[self._tip])
        return tip.act(self._offset), tip.rotation.copy()

    def jacobian(self, joints: Vector) -> Vector:
        """The tip's linear and angular velocity for a unit speed of each joint."""
        rotation = self.pose(joints)[1]
        local = pinocchio.computeFrameJacobian(self.model, self._data, self._configuration(joints), self._tip)
        linear, angular = local[:3, self._columns], local[3:, self._columns]
        return np.vstack([rotation @ (linear - pinocchio.skew(self._offset) @ angular), rotation @ angular])

    def _configuration(self, joints: Vector) -> Any:
        # Pinocchio holds a continuous joint as a cosine and a sine, which integrating from neutral gives.
        turns = np.zeros(self.model.nv)
        turns[self._columns] = joints
        return pinocchio.integrate(self.model, pinocchio.neutral(self.model), turns)

    def _link(self, name: str) -> int:
        links = [frame.name for frame in self.model.frames if frame.type == pinocchio.FrameType.BODY]
        if name not in links:
            raise InputError(f'The robot description has no link "{name}". {suggestion(name, links)}')
        return int(self.model.getFrameId(name, pinocchio.FrameType.BODY))


class JointedArm(Kinematics):
    """Keeps the height and the tilt that the tip has in the start pose, within the joints' limits."""

    def __init__(self, settings: MotorSettings, urdf: str) -> None:
        super().__init__(settings, urdf)
        if missing := [name for name in self.chain if name not in settings.start]:
            raise InputError(f'The start pose lacks the joint "{missing[0]}". `qual-agent setup` records it')
        self._start = np.array([settings.start.get(name, 0.0) for name in settings.joints])
        self._moving = np.isin(settings.joints, self.chain)
        place, rotation = self.pose(self._start)
        self.height = float(place[2])
        self._upright = rotation[2]  # The tip's own axis that points up in the start pose.
        lower, upper, speeds = self.model.lowerPositionLimit, self.model.upperPositionLimit, self.model.velocityLimit
        self._lower = np.array([lower[joint.idx_q] if joint.nq == 1 else -np.inf for joint in self.joints])
        self._upper = np.array([upper[joint.idx_q] if joint.nq == 1 else np.inf for joint in self.joints])
        for name, ends in settings.joint_limits.items():
            index = settings.joints.index(name)
            self._lower[index], self._upper[index] = np.clip(ends, self._lower[index], self._upper[index])
        self._fastest = np.array(
            [min(speeds[joint.idx_v] or np.inf, settings.max_joint_speed) for joint in self.joints]
        )

    def move(self, joints: Vector, velocity: Vector, seconds: float) -> Vector:
        place, rotation = self.pose(joints)
        up = rotation @ self._upright
        righting = shorten(RECOVERY_PER_SECOND * np.array([up[1], -up[0]]), FASTEST_TILT)
        posture = shorten(RECOVERY_PER_SECOND * (self._start - joints) * self._moving, FASTEST_TILT)
        jacobian = self.jacobian(joints)
        rows = np.vstack([jacobian[:3], TILT_WEIGHT * jacobian[3:5], POSTURE_WEIGHT * np.eye(len(joints))])
        aims = np.concatenate([velocity, TILT_WEIGHT * righting, POSTURE_WEIGHT * posture])

        free = self._moving.copy()
        while True:
            rates = np.zeros(len(joints))
            rates[free] = np.linalg.lstsq(rows[:, free], aims, rcond=None)[0]
            after = joints + rates * seconds
            # A real joint reads a little past its limit, so only going further out is refused.
            stopped = ((after < self._lower) & (rates < 0)) | ((after > self._upper) & (rates > 0))
            if not stopped.any():
                break
            free &= ~stopped
        slowdown = max(1.0, float((np.abs(rates) / self._fastest).max()))
        moved = joints + rates * (seconds / slowdown)

        reached, rotation = self.pose(moved)
        stray = np.linalg.norm((reached - place) * slowdown - velocity * seconds)
        tilts_further = (rotation @ self._upright)[2] < min(np.cos(MOST_TILT), up[2])
        allowed = (MOST_STRAY * np.linalg.norm(velocity) + NEGLIGIBLE_SPEED) * seconds
        return joints if tilts_further or stray > allowed else moved
