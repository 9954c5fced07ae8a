"""How the variables respond to the motors: the delay, the inertia, each dead band and each gain.

The speed of a variable is fitted as a sum over the sides of the motors. Steps that fit badly weigh little, since
pushing against an obstacle or the end of travel says nothing about a dead band.
"""

from dataclasses import dataclass, replace

import numpy as np

from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.steering import speed_share
from qual_agent.learner.qualitative.arrays import Floats, earlier
from qual_agent.learner.qualitative.history import Trace

SPAN = 4  # steps over which speed is measured: enough to quiet the noise, and shorter than most commands last
INERTIAS = (0.0, 0.3, 0.5, 0.65, 0.8, 0.9)
EDGES = np.arange(0.0, 0.93, 0.02)  # where a dead band may end, as a share of the motor's range on that side
ONSETS = (0.0, 0.5, 1.0)  # speed rises from nothing, jumps to half, or is all or nothing
JUMP_EVIDENCE = 0.15  # how much of the remaining error a jump must remove to be believed
SAME_FIT = 0.03  # edges whose errors differ by less than this share cannot be told apart
UNSTEADY = 0.03  # of full speed: a step that is this far from its steady speed weighs half
PROMISING = 0.2  # share of a variable's variance that a first rough fit must explain
MOST_TUNED = 8  # variables whose fit sets the delay and the dead bands


@dataclass(frozen=True)
class Response:
    """Arrays have one entry for each side of each motor."""

    edges: Floats
    widths: Floats  # how far each edge may be off
    onsets: Floats
    delay: int = 0
    inertia: float = 0.0

    def felt(self, pushes: Floats) -> Floats:
        """The share of full speed that each push accounts for over the last SPAN steps. A row for each push."""
        edges = self.edges[:, None]
        shares = speed_share((pushes - edges) / (1 - edges), self.onsets[:, None])
        memory = self.inertia ** np.arange(int(3 / (1 - self.inertia)))
        kernel = np.concatenate([np.zeros(self.delay + 1), np.convolve(memory / memory.sum(), np.ones(SPAN) / SPAN)])
        return np.array([np.convolve(share, kernel)[: len(share)] for share in shares])


@dataclass(frozen=True)
class Fit:
    response: Response
    sides: list[tuple[str, int]]  # motor and sign
    felt: Floats  # side by step
    speeds: dict[str, Floats]  # of each variable that seems to follow the motors, at each step
    gains: dict[str, Floats]  # of the same variables, for each side

    def holds_lately(self, name: str, steps: int) -> bool:
        """Whether a variable has, in the latest steps, moved with its gains more than against them."""
        speeds, expected = self.speeds[name][-steps:], self.gains[name] @ self.felt[:, -steps:]
        return bool(np.nansum(speeds * expected) >= 0)


def fit_response(trace: Trace, max_delay: int) -> Sliced[Fit]:
    motors = trace.variables.motors
    sides = [(name, sign) for name, motor in motors.items() for sign in (1, -1) if motor.end(sign) != motor.rest]
    pushes = np.array([(trace.series(m) - motors[m].rest) / (motors[m].end(s) - motors[m].rest) for m, s in sides])
    pushes = np.nan_to_num(pushes)
    response = Response(np.full(len(sides), 0.3), np.zeros(len(sides)), np.zeros(len(sides)))
    speeds = yield from _promising_speeds(trace, pushes, response, max_delay)
    if not speeds:
        return Fit(response, sides, response.felt(pushes), {}, {})
    table = np.array(list(speeds.values()))
    seen, table = ~np.isnan(table), np.nan_to_num(table)
    weights = seen.astype(float)
    tuned = slice(MOST_TUNED)
    for _ in range(2):
        response = yield from _fit_timing(response, pushes, table[tuned], weights[tuned], max_delay)
        for side in range(len(sides)):
            felt = response.felt(pushes)
            gains, weights = _robust_gains(felt, table, seen, weights)
            # Friction makes starts and stops unlike those of inertia alone, so steady steps count for most.
            unsteady = np.abs(felt - replace(response, inertia=0.0).felt(pushes))
            weights /= (
                1 + (np.abs(gains) @ unsteady / (UNSTEADY * np.abs(gains).max(axis=1, keepdims=True) + 1e-150)) ** 2
            )
            yield
            rest = table - np.delete(gains, side, axis=1) @ np.delete(felt, side, axis=0)
            response = yield from _fit_edge(response, side, pushes[side], rest[tuned], weights[tuned])
    felt = response.felt(pushes)
    gains, _ = _robust_gains(felt, table, seen, weights)
    return Fit(response, sides, felt, speeds, dict(zip(speeds, gains, strict=True)))


def _promising_speeds(trace: Trace, pushes: Floats, response: Response, max_delay: int) -> Sliced[dict[str, Floats]]:
    """The speeds of the variables that a rough fit explains at some delay, the best explained first."""
    felt = replace(response, inertia=0.3).felt(pushes).T
    bases = [np.linalg.qr(earlier(felt, delay))[0] for delay in range(0, max_delay + 3, 3)]
    explained, speeds = {}, {}
    for count, name in enumerate(trace.variables.continuous):
        if count % 4 == 0:
            yield
        speed = (trace.series(name) - trace.series(name, SPAN)) / SPAN
        known = np.nan_to_num(speed)
        fast = np.partition(np.abs(known), int(0.98 * len(known)))[int(0.98 * len(known))]
        if fast > 0:
            known = np.clip(known / fast, -2, 2)
            explained[name] = max(np.sum((known @ basis) ** 2) for basis in bases) / (known @ known)
            speeds[name] = np.clip(speed, -2 * fast, 2 * fast)
    return {
        name: speeds[name] for name in sorted(explained, key=lambda n: -explained[n]) if explained[name] > PROMISING
    }


def _gains(felt: Floats, speeds: Floats, weights: Floats) -> Floats:
    """Weighted least squares for each variable. The ridge gives a side that was never felt no gain."""
    weighted = felt * weights[:, None, :]
    normal = weighted @ felt.T + 1e-3 * np.eye(len(felt))
    return np.asarray(np.linalg.solve(normal, weighted @ speeds[:, :, None])[:, :, 0], dtype=float)


def _robust_gains(felt: Floats, speeds: Floats, seen: np.ndarray, weights: Floats) -> tuple[Floats, Floats]:
    for _ in range(2):
        predicted = _gains(felt, speeds, weights) @ felt
        scale = 0.2 * np.abs(predicted).max(axis=1, keepdims=True) + 1e-150
        stalled = (np.abs(predicted) > scale) & (speeds * predicted < 0.3 * predicted**2)
        weights = seen * np.where(stalled, 0.02, 1.0) / (1 + ((speeds - predicted) / scale) ** 2)
    return _gains(felt, speeds, weights), weights


def _loss(errors: Floats, speeds: Floats, weights: Floats) -> Floats:
    """From the squared error of each variable under each candidate, a loss in which their units cancel.

    Each variable counts by how well it can be explained at all.
    """
    total = np.sum(weights * speeds**2, axis=1, keepdims=True) + 1e-300
    unexplained = np.maximum(errors / total, 0.0) + 1e-3
    votes = 1 / unexplained.min(axis=1, keepdims=True)
    loss: Floats = np.sum(votes * np.log(unexplained), axis=0) / votes.sum()
    return loss


def _fit_timing(
    response: Response, pushes: Floats, speeds: Floats, weights: Floats, max_delay: int
) -> Sliced[Response]:
    candidates, errors = [], []
    for inertia in INERTIAS:
        at_once = replace(response, delay=0, inertia=inertia).felt(pushes).T
        before = np.inf
        for delay in range(max_delay + 1):
            if delay % 3 == 0:
                yield
            felt = np.ascontiguousarray(earlier(at_once, delay).T)
            errors.append(np.sum(weights * (speeds - _gains(felt, speeds, weights) @ felt) ** 2, axis=1))
            candidates.append(replace(response, delay=delay, inertia=inertia))
            if (errors[-1] > before).all():
                break
            before = errors[-1]
    return candidates[int(np.argmin(_loss(np.array(errors).T, speeds, weights)))]


def _fit_edge(response: Response, side: int, push: Floats, speeds: Floats, weights: Floats) -> Sliced[Response]:
    """Refit one side's dead band to the speeds that the other sides leave unexplained."""
    errors = []
    for onset in ONSETS:
        felt = replace(response, edges=EDGES, onsets=np.full(len(EDGES), onset)).felt(push[None, :]).T
        explained = ((weights * speeds) @ felt) ** 2 / (weights @ felt**2 + 1e-3)
        errors.append(np.sum(weights * speeds**2, axis=1, keepdims=True) - explained)
        yield
    losses = _loss(np.hstack(errors), speeds, weights).reshape(len(ONSETS), -1)
    shape = int(np.argmin(losses.min(axis=1) + JUMP_EVIDENCE * (np.array(ONSETS) > 0)))
    plausible = EDGES[losses[shape] <= losses[shape].min() + SAME_FIT]
    edge = 0.0 if np.argmin(losses[shape]) == 0 and not shape else np.median(plausible)
    edges, widths, onsets = response.edges.copy(), response.widths.copy(), response.onsets.copy()
    edges[side], widths[side], onsets[side] = edge, min(np.ptp(plausible) + EDGES[1], 0.2) / 2, ONSETS[shape]
    return replace(response, edges=edges, widths=widths, onsets=onsets)
