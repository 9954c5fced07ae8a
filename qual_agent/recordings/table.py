"""CSV recordings: a row for each step, a column for each variable and motor."""

import csv
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TextIO

from qual_agent.errors import FileError, InputError, suggestion
from qual_agent.recordings.timeline import Entry, Kind
from qual_agent.worlds.description import DIMENSIONS

TIME, INTERRUPT = "time", "interrupt"
"""The two optional columns that are neither variables nor motors, in any letter case."""
DELIMITERS = ",;\t"
MOST_TITLE_LINES = 20
CLOCK_ROWS = 200
"""No motion that is worth learning from goes one way for so long."""
WORDS = {"true": 1.0, "false": 0.0, "": math.nan, "na": math.nan, "n/a": math.nan, "#n/a": math.nan, "null": math.nan}
"""What spreadsheets, R and databases write in place of a number. Python's float reads NaN itself."""


@dataclass(frozen=True)
class Columns:
    """The columns that are not variables."""

    motors: Collection[str]
    ignore: Collection[str] = ()
    time: str = ""
    """A column that must be there, in place of the optional one."""
    time_unit: float = 1.0
    """Seconds."""


def read_table(path: Path, columns: Columns, period: float | None) -> Iterator[Entry]:
    """The file's entries, a row at a time. With no time column, rows are `period` seconds apart."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _Table(path, file, columns).entries(period)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise FileError(f'{path} is not UTF-8 text. If it is a table, save it as "CSV UTF-8".') from error
    except csv.Error as error:
        raise FileError(f"{path} is not a CSV file: {error}") from error


class _Table:
    def __init__(self, path: Path, file: TextIO, columns: Columns) -> None:
        motors, ignore = columns.motors, columns.ignore
        self._path, self._motors, self._ignore, self._time_unit = path, motors, ignore, columns.time_unit
        self._time = _spelt(columns.time) or TIME
        self._header_line, delimiter, self._names = self._find_header(file)
        self._rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        self._decimal_mark = "." if delimiter == "," else ""
        for name in (*motors, *ignore, *([self._time] if columns.time else [])):
            if name not in self._names:
                raise FileError(f'{path} has no column "{name}". {suggestion(name, self._names)}')
        if taken := sorted({*motors} & {*ignore, self._time, INTERRUPT}):
            raise InputError(f'"{taken[0]}" cannot be a motor, since it is ignored or has a meaning of its own')
        for name, count in Counter(self._names).items():
            if name and count > 1:
                raise FileError(f'{path} has {count} columns named "{name}"')

    def entries(self, period: float | None) -> Iterator[Entry]:
        rows: Iterator[dict[str, float]] = (self._values(row) for row in self._rows if "".join(row).strip())
        if period is None and self._time not in self._names:
            self._refuse_unnamed_clock(first := list(islice(rows, CLOCK_ROWS)))
            rows = chain(first, rows)
        for index, values in enumerate(rows):
            time = (
                values.pop(self._time) * self._time_unit
                if self._time in values
                else index * (period or DIMENSIONS.period)
            )
            if not math.isfinite(time):
                raise self._refusal("the time is missing")
            if values.pop(INTERRUPT, 0) > 0:
                yield Entry(time, Kind.INTERRUPT, {})
            command = {name: values.pop(name) for name in self._motors}
            yield Entry(time, Kind.OBSERVATION, values)
            if all(map(math.isfinite, command.values())):
                yield Entry(time, Kind.COMMAND, command)

    def _refuse_unnamed_clock(self, rows: list[dict[str, float]]) -> None:
        """It would pass for a sensor, and the file's own period and gaps would go unnoticed."""
        for name in rows[0] if len(rows) == CLOCK_ROWS else ():
            if name not in self._motors and all(row[name] < after[name] for row, after in pairwise(rows)):
                raise FileError(
                    f'In {self._path}, "{name}" rises in every row. If it is the clock, give --time "{name}". '
                    "If not, give --period."
                )

    def _find_header(self, file: TextIO) -> tuple[int, str, list[str]]:
        """The header is the first line that names a motor. Whatever is above it is a title."""
        widest: list[str] = []
        for number, line in enumerate(islice(file, MOST_TITLE_LINES), start=1):
            if any(delimiter in line for delimiter in DELIMITERS):
                delimiter = csv.Sniffer().sniff(line, DELIMITERS).delimiter
                names = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
                if set(names) & set(self._motors):
                    return number, delimiter, list(map(_spelt, names))
                widest = max(widest, list(filter(None, names)), key=len)
        if not widest:
            raise FileError(f"{self._path} has no header: a line of names, separated by commas, semicolons or tabs")
        motor = next(iter(self._motors))
        raise FileError(
            f'{self._path} has no column "{motor}". Name the motors\' columns with --motor. {suggestion(motor, widest)}'
        )

    def _values(self, row: Sequence[str]) -> dict[str, float]:
        if (len(row) < len(self._names) and any(self._names[len(row) :])) or any(row[len(self._names) :]):
            raise self._refusal(f"it has {len(row)} cells, and the header has {len(self._names)}")
        # A column with no name is a spreadsheet's padding, or the row numbers that pandas and R write.
        named = zip(self._names, row, strict=False)
        return {name: self._number(name, cell) for name, cell in named if name and name not in self._ignore}

    def _number(self, name: str, cell: str) -> float:
        text = cell.strip().lower()
        if text in WORDS:
            return WORDS[text]
        for mark in ".,":
            if mark in text:
                # With both marks in one file, one of them separates thousands, and it cannot be known which.
                self._decimal_mark = self._decimal_mark or mark
                if mark != self._decimal_mark:
                    raise self._refusal(
                        f'"{cell}" in column "{name}" has "{mark}" in it, but the decimal mark is '
                        f'"{self._decimal_mark}". Save plain numbers, or leave the column out with --ignore.'
                    )
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self._refusal(
                f'"{cell}" in column "{name}" is not a number. Mend it, or leave the column out with --ignore.'
            ) from None

    def _refusal(self, cause: str) -> FileError:
        return FileError(f"{self._path}, line {self._header_line + self._rows.line_num}: {cause}")


def _spelt(name: str) -> str:
    return name.lower() if name.lower() in (TIME, INTERRUPT) else name
