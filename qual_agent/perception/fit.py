"""Fitting a known outline to the edges that show.

Something over an object can only take pixels away from it. So an edge outside the outline always counts against a
pose, and an edge inside counts only if there is bare table beside it.
"""

import cmath
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from qual_agent.perception.arrays import Floats
from qual_agent.perception.colour import MOSTLY_ON_TABLE
from qual_agent.perception.outline import Outline, Pose

# How far from the outline an edge still pulls on it, in tolerances. It narrows from round to round.
FIRST_PULL_RANGE, LAST_PULL_RANGE = 4.0, 0.7
MOST_ROUNDS, CONVERGED = 5, 0.25  # The second is a step, in tolerances.
INDEPENDENT_EDGES = 30  # Neighbouring edges share their errors, so an outline's are worth no more than this many.
DAMPING = 0.05  # Keeps what the edges leave open, such as the angle of a disc, where it was.
LARGEST_DEFORMATION = 0.1  # In one round.
# The cosine between an edge's direction and the outline's, below which the edge is not that part of the outline.
ALIGNED = 0.7
SEARCH_ANCHORS, SEARCH_EDGES, SEARCH_KEPT = 6, 32, 3
LEAST_GRIP = 0.02  # With less, the outline could slide along its edges.
CLEAR_FIT, FEW_STRAYS = 0.9, 0.03  # The least that is explained, and the most that is outside.
APART_TOLERANCES = 3  # Poses nearer than this are the same answer.
DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)


@dataclass(frozen=True)
class Evidence:
    """Edges on the table, as complex numbers. A tall object's edge may belong to any of its heights, one a row."""

    points: Floats
    normals: Floats
    trust: Floats
    pieces: Floats
    lengths: Floats  # Of the border that each point stands for.
    tolerance: float  # How far from the outline an edge of its own may be seen.

    def trusted(self, least: float) -> "Evidence":
        """Without the edges that are less surely the object's own."""
        kept = self.trust >= least
        parts = (self.normals, self.trust, self.pieces, self.lengths)
        normals, trust, pieces, lengths = (part[kept] for part in parts)
        return Evidence(self.points[:, kept], normals, trust, pieces, lengths, self.tolerance)


@dataclass(frozen=True)
class Fit:
    """A pose, and how well the edges bear it out."""

    pose: Pose
    coverage: float  # The share of the outline that has an edge on it.
    explained: float  # The share of the edges that are on it, leaving out those that a cover accounts for.
    spill: float  # The share of its own edges that are outside the outline.
    strays: float  # The same, with those of other pieces of its colour.
    grip: float  # The share of the outline that resists a shift, in the direction where that is least.
    score: float

    @property
    def clear(self) -> bool:
        """Whether it is so good that no other pose is worth trying."""
        return self.explained >= CLEAR_FIT and self.strays <= FEW_STRAYS and self.grip >= LEAST_GRIP


def refine(outline: Outline, evidence: Evidence, pose: Pose, give: float = 0.0, trust: Floats | None = None) -> Fit:
    """The best pose near this one, by reweighted least squares.

    Scale and skew may move the outline by about `give`. Edges inside it pull by `trust`, or else by their own.
    """
    trust = evidence.trust if trust is None else trust
    facing, reach, free = evidence.normals.conj(), FIRST_PULL_RANGE, 6 if give else 3
    stiffness = np.zeros(free)
    if give:
        stiffness[3:] = len(facing) / INDEPENDENT_EDGES * (evidence.tolerance / give) ** 2
    damping, strain = np.diag(DAMPING + stiffness), np.zeros(free)
    for _ in range(MOST_ROUNDS):
        distance, normals, arms = _measure(outline, evidence, pose)
        pull = np.where(distance > 0.3 * evidence.tolerance, 1.0, trust) * ((normals * facing).real > ALIGNED)
        weights = pull / (1 + (distance / (reach * evidence.tolerance)) ** 2) ** 2
        levers, skews = normals * arms.conj() / outline.radius, normals * arms / outline.radius
        slopes = np.array([normals.real, normals.imag, levers.imag, levers.real, skews.real, skews.imag][:free])
        weighted = slopes * weights
        forces = weighted @ distance - stiffness * strain
        steps = cv2.solve(weighted @ slopes.T + damping, forces[:, None], flags=cv2.DECOMP_CHOLESKY)[1].ravel().tolist()
        pose = Pose(pose.x + steps[0], pose.y + steps[1], pose.angle + steps[2] / outline.radius, pose.scale, pose.skew)
        if give:
            growth, *skew = np.clip(np.array(steps[3:]) / outline.radius, -LARGEST_DEFORMATION, LARGEST_DEFORMATION)
            strain[3:] += np.multiply([growth, *skew], outline.radius)
            pose = replace(pose, scale=pose.scale * math.exp(growth), skew=pose.skew + complex(*skew))
        stride = math.hypot(*steps) / evidence.tolerance
        if reach == LAST_PULL_RANGE and stride < CONVERGED:
            break
        reach = max(LAST_PULL_RANGE, min(reach / 2, stride))
    return judge(outline, evidence, pose)


def judge(outline: Outline, evidence: Evidence, pose: Pose) -> Fit:
    """How well the edges bear out a pose."""
    distance, normals, _ = _measure(outline, evidence, pose)
    distance = distance / evidence.tolerance
    # A piece that is mostly outside is another thing of the same colour.
    outside = distance > 1.5
    own = (np.bincount(evidence.pieces, outside) < 0.7 * np.bincount(evidence.pieces))[evidence.pieces]
    near = own & (np.abs(distance) < 1)
    on = near & ((normals * evidence.normals.conj()).real > ALIGNED)
    trusted = own & (evidence.trust >= MOSTLY_ON_TABLE)
    shares = evidence.lengths / (outline.perimeter * pose.scale)
    facing = (normals[on, None] * DIRECTIONS.conj()).real
    grip = (shares[on] @ (facing**2 * np.where(facing > 0, 1.0, evidence.trust[on, None]))).min()
    return Fit(
        pose,
        coverage=float(shares @ on),
        explained=float(near.sum() / max((near | trusted).sum(), 1)),
        spill=float((outside & own).sum() / max(own.sum(), 1)),
        strays=float(outside.mean()),
        grip=float(grip),
        score=float(shares @ (_merits(distance, evidence.trust) * own)),
    )


def search(outline: Outline, evidence: Evidence, like: Pose) -> list[Pose]:
    """Promising poses, of the scale and skew of `like`: a few edges are each tried as every part of the outline."""
    count, scale = evidence.points.shape[1], like.scale
    weights = np.cumsum(evidence.trust)
    anchors = np.searchsorted(weights, (np.arange(SEARCH_ANCHORS) + 0.5) / SEARCH_ANCHORS * weights[-1])
    bottom, top = evidence.points[0, anchors], evidence.points[-1, anchors]
    # Of the places that an edge may stand for, the innermost is on the footprint.
    points = np.where(((top - bottom) * evidence.normals[anchors].conj()).real < 0, top, bottom)
    turns = np.exp(1j * np.angle(evidence.normals[anchors, None] * outline.normals.conj()))
    centres, turns = (points[:, None] - turns * scale * outline.samples).ravel(), turns.ravel()

    some = slice(None, None, -(-count // SEARCH_EDGES))
    layers = evidence.points[:: max(1, (len(evidence.points) - 1) // 2), some]
    local = _unskewed(layers.ravel() - centres[:, None], like.skew) / (turns[:, None] * scale)
    distance = outline.probe(local)[0].reshape(len(centres), len(layers), -1).min(axis=1) * scale
    merits = _merits(distance / (2 * evidence.tolerance), evidence.trust[some]).sum(axis=1)
    poses = []
    for _ in range(SEARCH_KEPT):
        best = merits.argmax()
        poses.append(Pose(centres[best].real, centres[best].imag, float(np.angle(turns[best])), scale, like.skew))
        merits[np.abs(centres - centres[best]) < 2 * evidence.tolerance] = -np.inf
    return poses


def _merits(distance: Floats, trust: Floats) -> Floats:
    """What each edge says for or against a pose, from its distance in tolerances."""
    closeness = 1 / (1 + distance**2)
    return np.asarray(closeness * (0.3 + 0.7 * trust) - (1 - closeness) * np.where(distance > 0, 1.0, 0.3 * trust))


def _measure(outline: Outline, evidence: Evidence, pose: Pose) -> tuple[Floats, Floats, Floats]:
    """Each edge's distance from the silhouette, the outline's direction there, and its place from the centre."""
    turn = cmath.rect(1, pose.angle)
    arms = _unskewed(evidence.points - complex(pose.x, pose.y), pose.skew)
    distance, normals = outline.probe(arms / (turn * pose.scale))
    nearest = 0 if len(arms) == 1 else (distance.argmin(axis=0), np.arange(distance.shape[1]))
    return distance[nearest] * pose.scale, normals[nearest] * turn, arms[nearest]


def _unskewed(arms: Floats, skew: complex) -> Floats:
    return (arms - skew * arms.conj()) / (1 - abs(skew) ** 2) if skew else arms
