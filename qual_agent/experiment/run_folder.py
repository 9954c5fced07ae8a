"""The folder in which a run leaves its agent, and the story of how the agent came to know what it does."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from pydantic import BaseModel

from qual_agent.errors import FileError
from qual_agent.experiment.records import Clip, Clips, CurvePoint, LoggedDiscovery, Result
from qual_agent.experiment.trials import Outcome
from qual_agent.files import save_versioned, write_atomically
from qual_agent.worlds.world import Layout

AGENT, RESULT, DISCOVERIES, CURVE = "agent.json", "result.json", "discoveries.jsonl", "curve.csv"
CLIPS, PAGE = "clips.json", "report.html"
FILES = (AGENT, RESULT, DISCOVERIES, CURVE, CLIPS, PAGE)
VERSION = 1
RUNS = Path("runs")


def agent_file(path: Path) -> Path:
    """Where the agent is, given that file or its run folder."""
    return path / AGENT if path.is_dir() else path


def claim_folder(out: Path | None, name: str, *, overwrite: bool = False, files: Sequence[str] = FILES) -> Path:
    """A folder that is safe to write a run's `files` into, of which the first holds what was learned.

    It is `out`, or else the first of runs/NAME-1, -2, ... that is new.
    """
    out = out or _fresh_folder(name)
    with _writing(out):
        out.mkdir(parents=True, exist_ok=True)
        paths = [out / file for file in files]
        earlier = [file for file in paths if file.exists() and file.stat().st_size]
        if earlier and not overwrite:
            raise FileError(f"{earlier[0]} is from an earlier run. Choose another folder, or add --overwrite.")
        # The earlier agent stays until a new one replaces it.
        for file in paths[1:]:
            file.unlink(missing_ok=True)
        # A folder that cannot be written is best found out before the run.
        TemporaryFile(dir=out).close()
    return out


def _fresh_folder(name: str) -> Path:
    """Make the first of runs/NAME-1, -2, ... that does not exist. Two runs that start together get different ones."""
    with _writing(RUNS):
        RUNS.mkdir(exist_ok=True)
        for number in itertools.count(1):
            folder = RUNS / f"{name}-{number}"
            try:
                folder.mkdir()
            except FileExistsError:
                continue
            break
    return folder


class RunFolder:
    """Writes a run's records into a claimed folder. Each method writes one file, so processes can share them out."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.agent_path = path / AGENT
        with _writing(path):
            path.mkdir(parents=True, exist_ok=True)
            (path / DISCOVERIES).touch()
        self._curve: dict[int, CurvePoint] = {}
        self._clips: list[Clip] = []

    def log_discovery(self, step: int, kind: str, text: str) -> None:
        with _writing(self.path / DISCOVERIES), (self.path / DISCOVERIES).open("a", encoding="utf-8") as log:
            print(LoggedDiscovery(step=step, kind=kind, text=text).model_dump_json(), file=log)

    def add_to_curve(self, point: CurvePoint) -> None:
        """Add a point, in place of any earlier one at the same step."""
        self._curve[point.step] = point
        write_table(self.path / CURVE, list(self._curve.values()))

    def add_clips(self, step: int, layout: Layout, outcomes: Iterable[Outcome]) -> None:
        """Keep the first trial in each direction, whether it was won or not."""
        first = {outcome.trial.direction: outcome for outcome in reversed(list(outcomes))}
        self._clips += [Clip.of(outcome, step) for outcome in first.values()]
        self._save(CLIPS, Clips(layout=layout, clips=self._clips))

    def save_result(self, result: Result) -> None:
        self._save(RESULT, result)

    def _save(self, file: str, content: BaseModel) -> None:
        save_versioned(self.path / file, format_of(file), VERSION, content)


def format_of(file: str) -> str:
    """The kind to give `load_versioned` for one of the folder's JSON files."""
    return f"qual_agent {Path(file).stem}"


def write_table(path: Path, rows: Sequence[BaseModel]) -> None:
    """Write records of one type as CSV."""
    text = io.StringIO()
    table = csv.DictWriter(text, list(type(rows[0]).model_fields), lineterminator="\n")
    table.writeheader()
    table.writerows(row.model_dump() for row in rows)
    write_atomically(path, text.getvalue())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}") from error
