"""A robot's variables, and the translation between dictionaries of them and rows of numbers."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qual_agent.errors import InputError, suggestion
from qual_agent.learner.qualitative.arrays import Floats

MAX_VARIABLES = 500
MAX_MOTORS = 16
MAX_NAME_LENGTH = 200
MAX_MAGNITUDE = 1e100  # a larger reading is a sensor's fault, and its square would overflow

Observation = Mapping[str, float | None]
Command = dict[str, float]


@dataclass(frozen=True)
class Motor:
    """The range of a motor's commands, and the command at which it does nothing."""

    low: float
    high: float
    rest: float = 0.0

    def end(self, sign: int) -> float:
        """The strongest command on one side of rest."""
        return self.high if sign > 0 else self.low


class Variables:
    """The names of a robot's variables. A row holds the continuous ones, then the nominal ones, then the motors."""

    def __init__(self, motors: Mapping[str, Sequence[float]], continuous: Sequence[str], nominal: Sequence[str]):
        if isinstance(continuous, str) or isinstance(nominal, str) or not isinstance(motors, Mapping):
            raise InputError("continuous and nominal are lists of names, and motors maps each name to its range")
        self.continuous = tuple(continuous)
        self.nominal = tuple(nominal)
        self.sensed = self.continuous + self.nominal
        self.names = self.sensed + tuple(motors)
        self._check_names(len(motors))
        self.motors = {name: _motor(name, limits) for name, limits in motors.items()}
        self.column = {name: index for index, name in enumerate(self.names)}
        self.motor_index = {name: index for index, name in enumerate(self.motors)}
        self.rest: Floats = np.array([motor.rest for motor in self.motors.values()])
        self.low: Floats = np.array([motor.low for motor in self.motors.values()])
        self.high: Floats = np.array([motor.high for motor in self.motors.values()])

    def read(self, observation: Observation) -> Floats:
        """The sensed part of a row. What is missing or not finite is NaN, and other names are ignored."""
        readings = _numbers(observation, self.sensed, "observation")
        for name, value in zip(self.nominal, readings[len(self.continuous) :].tolist(), strict=True):
            if not (value.is_integer() or math.isnan(value)):
                raise InputError(f'"{name}" is nominal, so it takes true, false or a whole number, not {value}')
        return readings

    def read_command(self, command: Observation) -> Floats:
        """The motor part of a row, within the motors' ranges. What is missing or not finite is NaN."""
        return np.clip(_numbers(command, tuple(self.motors), "command"), self.low, self.high)

    def command(self, values: Floats) -> Command:
        return dict(zip(self.motors, np.minimum(np.maximum(values, self.low), self.high).tolist(), strict=True))

    def require(self, name: str) -> None:
        if name not in self.column:
            raise InputError(f'"{name}" is no variable. {suggestion(str(name), self.names)}')

    def _check_names(self, motors: int) -> None:
        if not 1 <= motors <= MAX_MOTORS:
            raise InputError(f"An agent needs 1 to {MAX_MOTORS} motors, not {motors}")
        if not 1 <= len(self.sensed) <= MAX_VARIABLES:
            raise InputError(f"An agent needs 1 to {MAX_VARIABLES} sensed variables, not {len(self.sensed)}")
        for name in self.names:
            if not isinstance(name, str) or not 1 <= len(name) <= MAX_NAME_LENGTH:
                raise InputError(f"A variable's name is text of 1 to {MAX_NAME_LENGTH} characters, not {name!r:.60}")
        name, count = Counter(self.names).most_common(1)[0]
        if count > 1:
            raise InputError(f'"{name}" names more than one variable')


def _motor(name: str, limits: Sequence[float]) -> Motor:
    try:
        motor = Motor(*map(float, limits))
    except (TypeError, ValueError) as error:
        raise InputError(f'Motor "{name}" needs (low, high) or (low, high, rest), not {limits!r}') from error
    if not -MAX_MAGNITUDE < motor.low < motor.high < MAX_MAGNITUDE:
        raise InputError(f'Motor "{name}" needs a finite range with low below high, not {limits!r}')
    if not motor.low <= motor.rest <= motor.high:
        raise InputError(f'Motor "{name}" rests at {motor.rest:g}, outside its range. Give it as (low, high, rest)')
    return motor


def _numbers(values: Observation, names: tuple[str, ...], what: str) -> Floats:
    if not isinstance(values, Mapping):
        raise InputError(f"The {what} must map names to numbers, not be a {type(values).__name__}")
    if values and values.keys().isdisjoint(names):
        raise InputError(f"The {what} has none of the expected names. {suggestion(str(next(iter(values))), names)}")
    numbers = []
    for name in names:
        value = values.get(name)
        try:
            number = math.nan if value is None else float(value)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f'"{name}" in the {what} must be a number, not {value!r:.60}') from error
        numbers.append(number if abs(number) < MAX_MAGNITUDE else math.nan)
    return np.array(numbers)
