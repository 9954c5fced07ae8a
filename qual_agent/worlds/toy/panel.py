"""A world with no block: a pointer on up to three axes, motors that press, and devices that depend on each other."""

from collections import deque
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from qual_agent.worlds.world import Command, Motors, Observation

EPISODE = 400  # steps after which everything is put back
Kind = Literal["latch", "toggle", "momentary", "dial"]
Place = tuple[tuple[float, float], ...]  # a range on each axis


@dataclass(frozen=True)
class Device:
    """A latch stays on, a toggle flips, a momentary one is on while it is worked, and a dial steps through 0, 1, 2."""

    name: str
    kind: Kind
    places: tuple[Place, ...] = ()  # the pointer must be in one of them, if there are any
    press: tuple[str, float] | None = None  # a motor, and the signed threshold that it must pass
    needs: str | None = None  # a device that must not be at 0
    delay: int = 0  # steps


class PanelWorld:
    """An `EpisodicWorld`. Motor `m0` moves the pointer along `x0`, from 0 to 1, and so on for each axis."""

    def __init__(self, axes: int, motors: int, devices: list[Device], seed: int):
        self._random = random = np.random.default_rng([seed, 3])
        self.devices = devices
        self.motors: Motors = {f"m{number}": (-1.0, 1.0) for number in range(motors)}
        self.continuous = [f"x{number}" for number in range(axes)]
        self.nominal = [device.name for device in devices]
        self._dead_bands = random.choice([0.0, 0.2, 0.4], axes)
        self._speeds = random.uniform(0.03, 0.06, axes) * random.choice([-1, 1], axes)
        self.reset()

    @staticmethod
    def draw(seed: int) -> "PanelWorld":
        """One to four motors and three to five devices, most of which work only after an earlier one."""
        random = np.random.default_rng([seed, 4])
        motors = 1 + seed % 4
        axes = int(random.integers(1, min(motors, 2) + 1)) if motors < 4 else int(random.integers(2, 4))
        per_axis = (7, 3, 2)[axes - 1]
        cells = [np.unravel_index(cell, [per_axis] * axes) for cell in random.permutation(per_axis**axes)]
        devices: list[Device] = []
        for number in range(int(random.integers(3, 6))):
            places = tuple(
                tuple(
                    ((at + random.uniform(0.05, 0.2)) / per_axis, (at + random.uniform(0.75, 0.9)) / per_axis)
                    for at in cell
                )
                for cell in (cells.pop() for _ in range(1 + (number < 2 and random.random() < 0.4)))
            )
            presses = motors > axes and random.random() < 0.7
            press = (
                (f"m{random.integers(axes, motors)}", random.choice([-1, 1]) * random.uniform(0.3, 0.7))
                if presses
                else None
            )
            lasting = [device.name for device in devices if device.kind in ("latch", "toggle")]
            devices.append(
                Device(
                    name=f"s{number}",
                    kind=get_args(Kind)[random.choice(4, p=[0.5, 0.25, 0.15, 0.1])],
                    places=() if press and random.random() < 0.15 else places,
                    press=press,
                    needs=lasting[-1] if lasting and random.random() < 0.7 else None,
                    delay=int(random.integers(3)),
                )
            )
        return PanelWorld(axes, motors, devices, seed)

    @property
    def goals(self) -> dict[str, tuple[str, int]]:
        """Each goal that is false at the start, with the variable and the value that it asks for."""
        dials = {f"{d.name} is {value}": (d.name, value) for d in self.devices if d.kind == "dial" for value in (1, 2)}
        return {f"{d.name} is true": (d.name, 1) for d in self.devices if d.kind != "dial"} | dials

    @property
    def ended(self) -> bool:
        return self._steps >= EPISODE

    def reset(self) -> None:
        self._steps = 0
        self._pointer = self._random.random(len(self.continuous))
        self._states = dict.fromkeys(self.nominal, 0)
        # Where the pointer happens to start flips nothing.
        self._worked = {
            d.name: deque([d.kind in ("toggle", "dial")] * (d.delay + 2), d.delay + 2) for d in self.devices
        }

    def observe(self) -> Observation:
        return dict(zip(self.continuous, self._pointer.tolist(), strict=True)) | self._states

    def step(self, command: Command) -> None:
        self._steps += 1
        efforts = np.array([command[f"m{axis}"] for axis in range(len(self.continuous))])
        live = np.sign(efforts) * np.maximum(np.abs(efforts) - self._dead_bands, 0) / (1 - self._dead_bands)
        self._pointer = np.clip(self._pointer + live * self._speeds, 0, 1)
        pointer, before = self._pointer.tolist(), dict(self._states)
        for device in self.devices:
            inside = (
                all(low < x < high for x, (low, high) in zip(pointer, place, strict=True)) for place in device.places
            )
            pressed = device.press is None or command[device.press[0]] / device.press[1] > 1
            worked = self._worked[device.name]
            worked.append(pressed and (not device.places or any(inside)) and bool(before.get(device.needs or "", 1)))
            state, began = before[device.name], worked[1] and not worked[0]
            after = {
                "latch": state or worked[1],
                "toggle": state ^ began,
                "momentary": worked[1],
                "dial": (state + began) % 3,
            }
            self._states[device.name] = int(after[device.kind])
