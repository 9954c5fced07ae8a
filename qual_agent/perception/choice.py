"""Choosing among the poses that might explain the edges."""

import cmath
import math
from dataclasses import replace

from qual_agent.perception.colour import IN_SHADE, MOSTLY_ON_TABLE
from qual_agent.perception.fit import Evidence, Fit, judge, refine, search
from qual_agent.perception.outline import Outline, Pose

LEAST_GRIP = 0.02  # With less, the outline could slide along its edges.
CLEAR_FIT, FEW_STRAYS = 0.9, 0.03  # With this much explained and this little outside, no other pose is worth trying.
SAME_SCORE, TIED_SCORE = 0.02, 0.05  # Scores this alike differ by noise; and are too near to rule one pose out.
APART_TOLERANCES = 3  # Poses nearer than this are the same answer.

# Uncorrected perspective deforms an outline: by up to this share for each radius of its way, and in all.
PERSPECTIVE, MOST_DEFORMED = 0.08, 0.5
TURN_WEIGHT = 4.0  # Under a tilted camera, turning deforms an outline this much more than sliding does.
WHOLE, ENCLOSED = 0.95, 0.05  # The coverage that leaves nothing to improve, and the enclosure that fixes a size.
MOSTLY = 0.7  # With less coverage, a part of a disc would pass for a smaller one.
FEWEST_EDGES = 12


def choose(outline: Outline, evidence: Evidence, followed: Fit | None, like: Pose) -> Fit:
    """The fit that was followed from the last frame if it will do, else the best anywhere. A tie has no grip."""
    if followed and followed.explained >= CLEAR_FIT and followed.strays <= FEW_STRAYS and followed.grip >= LEAST_GRIP:
        return followed
    fits = [refine(outline, evidence, pose) for pose in search(outline, evidence, like)]
    best = max(fits, key=lambda fit: fit.score)

    def rivals(fit: Fit) -> bool:
        apart = math.dist(fit.pose.centre, best.pose.centre) > APART_TOLERANCES * evidence.tolerance
        return apart and fit.score > best.score - TIED_SCORE

    # Where a half-hidden outline fits in two ways, the one that needs no jump is right.
    if followed and (followed.score > best.score - SAME_SCORE or rivals(followed)):
        return followed
    return replace(best, grip=0.0) if any(map(rivals, fits)) else best


def deformed(outline: Outline, evidence: Evidence, fit: Fit, shaped: Pose, area: float) -> Fit:
    """A better fit, if perspective can have changed the outline that much since it was at `shaped`.

    A thing that stays put keeps its shape, or a link over one side would pass for a smaller object that has moved.
    """
    # How far a turn has moved the outline, which for a square's quarter turn is not at all.
    turned = abs(outline.probe(outline.samples[None] * cmath.rect(1, fit.pose.angle - shaped.angle))[0]).max()
    way = math.dist(fit.pose.centre, shaped.centre) + TURN_WEIGHT * turned
    if fit.coverage >= WHOLE or (way < APART_TOLERANCES * evidence.tolerance and fit.spill <= FEW_STRAYS):
        return fit
    # What looks like shade may be a grey link, so it is relied on only if the old shape is plainly wrong.
    misfits = fit.explained < CLEAR_FIT or fit.strays > FEW_STRAYS
    if len((bare := evidence.trusted(IN_SHADE if misfits else MOSTLY_ON_TABLE)).trust) < FEWEST_EDGES:
        return fit
    starts, fits = [fit.pose], [fit]
    if misfits and fit.pose.scale != 1:  # An earlier deformation may have been a mistake.
        fits.append(refine(outline, evidence, replace(fit.pose, scale=1.0, skew=0j)))
    if misfits or fit.grip < LEAST_GRIP or fit.coverage < 0.5:
        starts += search(outline, bare, Pose(0, 0, scale=math.sqrt(area / outline.area)))[:1]
    for start in starts:
        other = refine(outline, bare, start, deform=True)
        most = PERSPECTIVE * (
            1 + way / outline.radius if other.enclosure > ENCLOSED and other.coverage > MOSTLY else 0.5
        )
        plausible = _deformation(other.pose, shaped) < most and _deformation(other.pose, Pose(0, 0)) < MOST_DEFORMED
        if plausible and other.explained > CLEAR_FIT:
            fits.append(judge(outline, evidence, other.pose))
    return max(fits, key=lambda fit: fit.score)


def _deformation(first: Pose, second: Pose) -> float:
    return abs(math.log(first.scale / second.scale)) + abs(first.skew - second.skew)
