"""How the agent came to know what it does: the learning curve, and the trials that were filmed along it."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from qual_agent.errors import FileError
from qual_agent.experiment.records import Clip, Clips, CurvePoint, Result
from qual_agent.experiment.run_folder import AGENT, CLIPS, CURVE, RESULT, VERSION, format_of
from qual_agent.files import Model, first_problem, load_versioned, read_bytes
from qual_agent.learner.discovery.news import Discovery
from qual_agent.report.subject import Subject

STILL = 0.005  # metres; a hand that stays within this of its start has made no try


@dataclass(frozen=True)
class Story:
    """What a run folder adds to its agent. Any part of it may be missing."""

    curve: list[CurvePoint] = field(default_factory=list)
    clips: Clips | None = None
    result: Result | None = None

    @classmethod
    def of(cls, subject: Subject) -> Self:
        """Nothing, for an agent that is not the one of a run folder."""
        if subject.file.name != AGENT:
            return cls()
        folder = subject.file.parent
        result = _read(folder / RESULT, Result)
        # An agent that has gone on learning in the same file has outgrown the result.
        current = result if result and result.steps == subject.steps else None
        return cls(_read_curve(folder / CURVE), _read(folder / CLIPS, Clips), current)

    def scenes(self) -> dict[str, list[Clip]]:
        """The first trials and the last, and between them the first in which it tried and did not always win."""
        clips = (clip for clip in (self.clips.clips if self.clips else ()) if clip.hand)
        rounds = [sorted(same, key=lambda c: c.direction) for _, same in groupby(clips, key=lambda clip: clip.step)]
        if len(rounds) < 2:
            return {"After learning": rounds[0]} if rounds else {}
        clumsy = [each for each in rounds[1:-1] if any(has_moved(clip) and not clip.won for clip in each)]
        first = "At first" if rounds[0][0].step else "Before learning"
        between = {"While learning": clumsy[0]} if clumsy else {}
        return {first: rounds[0], **between, "After learning": rounds[-1]}


def has_moved(clip: Clip) -> bool:
    start = clip.hand[0]
    return any(max(abs(pose.x - start.x), abs(pose.y - start.y)) > STILL for pose in clip.hand)


def rules_known(discoveries: Sequence[Discovery]) -> dict[int, int]:
    """How many of the rules that were announced still stood after each step that brought news."""
    count, counts = 0, {0: 0}
    for discovery in discoveries:
        count += {"rule": 1, "retraction": -1}.get(discovery.kind, 0)
        counts[discovery.step] = max(count, 0)
    return counts


def _read(path: Path, model: type[Model]) -> Model | None:
    return load_versioned(path, format_of(path.name), VERSION, model) if path.exists() else None


def _read_curve(path: Path) -> list[CurvePoint]:
    if not path.exists():
        return []
    try:
        rows = csv.DictReader(io.StringIO(read_bytes(path).decode("utf-8-sig"), newline=""))
        return [CurvePoint.model_validate({key: value for key, value in row.items() if value}) for row in rows]
    except ValidationError as error:
        raise FileError(f"{path} is damaged: {first_problem(error)}") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise FileError(f"{path} is not a CSV file in UTF-8: {error}") from error
