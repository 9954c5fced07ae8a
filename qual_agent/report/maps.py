"""A rule's context as a map: where it is reliable, and which way its policy moves from everywhere else."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Region, Rule, Tally
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.conditions import Interval, State
from qual_agent.report.axis import Axis
from qual_agent.report.moves import Bounds, Moves
from qual_agent.report.subject import Subject

SURROUNDINGS = 0.55  # of the width of a hotspot, shown on each side of it
ROUTE_STEPS = 6  # for each arrow across the map; a route that is longer is not drawn

View = tuple[tuple[str, ...], tuple[State, ...]]  # a map's variables, and the conditions that it holds
# These are in percent of the map, from its top left.
Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # left, width, top and height


@dataclass(frozen=True)
class Arrow:
    x: float
    y: float
    degrees: float  # clockwise from rightward


@dataclass(frozen=True)
class ContextMap:
    """One or two variables of a context. Any others are held where the rule works."""

    axes: tuple[Axis, ...]
    landmarks: list[list[float]]
    held: list[str]
    regions: list[tuple[Rectangle, Tally]]
    hotspots: list[Rectangle]
    arrows: list[Arrow]
    route: list[Point]  # into a region, from the arrow that is furthest away


def views(rule: Rule, known: Knowledge) -> dict[View, list[Region]]:
    """The regions on each map. Three variables make two maps."""
    found: dict[View, list[Region]] = defaultdict(list)
    for region in rule.regions:
        states = [each for each in (rule.cause, *region.conditions) if each.variable not in known.variables.motors]
        places = {each.variable for each in states if isinstance(each, Interval)}
        if rule.cause.variable not in known.steering.index and len(places) > 1:
            places.discard(rule.cause.variable)  # It is what is done there, and no part of the place.
        names = [name for name in known.senses.continuous if name in places]
        pairs: list[tuple[str, ...]] = [(names[0], other) for other in names[1:]]
        for pair in pairs or [(name,) for name in names]:
            held = tuple(each for each in region.conditions if each in states and each.variable not in pair)
            found[pair, held].append(region)
    return found


def context_maps(rule: Rule, subject: Subject, arrows_across: int) -> Iterator[ContextMap]:
    for (names, held), regions in views(rule, subject.known).items():
        moves = Moves(rule, regions, names, subject)
        bounds = [_bounds(names, (rule.cause, *region.conditions)) for region in regions]
        hotspots = [spot for spot in moves.hazards() if spot not in bounds]
        axes = tuple(
            replace(_axis(name, [each[index] for each in bounds + hotspots], subject), upward=index == 1)
            for index, name in enumerate(names)
        )
        moves.centre_on(np.array([axis.value(0.5) for axis in axes]))
        shares = [(index + 0.5) / arrows_across for index in range(arrows_across)]
        grid = np.array(list(product(*(map(axis.value, shares) for axis in axes))))
        places = [place for place in grid if _within(bounds, place) or not _within(hotspots, place)]
        rectangles = [_rectangle(each, axes) for each in bounds]
        left, width, top, height = rectangles[0]
        middle = left + width / 2, top + height / 2
        route = []
        if len(axes) > 1 and places:
            furthest = max(places, key=lambda place: math.dist(_point(place, axes), middle))
            route = _until_within(bounds, islice(moves.route(furthest), ROUTE_STEPS * arrows_across))
        yield ContextMap(
            axes=axes,
            landmarks=[
                [axis.at(float(mark)) for mark in subject.known.space(name).landmarks]
                for name, axis in zip(names, axes, strict=True)
            ],
            held=list(map(subject.glossary.phrase, held)),
            regions=list(zip(rectangles, (region.tally for region in regions), strict=True)),
            hotspots=[_rectangle(spot, axes) for spot in hotspots],
            arrows=[_arrow(place, step, axes) for place in places if (step := moves.step(place)).any()],
            route=[_point(place, axes) for place in route],
        )


def _until_within(regions: Sequence[Bounds], route: Iterator[Floats]) -> list[Floats]:
    """A route up to the step that reaches a region, or nothing if none does. One step can cross a thin region."""
    places = [next(route)]
    for place in route:
        step = np.linspace(places[-1], place, 10)
        places.append(place)
        if any(_within(regions, each) for each in step):
            return places
    return []


def _axis(name: str, ranges: Bounds, subject: Subject) -> Axis:
    """The surroundings of the ranges where all of them are closed, and otherwise all that was seen."""
    sense, unit = subject.known.senses.continuous[name], subject.glossary[name].unit
    label = f"{name} ({unit})" if unit else name
    low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
    seen = Axis.around(sense.low, sense.high, 0.06, label)
    if not math.isfinite(high - low):
        return seen
    near = Axis.around(low, high, SURROUNDINGS, label)
    return Axis(max(near.low, min(seen.low, low)), min(near.high, max(seen.high, high)), label)


def _bounds(names: Sequence[str], conditions: Sequence[State]) -> Bounds:
    ranges = {each.variable: (each.low, each.high) for each in conditions if isinstance(each, Interval)}
    return [ranges[name] for name in names]


def _within(boxes: Sequence[Bounds], place: Floats) -> bool:
    return any(all(low < at < high for (low, high), at in zip(box, place, strict=True)) for box in boxes)


def _point(place: Floats, axes: Sequence[Axis]) -> Point:
    x, y, *_ = *(axis.at(float(at)) for axis, at in zip(axes, place, strict=True)), 50.0
    return x, y


def _arrow(place: Floats, step: Floats, axes: Sequence[Axis]) -> Arrow:
    right, up, *_ = *(step / [axis.high - axis.low for axis in axes]), 0.0
    return Arrow(*_point(place, axes), round(math.degrees(math.atan2(-up, right))))


def _rectangle(bounds: Bounds, axes: Sequence[Axis]) -> Rectangle:
    across, down, *_ = *(axis.span(*each) for axis, each in zip(axes, bounds, strict=True)), (0.0, 100.0)
    return *across, *down
