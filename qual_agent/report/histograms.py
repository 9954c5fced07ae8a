"""Each variable's landmarks, over the values that the agent remembers."""

from dataclasses import dataclass

import numpy as np

from qual_agent.report.axis import Axis
from qual_agent.report.subject import Subject

BINS = 48
DIGIT = 3.8  # percent of the narrowest axis that a character takes up
TALLEST = 3.0  # times the second tallest bar; a motor at rest would otherwise flatten all the others


@dataclass(frozen=True)
class Mark:
    at: float
    span: tuple[float, float]
    text: str
    labelled: bool


@dataclass(frozen=True)
class Histogram:
    name: str
    axis: Axis
    heights: list[float]  # percent; none if it was never seen
    marks: list[Mark]


def histograms(subject: Subject) -> list[Histogram]:
    """The motors first, and then the magnitudes that have landmarks."""
    variables = subject.known.variables
    found = [_histogram(name, subject) for name in (*variables.motors, *variables.continuous)]
    return sorted(found, key=lambda each: not each.marks)


def _histogram(name: str, subject: Subject) -> Histogram:
    known = subject.known
    values = subject.memory.series(name)
    values = values[np.isfinite(values)]
    landmarks = known.space(name).landmarks
    # A sense's measured range leaves out wild readings.
    ranged = known.variables.motors.get(name) or known.senses.continuous.get(name)
    ends = [*([ranged.low, ranged.high] if ranged else values.tolist()), *map(float, landmarks)] or [0.0]
    axis = Axis.around(min(ends), max(ends), 0.04)
    counts, _ = np.histogram((values - axis.low) / (axis.high - axis.low), BINS, (0.0, 1.0))
    top = min(counts.max(), TALLEST * np.sort(counts)[-2]) or counts.max()
    marks, taken = [], -np.inf
    for landmark in landmarks:
        at = axis.at(float(landmark))
        half = DIGIT * (len(str(landmark)) + 1) / 2
        labelled = at - half >= taken
        taken = at + half if labelled else taken
        marks.append(Mark(at, axis.span(landmark.low, landmark.high), str(landmark), labelled))
    return Histogram(name, axis, np.minimum(100 * counts / top, 100).round(1).tolist() if top else [], marks)
