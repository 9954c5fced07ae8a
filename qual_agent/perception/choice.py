"""Choosing among the poses that might explain the edges."""

import math
from dataclasses import replace

from qual_agent.perception.fit import APART_TOLERANCES, Evidence, Fit, refine, search
from qual_agent.perception.outline import Outline, Pose

SAME_SCORE, TIED_SCORE = 0.02, 0.05  # Scores this alike differ by noise; and are too near to rule one pose out.


def choose(outline: Outline, evidence: Evidence, followed: Fit | None, like: Pose) -> Fit:
    """The fit that was followed from the last frame if it will do, else the best anywhere. A tie has no grip."""
    if followed and followed.clear:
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
