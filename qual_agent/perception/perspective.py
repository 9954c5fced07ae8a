"""Letting an outline change with the view, where the camera's position is not known.

The danger is that a link over one side passes for a smaller object that has moved. So a shape changes only as far as
its way across the picture explains.
"""

import cmath
import math
from dataclasses import replace

import numpy as np

from qual_agent.perception.colour import IN_SHADE
from qual_agent.perception.fit import APART_TOLERANCES, CLEAR_FIT, Evidence, Fit, judge, refine, search
from qual_agent.perception.outline import Outline, Pose

GIVE = 0.2  # How far perspective moves an outline, as a share of the object's way.
TURN_WEIGHT = 4.0  # Under a tilted camera, turning deforms an outline this much more than sliding does.
GROWTH, SCALE_NOISE = 3.0, 0.02  # The most that the scale's logarithm changes across the picture, and by error.
SLIGHT, MOST_DEFORMED = 0.08, 0.5  # Changes of scale and skew together.
# Coverages: that leaves nothing to improve, that settles a shape, and below which a part could pass for the whole.
WHOLE, NEARLY_WHOLE, MOSTLY = 0.95, 0.85, 0.7
FEWEST_EDGES = 12
UNDEFORMED = Pose(0, 0)


class Perspective:
    """One object's scale and skew."""

    def __init__(self, outline: Outline, start: Pose, view_width: float) -> None:
        self._outline, self._view_width = outline, view_width
        self._shaped = start  # Where they last changed.
        self._measured = start  # A recent place at which nearly all of it showed.

    def improve(self, evidence: Evidence, fit: Fit, area: float) -> Fit:
        """A better fit in another shape, if there is a plausible one. `area` is that of the object's pixels."""
        if fit.coverage >= WHOLE:
            return fit
        outline, way = self._outline, self._way_to(fit.pose)
        if way > APART_TOLERANCES * evidence.tolerance:
            # Even an edge beside its own link must pull a little, or that side of a hand would drift.
            hopeful = np.maximum(evidence.trust, IN_SHADE)
            fit = self._better(fit, refine(outline, evidence, fit.pose, GIVE * way * fit.coverage, hopeful))
        if fit.coverage < NEARLY_WHOLE and _deformation(fit.pose, UNDEFORMED) > SLIGHT:  # That may have been a mistake.
            fresh = refine(outline, evidence, replace(fit.pose, scale=1.0, skew=0j), SLIGHT * outline.radius)
            if fresh.coverage > NEARLY_WHOLE:
                return max(fit, fresh, key=lambda fit: fit.score)
        if fit.clear or len((bare := evidence.trusted(IN_SHADE)).trust) < FEWEST_EDGES:
            return fit
        # The shape is plainly wrong, as it is after a jump.
        for start in (fit.pose, *search(outline, bare, Pose(0, 0, scale=math.sqrt(area / outline.area)))[:1]):
            other = refine(outline, bare, start, MOST_DEFORMED * outline.radius)
            if other.explained > CLEAR_FIT and other.coverage > MOSTLY:
                fit = self._better(fit, judge(outline, evidence, other.pose))
        return fit

    def accept(self, fit: Fit) -> None:
        if fit.pose.scale != self._shaped.scale:
            self._shaped = fit.pose
        if fit.coverage > NEARLY_WHOLE and math.dist(fit.pose.centre, self._measured.centre) > self._outline.radius:
            self._measured = fit.pose

    def _way_to(self, pose: Pose) -> float:
        # How far a turn has moved the outline, which for a square's quarter turn is not at all.
        turned = self._outline.samples[None] * cmath.rect(1, pose.angle - self._shaped.angle)
        shift = float(abs(self._outline.probe(turned)[0]).max())
        return math.dist(pose.centre, self._shaped.centre) + TURN_WEIGHT * shift

    def _better(self, fit: Fit, other: Fit) -> Fit:
        """Of two fits, the second only if its size is one that the object can have there."""
        most = SCALE_NOISE + GROWTH * math.dist(other.pose.centre, self._measured.centre) / self._view_width
        before, after = (abs(math.log(each.pose.scale / self._measured.scale)) for each in (fit, other))
        if after > max(before, most) or _deformation(other.pose, UNDEFORMED) > MOST_DEFORMED:
            return fit
        return max(fit, other, key=lambda fit: fit.score)


def _deformation(first: Pose, second: Pose) -> float:
    return abs(math.log(first.scale / second.scale)) + abs(first.skew - second.skew)
