"""Everything between a command and a set-point: whether the arm may move, and how."""

import math
from collections.abc import Mapping

import numpy as np

from qual_agent.errors import InputError
from qual_agent.motor.arms import Arm, Gantry
from qual_agent.motor.guard import Guard, Vector, shorten
from qual_agent.motor.joints import JointReadings
from qual_agent.motor.settings import TWIST_AXES, MotorSettings

# A command, a sight of the hand or a joint's position is stale after this. With one tick it is inside 0.25 s.
STALE_SECONDS = 0.18
TICK_SECONDS = 0.02
LONGEST_STEP_SECONDS = 0.1  # A late tick must not become a jump.
# How far the hand may be from its plane and its workspace, in metres, before it takes a person to bring it back.
MOST_OFF_COURSE = 0.03
MOST_LEAD = 0.03  # How far the set-points may run ahead of a hand that is slow or blocked, in metres.
MOST_SAG_METRES, MOST_SAG_RADIANS = 0.002, 0.06  # Of a sliding and of a revolute joint at rest.
JUMP_SPEEDS = 2.0  # A joint that seems to go this many times faster than it is ever told to is not believed.
LEVELLING_PER_SECOND = 4.0


class Drive:
    """Gives a set-point for each joint, or the six velocities of a twist, or None when there is nothing to send.

    Times are seconds on any one clock.
    """

    def __init__(self, settings: MotorSettings) -> None:
        self.settings = settings
        self.enabled = False
        self.stopped = False
        self.request = ""  # What a person has been asked to do before the arm goes on.
        fastest = settings.max_speed if settings.tip is None else settings.max_joint_speed
        self.joints = JointReadings(settings.joints, MOST_LEAD + JUMP_SPEEDS * fastest * STALE_SECONDS)
        self._guard = Guard(settings)
        self._gantry = Gantry(settings)
        self.arm: Arm | None = self._gantry if settings.tip is None else None
        """A jointed arm is set by whoever gets its description."""
        self._command: Vector | None = None
        self._commanded = self._hand_seen = -math.inf
        self._updated: float | None = None  # None while at rest and silent.
        self._velocity = self._still = np.zeros(len(settings.motors))
        self._target: Vector | None = None
        # Under velocities: where the joints last showed the hand moving, and how far it has been sent since.
        self._moved_at = self._lead = np.zeros(len(settings.motors) + 1)

    @property
    def streams(self) -> bool:
        """Whether `update` must be called every tick. A bare force changes only when a command comes or goes stale."""
        return bool(self.settings.joints) or self.settings.needs_camera or self.settings.quantity != "effort"

    def command(self, command: Mapping[str, float], now: float) -> None:
        """Take a command, or raise InputError."""
        self._command, self._commanded = self._guard.clamp(command), now

    def cancel(self) -> None:
        """Drop the command that is in force."""
        self._command = None

    def see_hand(self, now: float) -> None:
        self._hand_seen = now

    def hand(self, now: float) -> Vector | None:
        """Where the joints say that the hand is, if they do."""
        if self.arm is None or not self.joints.names or self.joints.older_than(STALE_SECONDS, now):
            return None
        return self.arm.hand(self.joints.positions)

    def obstacle(self, now: float) -> str:
        """Why the arm may not move, or nothing if it may."""
        if not self.enabled:
            return "it is not enabled"
        if self.stopped:
            return "it was told to stop"
        if self.arm is None:
            return f"no usable robot description has come on {self.settings.robot_description}"
        if stale := self.joints.older_than(STALE_SECONDS, now):
            return f"{self.settings.joint_states} has no fresh position for {', '.join(stale)}"
        if 0 <= now - self.joints.jumped < STALE_SECONDS:
            return f"the positions on {self.settings.joint_states} jump. Do two nodes publish them?"
        if self.settings.needs_camera and not 0 <= now - self._hand_seen < STALE_SECONDS:
            return "the camera is silent or frozen, or the hand is not seen"
        if (hand := self.hand(now)) is not None:
            if abs(hand[-1] - self.arm.height) > MOST_OFF_COURSE:
                return "the hand is not at its working height. Move the arm to its start pose"
            if self.settings.workspace and not self.settings.workspace.holds(hand[0], hand[1], MOST_OFF_COURSE):
                return "the hand is outside its workspace. Move the arm to its start pose"
        return self.request

    def update(self, now: float) -> Vector | None:
        """The set-point to send now. When the arm has to stop that is its rest, once, and then None."""
        hindered = bool(self.obstacle(now))
        if hindered or self._command is None or not 0 <= now - self._commanded < STALE_SECONDS:
            rest = self._rest()
            if not self.enabled or self.stopped:  # Other software may move the arm now.
                self._target = None
            return rest
        seconds = TICK_SECONDS if self._updated is None else min(max(now - self._updated, 0), LONGEST_STEP_SECONDS)
        hand = self.hand(now)
        if self.settings.quantity == "effort":
            setpoint = self._effort(self._command, hand)
        elif self.settings.quantity == "velocity":
            setpoint = self._velocities(self._command, hand, seconds)
        else:
            setpoint = self._positions(self._command, hand, seconds)
        self._updated = now
        return setpoint

    def _rest(self) -> Vector | None:
        was_moving = self._updated is not None
        self._command, self._updated, self._velocity = None, None, self._still
        if not was_moving:
            return None
        # Zeros would swing a position controller to its zero pose, and the measured pose would sag with each stop.
        if self.settings.quantity == "position":
            return self._target
        return self._spread(self._guard.effort(self._guard.rest) if self.settings.quantity == "effort" else self._still)

    def _effort(self, command: Vector, hand: Vector | None) -> Vector:
        velocity = None if hand is None else self.joints.velocities[self._gantry.axes]
        return self._spread(self._guard.effort(command, velocity, None if hand is None else hand[:-1]))

    def _velocities(self, command: Vector, hand: Vector | None, seconds: float) -> Vector:
        if self.arm is None or hand is None:
            self._velocity = self._guard.velocity(command, self._velocity, None, seconds)
            return self._spread(self._velocity)
        velocity = self._steer(self.arm, command, hand, seconds)
        rates = (self.arm.move(self.joints.positions, velocity, TICK_SECONDS) - self.joints.positions) / TICK_SECONDS
        # Only the joints tell where the workspace ends. If their readings have stuck, the arm must not run on.
        if np.linalg.norm(hand - self._moved_at) > MOST_SAG_METRES:
            self._moved_at, self._lead = hand, 0 * hand
        if not rates.any() or _too_far_ahead(self._lead, velocity):
            self._velocity, velocity, rates = self._still, 0 * velocity, 0 * rates
        self._lead = self._lead + velocity * seconds
        return self._spread(velocity) if self.settings.output == "twist" else rates

    def _positions(self, command: Vector, hand: Vector | None, seconds: float) -> Vector:
        if self.arm is None or hand is None:
            raise InputError("positions need the joints")
        # The target is carried on from the last one. Rebuilt from sagging joints, it would sink to the table.
        if self._target is None or (self._updated is None and self._was_moved(self._target)):
            self._target = self.joints.positions.copy()
        aim = self.arm.hand(self._target)
        velocity = self._steer(self.arm, command, aim, seconds)
        moved = self._target if _too_far_ahead(aim - hand, velocity) else self.arm.move(self._target, velocity, seconds)
        if moved is self._target:
            self._velocity = self._still
        self._target = moved
        return moved

    def _was_moved(self, target: Vector) -> bool:
        """Whether the joints are further from the last target than sag and backlash explain."""
        most = MOST_SAG_METRES if self.settings.tip is None else MOST_SAG_RADIANS
        return bool(np.abs(target - self.joints.positions).max() > most)

    def _steer(self, arm: Arm, command: Vector, hand: Vector, seconds: float) -> Vector:
        self._velocity = self._guard.velocity(command, self._velocity, hand[:-1], seconds)
        top = self.settings.max_speed
        climb = np.clip(LEVELLING_PER_SECOND * (arm.height - hand[-1]), -top / 2, top / 2)
        return shorten(np.append(self._velocity, climb), top)

    def _spread(self, values: Vector) -> Vector:
        """A set-point that is `values` on the motors' axes, and zero elsewhere."""
        if self.settings.output == "twist":
            return np.append(values, np.zeros(TWIST_AXES))[:TWIST_AXES]
        setpoint = np.zeros(len(self.settings.joints or self.settings.motors))
        setpoint[self._gantry.axes] = values
        return setpoint


def _too_far_ahead(lead: Vector, velocity: Vector) -> bool:
    return bool(np.linalg.norm(lead) > MOST_LEAD and lead @ velocity > 0)
