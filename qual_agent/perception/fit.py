"""Fitting a known outline to the edges that show.

Something over an object can only take pixels away from it. So an edge outside the outline always counts against a
pose, and an edge inside counts only if there is bare table beside it.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats
from qual_agent.perception.colour import IN_SHADE
from qual_agent.perception.outline import Outline, Pose

# How far from the outline an edge still pulls on it, in tolerances. It narrows from round to round.
FIRST_PULL_RANGE, LAST_PULL_RANGE = 4.0, 0.7
MOST_ROUNDS, CONVERGED = 5, 0.25  # The second is a step, in tolerances.
# On x, y, turn and growth. Keeps what the edges leave open, such as the angle of a disc, where it was.
DAMPING, DAMPING_AT_FIXED_SCALE = np.diag([0.02, 0.02, 0.05, 0.05]), np.diag([0.02, 0.02, 0.05, 1e9])
# The cosine between an edge's direction and the outline's, below which the edge is not that part of the outline.
ALIGNED = 0.7
SEARCH_ANCHORS, SEARCH_EDGES, SEARCH_KEPT = 6, 32, 3
DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)


@dataclass(frozen=True)
class Evidence:
    """Edges on the table, as complex numbers. A tall object's edge may belong to any of its heights, one a row."""

    points: Floats
    normals: Floats
    trust: Floats
    pieces: Floats
    spacing: float  # The length of border that one point stands for.
    tolerance: float  # How far from the outline an edge of its own may be seen.


@dataclass(frozen=True)
class Fit:
    """A pose, and how well the edges bear it out."""

    pose: Pose
    coverage: float  # The share of the outline that has an edge on it.
    explained: float  # The share of the edges beside bare table that are on the outline.
    spill: float  # The share of its own edges that are outside the outline.
    strays: float  # The same, with those of other pieces of its colour.
    grip: float  # The share of the outline that resists a shift, in the direction where that is least.
    score: float


def refine(outline: Outline, evidence: Evidence, start: Pose, *, rescale: bool = False) -> Fit:
    """The best pose near `start`, by reweighted least squares."""
    centre, angle, scale = complex(start.x, start.y), start.angle, start.scale
    facing, damping = evidence.normals.conj(), DAMPING if rescale else DAMPING_AT_FIXED_SCALE
    reach = FIRST_PULL_RANGE
    for _ in range(MOST_ROUNDS):
        distance, normals, arms = _measure(outline, evidence, centre, angle, scale)
        pull = np.where(distance > 0.3 * evidence.tolerance, 1.0, evidence.trust) * ((normals * facing).real > ALIGNED)
        weights = pull / (1 + (distance / (reach * evidence.tolerance)) ** 2) ** 2
        levers = normals * arms.conj() / outline.radius
        slopes = np.array([normals.real, normals.imag, levers.imag, levers.real])
        weighted = slopes * weights
        steps = cv2.solve(weighted @ slopes.T + damping, weighted @ distance[:, None], flags=cv2.DECOMP_CHOLESKY)[1]
        right, forward, turn, growth = steps.ravel().tolist()
        centre += complex(right, forward)
        angle += turn / outline.radius
        scale *= math.exp(min(max(growth / outline.radius, -0.2), 0.2))
        stride = math.hypot(right, forward, turn, growth) / evidence.tolerance
        if reach == LAST_PULL_RANGE and stride < CONVERGED:
            break
        reach = max(LAST_PULL_RANGE, min(reach / 2, stride))
    return judge(outline, evidence, Pose(centre.real, centre.imag, float(angle), scale))


def judge(outline: Outline, evidence: Evidence, pose: Pose) -> Fit:
    """How well the edges bear out a pose."""
    distance, normals, _ = _measure(outline, evidence, complex(pose.x, pose.y), pose.angle, pose.scale)
    distance = distance / evidence.tolerance
    # A piece that is mostly outside is another thing of the same colour.
    outside = distance > 1.5
    own = (np.bincount(evidence.pieces, outside) < 0.7 * np.bincount(evidence.pieces))[evidence.pieces]
    near = own & (np.abs(distance) < 1)
    on = near & ((normals * evidence.normals.conj()).real > ALIGNED)
    trusted = own & (evidence.trust > 2 * IN_SHADE)
    share = evidence.spacing / (outline.perimeter * pose.scale)
    facing = (normals[on, None] * DIRECTIONS.conj()).real
    grip = (facing**2 * np.where(facing > 0, 1.0, evidence.trust[on, None])).sum(axis=0).min()
    return Fit(
        pose,
        coverage=float(on.sum() * share),
        explained=float(((near & trusted).sum() + 1) / (trusted.sum() + 1)),
        spill=float((outside & own).sum() / max(own.sum(), 1)),
        strays=float(outside.mean()),
        grip=float(grip * share),
        score=float(_merits(distance, evidence.trust)[own].sum() * share),
    )


def search(outline: Outline, evidence: Evidence, scale: float) -> list[Pose]:
    """Promising poses, with no prior: a few edges are each tried as every part of the outline."""
    count = evidence.points.shape[1]
    weights = np.cumsum(evidence.trust)
    anchors = np.searchsorted(weights, (np.arange(SEARCH_ANCHORS) + 0.5) / SEARCH_ANCHORS * weights[-1])
    bottom, top = evidence.points[0, anchors], evidence.points[-1, anchors]
    # Of the places that an edge may stand for, the innermost is on the footprint.
    points = np.where(((top - bottom) * evidence.normals[anchors].conj()).real < 0, top, bottom)
    turns = np.exp(1j * np.angle(evidence.normals[anchors, None] * outline.normals.conj()))
    centres, turns = (points[:, None] - turns * scale * outline.samples).ravel(), turns.ravel()

    some = slice(None, None, -(-count // SEARCH_EDGES))
    layers = evidence.points[:: max(1, (len(evidence.points) - 1) // 2), some]
    local = (layers.ravel() - centres[:, None]) / (turns[:, None] * scale)
    distance = outline.probe(local)[0].reshape(len(centres), len(layers), -1).min(axis=1) * scale
    merits = _merits(distance / (2 * evidence.tolerance), evidence.trust[some]).sum(axis=1)
    poses = []
    for _ in range(SEARCH_KEPT):
        best = merits.argmax()
        poses.append(Pose(centres[best].real, centres[best].imag, float(np.angle(turns[best])), scale))
        merits[np.abs(centres - centres[best]) < 2 * evidence.tolerance] = -np.inf
    return poses


def _merits(distance: Floats, trust: Floats) -> Floats:
    """What each edge says for or against a pose, from its distance in tolerances."""
    closeness = 1 / (1 + distance**2)
    return np.asarray(closeness * (0.3 + 0.7 * trust) - (1 - closeness) * np.where(distance > 0, 1.0, 0.3 * trust))


def _measure(
    outline: Outline, evidence: Evidence, centre: complex, angle: float, scale: float
) -> tuple[Floats, Floats, Floats]:
    """Each edge's distance from the silhouette, the outline's direction there, and its place from the centre."""
    turn = complex(math.cos(angle), math.sin(angle))
    arms = evidence.points - centre
    distance, normals = outline.probe(arms / (turn * scale))
    if len(arms) == 1:
        return distance[0] * scale, normals[0] * turn, arms[0]
    nearest = (distance.argmin(axis=0), np.arange(distance.shape[1]))
    return distance[nearest] * scale, normals[nearest] * turn, arms[nearest]
