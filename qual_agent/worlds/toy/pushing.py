"""A hand and blocks on a plane, in plain arithmetic. Points are complex numbers, in metres."""

import cmath
import math
from dataclasses import dataclass
from itertools import permutations

from qual_agent.worlds.tray import goal_text
from qual_agent.worlds.world import Command, Layout, Motors, Observation, Pose, Poses

SUBSTEPS = 4
PERIOD = 0.05  # seconds a step
FORCE = 500.0


@dataclass
class Physics:
    """The defaults are close to the paper's task. They may be changed while the world runs."""

    hand_size: float = 0.05
    block_size: float = 0.06
    round: bool = False
    speed: float = 0.25  # metres a second at full force
    lag: float = 0.125  # seconds for the hand to gather most of its speed
    dead_bands: tuple[float, float] = (0.6, 0.6)  # shares of full force
    signs: tuple[int, int] = (1, 1)
    turn: float = 0.0  # radians between the motors' axes and the camera's
    grip: float = 0.4  # coefficient of friction between what pushes and what is pushed
    braking: float = 5.0  # metres a second squared, at which a free block slows
    blocks: tuple[str, ...] = ("b",)
    start: tuple[float, float] = (0.0, 0.15)


class PushingWorld:
    """A `TrayWorld` with the paper's variables."""

    motors: Motors = dict.fromkeys(("u_x", "u_y"), (-FORCE, FORCE))
    goal = staticmethod(goal_text)

    def __init__(self, physics: Physics):
        self.physics = physics
        self._prefixes = {name: "" if name == "b" else f"{name}_" for name in physics.blocks}
        each = [(f"{name}_x", f"{name}_y", f"{p}c_x", f"{p}c_y", f"{p}d") for name, p in self._prefixes.items()]
        self._names = dict(zip(physics.blocks, each, strict=True))
        self.continuous = ("h_x", "h_y", *(name for names in each for name in names))
        self.nominal = ("h_a", *(f"{name}_a" for name in physics.blocks))
        self._hand, self._joint_speeds = complex(*physics.start), [0.0, 0.0]
        self._places = {name: complex(0.13 - 0.26 * n, 0.22 - 0.14 * n) for n, name in enumerate(physics.blocks)}
        self._speeds = dict.fromkeys(physics.blocks, 0j)

    @property
    def layout(self) -> Layout:
        return Layout((-0.2, 0.2), (0.0, 0.3), self.physics.hand_size, self.physics.block_size)

    def poses(self) -> Poses:
        blocks = {name: Pose(place.real, place.imag) for name, place in self._places.items()}
        return Poses(Pose(self._hand.real, self._hand.imag), blocks)

    def place(self, block: str, pose: Pose) -> None:
        self._places[block], self._speeds[block] = complex(pose.x, pose.y), 0j

    def observe(self) -> Observation:
        seen: Observation = {"h_x": self._hand.real, "h_y": self._hand.imag, **dict.fromkeys(self.nominal, True)}
        contact = (self.physics.hand_size + self.physics.block_size) / 2
        for name, place in self._places.items():
            offset = self._hand - place
            square_gap = math.hypot(max(abs(offset.real) - contact, 0), max(abs(offset.imag) - contact, 0))
            gap = max(abs(offset) - contact, 0) if self.physics.round else square_gap
            seen.update(zip(self._names[name], (place.real, place.imag, offset.real, offset.imag, gap), strict=True))
        return seen

    def step(self, command: Command) -> None:
        physics, tick = self.physics, PERIOD / SUBSTEPS
        for _ in range(SUBSTEPS):
            velocity = self._move_hand(command, tick)
            for name, speed in self._speeds.items():
                if speed:
                    self._speeds[name] = speed = speed * max(1 - physics.braking * tick / abs(speed), 0)
                    self._places[name] += speed * tick
                self._push(self._hand, velocity, name, (physics.hand_size + physics.block_size) / 2)
            for pusher, pushed in permutations(self._places, 2):
                if abs(self._speeds[pusher]) > abs(self._speeds[pushed]):
                    self._push(self._places[pusher], self._speeds[pusher], pushed, physics.block_size)

    def _move_hand(self, command: Command, tick: float) -> complex:
        physics, axes = self.physics, cmath.rect(1, self.physics.turn)
        for joint, motor in enumerate(self.motors):
            friction, speed = physics.dead_bands[joint], self._joint_speeds[joint]
            force, share = physics.signs[joint] * command[motor] / FORCE, min(tick / physics.lag, 1)
            free = speed + share * (force * physics.speed / (1 - friction) - speed)
            drag = share * friction * physics.speed / (1 - friction)
            self._joint_speeds[joint] = math.copysign(max(abs(free) - drag, 0), free)
        aim = self._hand + complex(*self._joint_speeds) * axes * tick
        reached = complex(min(max(aim.real, -0.2), 0.2), min(max(aim.imag, 0.0), 0.3))
        velocity, self._hand = (reached - self._hand) / tick, reached
        if reached != aim:
            self._joint_speeds = [(velocity / axes).real, (velocity / axes).imag]
        return velocity

    def _push(self, place: complex, velocity: complex, block: str, contact: float) -> None:
        offset = self._places[block] - place
        if self.physics.round:
            normal, depth = offset / (abs(offset) or 1), contact - abs(offset)
        else:
            wide = abs(offset.real) > abs(offset.imag)
            normal = complex(math.copysign(1, offset.real), 0) if wide else complex(0, math.copysign(1, offset.imag))
            depth = contact - max(abs(offset.real), abs(offset.imag))
        if depth > 0:
            relative = (velocity - self._speeds[block]) / normal
            closing, grip = max(relative.real, 0), self.physics.grip
            sideways = min(max(relative.imag, -grip * closing), grip * closing)
            self._places[block] += normal * complex(depth, depth * sideways / (closing or 1))
            self._speeds[block] += normal * complex(closing, sideways)
