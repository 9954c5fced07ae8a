"""A recording, with what an agent needs to be told about the robot that made it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from qual_agent.errors import FileError, InputError, suggestion
from qual_agent.recordings.survey import survey
from qual_agent.recordings.table import TIME, Columns, read_table
from qual_agent.recordings.timeline import LOST_AFTER, Entry, Step, steps_of
from qual_agent.worlds.description import JOINTS
from qual_agent.worlds.world import Motors, rest_command

BAG_FILES = (".mcap", ".db3")
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
SLOWEST_PERIOD = 2.0
"""Seconds. In a CSV file, a longer one is more likely to be in milliseconds."""


class Recording:
    """A bag or a CSV file. It is read afresh for each pass and never held, so its length costs no memory.

    Each of `motors` is NAME, NAME=LOW:HIGH or NAME=LOW:HIGH:REST. What is not given comes from the recording: a
    motor's range is the one that was used, and variables that are only ever 0 or 1 are nominal. `time` is a
    CSV file's clock, as NAME or NAME=UNIT.
    """

    def __init__(
        self,
        path: Path,
        *,
        motors: Sequence[str] = (),
        nominal: Sequence[str] = (),
        ignore: Sequence[str] = (),
        period: float | None = None,
        namespace: str | None = None,
        time: str | None = None,
    ) -> None:
        if period is not None and not period > 0:
            raise InputError(f"The period is in seconds and must be above 0, unlike {period}")
        if not path.exists():
            raise FileError(f"There is no file or folder {path}")
        if path.is_dir() and not (path / "metadata.yaml").is_file():
            advice = "If its recorder was killed, give the .mcap or .db3 file in it"
            raise FileError(f"{path} is no bag's folder, which has a metadata.yaml. {advice}")
        self._is_bag = path.is_dir() or path.suffix in BAG_FILES
        if time and self._is_bag:
            raise InputError("--time is for a CSV file. A bag's messages have stamps")
        given = dict(map(_parse_motor, motors))
        self._path, self._namespace, self._given_period = path, namespace, period
        self._columns = Columns(list(given or JOINTS), ignore, *_parse_time(time or ""))

        found = survey(self._entries())
        if found.period > SLOWEST_PERIOD and not (self._is_bag or period):
            raise InputError(
                f"{path} has a row every {found.period:g} s. If so, give --period {found.period:g}. "
                f'If its clock is in another unit, say so: --time "{self._columns.time or TIME}=ms"'
            )
        for names, known, what in ((given, found.motors, "motor"), (nominal, found.variables, "variable")):
            if unknown := [name for name in names if name not in known]:
                raise InputError(f'{path} has no {what} "{unknown[0]}". {suggestion(unknown[0], known)}')
        self.motors: Motors = {name: _range(name, given.get(name), used) for name, used in found.motors.items()}
        self.nominal = [name for name in found.variables if name in (nominal or found.flags)]
        self.continuous = [name for name in found.variables if name not in self.nominal]
        self.period = period or found.period
        if found.period > LOST_AFTER * self.period:
            raise InputError(f"{path} has an observation every {found.period:g} s, too few for steps of {period:g} s")
        self.length = sum(1 for _ in self.steps())
        if not self.length:
            raise InputError(f"In {path}, no command is stamped near the time of an observation")

    def steps(self) -> Iterator[Step]:
        """The steps, in order. A motor that a command leaves out was at rest."""
        rest = rest_command(self.motors)
        return (step._replace(command={**rest, **step.command}) for step in steps_of(self._entries(), self.period))

    def _entries(self) -> Iterator[Entry]:
        if self._is_bag:
            from qual_agent.recordings.bag import read_bag  # CSV files need no extra

            return read_bag(self._path, self._namespace, self._columns.ignore)
        return read_table(self._path, self._columns, self._given_period)


def _parse_time(text: str) -> tuple[str, float]:
    name, _, unit = text.partition("=")
    if unit and unit not in TIME_UNITS:
        raise InputError(f'"{unit}" is no unit of time. {suggestion(unit, TIME_UNITS)}')
    return name, TIME_UNITS[unit or "s"]


def _parse_motor(text: str) -> tuple[str, tuple[float, ...] | None]:
    name, _, span = text.partition("=")
    try:
        numbers = tuple(map(float, span.split(":"))) if span else None
    except ValueError:
        numbers = ()
    if numbers is not None and len(numbers) not in (2, 3):
        raise InputError(f'A motor is NAME, NAME=LOW:HIGH or NAME=LOW:HIGH:REST, such as u_x=-500:500, unlike "{text}"')
    return name, numbers


def _range(
    name: str, given: tuple[float, ...] | None, used: tuple[float, float]
) -> tuple[float, float] | tuple[float, float, float]:
    low, high, *rest = given or used
    if used[0] < low or used[1] > high:
        raise InputError(
            f'"{name}" was commanded from {used[0]:g} to {used[1]:g}, which is outside {low:g} to {high:g}'
        )
    if low == high or not (rest or low <= 0 <= high):
        raise InputError(
            f'"{name}" goes from {low:g} to {high:g}. Give its range and where it rests: --motor {name}=LOW:HIGH:REST'
        )
    return (low, high, rest[0]) if rest else (low, high)
