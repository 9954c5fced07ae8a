"""A tray world seen through other senses: noisy, late, blocked, renamed, rescaled, or among irrelevant variables."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from qual_agent.worlds.world import Command, Direction, Layout, Motors, Observation, Pose, Poses, TrayWorld


@dataclass(frozen=True)
class Disguise:
    noise: float = 0.0  # metres, standard deviation
    rounding: float = 0.0  # metres
    delay: int = 0  # steps
    lost: float = 0.0  # share of the readings
    whole_frames: bool = False  # readings are lost all together, not one by one
    irrelevant: int = 0  # variables that drift, swing, are pure noise or are constant, in turn
    shadow: float = 0.0  # metres to the right of the block, within which the arm hides it and all of a push to the left
    pixels: float = 0.0  # to the metre, with y down; 0 keeps metres
    opaque: bool = False  # meaningless names in another order, and motors from -1 to 1


class DisguisedWorld:
    """A `TrayWorld` around another."""

    def __init__(self, world: TrayWorld, disguise: Disguise, seed: int):
        self._world, self._disguise = world, disguise
        self._random = random = np.random.default_rng([seed, 2])
        extras = [f"extra_{number}" for number in range(disguise.irrelevant)]
        names = [*world.motors, *world.continuous, *world.nominal, *extras]
        aliases = [f"v{number}" for number in random.permutation(len(names))] if disguise.opaque else names
        self.aliases = dict(zip(names, aliases, strict=True))
        self._force = {name: span[1] if disguise.opaque else 1.0 for name, span in world.motors.items()}
        order = sorted if disguise.opaque else list
        spans = {self.aliases[m]: (s[0] / self._force[m], s[1] / self._force[m]) for m, s in world.motors.items()}
        self.motors: Motors = dict(order(spans.items()))
        self._measured = [self.aliases[name] for name in (*world.continuous, *extras)]
        self.continuous, self.nominal = order(self._measured), order(self.aliases[name] for name in world.nominal)
        flipped = np.array([name.endswith("_y") for name in world.continuous])
        self._scales = np.where(flipped, -1, 1) * disguise.pixels if disguise.pixels else np.ones(len(flipped))
        self._kinds, self._sizes = np.arange(len(extras)) % 4, 10 ** random.uniform(-2, 2, len(extras))
        self._rates, self._phases = 2 * math.pi / random.uniform(15, 900, len(extras)), random.normal(0, 3, len(extras))
        self._drift = np.zeros(len(extras))
        self._late: deque[Observation] = deque(maxlen=disguise.delay + 1)

    @property
    def layout(self) -> Layout:
        return self._world.layout

    def poses(self) -> Poses:
        return self._world.poses()

    def place(self, block: str, pose: Pose) -> None:
        self._world.place(block, pose)

    def goal(self, block: str, direction: Direction) -> str:
        name, word = self._world.goal(block, direction).split()
        if self._scales[list(self._world.continuous).index(name)] < 0:
            word = "increasing" if word == "decreasing" else "decreasing"
        return f"{self.aliases[name]} {word}"

    def step(self, command: Command) -> None:
        self._world.step({name: command[self.aliases[name]] * force for name, force in self._force.items()})

    def observe(self) -> Observation:
        disguise, random = self._disguise, self._random
        self._late.append(self._world.observe())
        true = self._late[0]
        if disguise.shadow and 0 < true["c_x"] < disguise.shadow and abs(true["c_y"]) < self.layout.contact:
            true = {**true, **dict.fromkeys(("b_x", "b_y", "c_x", "c_y", "d"), math.nan), "b_a": False}
        values = np.array([true[name] for name in self._world.continuous])
        values += random.normal(0, disguise.noise, len(values))
        if disguise.rounding:
            values = np.round(values / disguise.rounding) * disguise.rounding
        values = np.concatenate([values * self._scales, self._irrelevant()])
        values = np.where(random.random(1 if disguise.whole_frames else len(values)) < disguise.lost, np.nan, values)
        seen = dict(zip(self._measured, values.tolist(), strict=True))
        return seen | {self.aliases[name]: true[name] for name in self._world.nominal}

    def _irrelevant(self) -> np.ndarray:
        noise = self._random.normal(size=len(self._drift))
        self._drift += 0.1 * noise
        self._phases += self._rates
        values: np.ndarray = self._sizes * np.choose(self._kinds, [self._drift, np.sin(self._phases), noise, 1.0])
        return values
