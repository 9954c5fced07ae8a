"""Rules that say which motor moves which variable, how fast, and up to what limit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qual_agent.learner.discovery.response import SPAN, Fit
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import SUFFICIENTLY_RELIABLE, Drive, Region, Rule, Tally
from qual_agent.learner.qualitative.arrays import Flags, Floats, earlier
from qual_agent.learner.qualitative.conditions import Change, Interval, State
from qual_agent.learner.qualitative.history import Trace
from qual_agent.learner.qualitative.landmarks import Landmark

STRONG = 0.3  # of full speed: a push from which motion is expected
MOVED = 0.4  # of the expected speed: less is a stall
MOST_CONTRARY = 0.06  # share of strong pushes in which a steered variable may move the wrong way
LEAST_EXPLAINED = 0.65  # share of a steered variable's variance, stalls aside, that the motors must explain
MAJOR_GAIN, LEAST_GAIN = 0.45, 0.1  # of a variable's largest gain; smaller ones are left to feedback
INDEPENDENT = 0.45  # least singular value of gains, each scaled to 1, for variables to move apart
IN_STEP, OUT_OF_STEP = 0.7, 0.025  # for this share of the time, a follower's speed is off by less than this share
ASTRAY, MOST_ASTRAY = 0.1, 0.05  # and it is too fast, or goes the wrong way, by this share for at most this share
LEAST_STALLS = 6  # steps of stalling that show a limit or a gate
LEAST_PUSHES = 5  # separate strong pushes before a variable counts as steered
ESTABLISHED, BENEFIT = 16, 1.5  # pushes after which each test of a steered variable is so many times looser
BLOCKED = 0.75  # share of pushes that must stall beyond a limit, or behind a gate


@dataclass(frozen=True)
class Pushes:
    """The steps at which a variable was expected to move one way, and those at which it did."""

    expected: Flags
    moved: Flags

    def within(self, steps: Flags) -> "Pushes":
        return Pushes(self.expected & steps, self.moved & steps)

    @property
    def stalls(self) -> Flags:
        return self.expected & ~self.moved

    @property
    def blocked(self) -> bool:
        return bool(self.stalls.sum() >= max(LEAST_STALLS, BLOCKED * self.expected.sum()))

    def tally(self) -> Tally:
        """An unbroken run of steps is one trial, and a success if the variable moved in most of it."""
        run = np.cumsum(self.expected & ~np.roll(self.expected, 1))[self.expected]
        moved, lengths = np.bincount(run, self.moved[self.expected]), np.bincount(run)
        return Tally(int(np.sum((2 * moved >= lengths) & (lengths > 0))), int(np.sum(lengths > 0)))


def find_motor_rules(trace: Trace, fit: Fit, known: Knowledge) -> Sliced[list[Rule]]:
    """Rules for the variables that follow the motors wherever they are free to. `known` supplies earlier limits."""
    pushes, explained = {}, {}
    remote = {rule.cause.variable for rule in known.rules if _is_a_gap_closing(rule, known)}
    for name in fit.gains:
        if name not in known.senses.continuous or name in remote:
            continue
        speed, expected = fit.speeds[name], fit.gains[name] @ fit.felt
        strong = (np.abs(expected) > STRONG * np.abs(expected).max()) & ~np.isnan(speed)
        moved = strong & (speed * expected > MOVED * expected**2)
        contrary = strong & (speed * expected < -MOVED * expected**2)
        free = (moved | ~strong) & ~np.isnan(speed)
        error, total = np.sum((speed - expected)[free] ** 2), np.sum(speed[free] ** 2)
        benefit = _benefit_of_doubt(name, known)
        if contrary.sum() <= benefit * MOST_CONTRARY * strong.sum() and error < benefit * (1 - LEAST_EXPLAINED) * total:
            explained[name] = error / total
            for sign in (1, -1):
                pushes[Change(name, sign)] = Pushes(strong, moved).within(sign * expected > 0)
        yield
    followers = yield from _in_step(sorted(explained, key=explained.__getitem__), fit, known)
    limits = {
        change: _limit(trace, change, each, known) for change, each in pushes.items() if change.variable in followers
    }
    rules = []
    for name in (name for name in trace.variables.continuous if name in followers):
        both = [(Change(name, sign), pushes[Change(name, sign)]) for sign in (1, -1)]
        found = [rule for change, each in both for rule in _rules(trace, fit, change, each, limits, known)]
        tally = sum((rule.tally for rule in found), Tally())
        if tally.trials >= LEAST_PUSHES and tally.rate * _benefit_of_doubt(name, known) >= SUFFICIENTLY_RELIABLE:
            rules += found
        yield
    steered = {rule.effect.variable for rule in rules} | set(trace.variables.nominal)
    return [rule for rule in rules if steered.issuperset(rule.context)]


def _is_a_gap_closing(rule: Rule, known: Knowledge) -> bool:
    """Whether a rule's cause is the end of a magnitude's range, met at a place that is marked relative to a thing.

    Such a magnitude follows the motors from one side at a time only, and must not be taken for steerable.
    """
    steering, cause = known.steering, rule.cause
    axes = [steering.index[name] for name in rule.context if name in steering.index]
    relative = len(axes) > 1 and np.isinf([steering.low[axes], steering.high[axes]]).all()
    return bool(relative and known.has_site(rule) and isinstance(cause, Interval) and not (cause.above and cause.below))


def untested(rule: Rule, trace: Trace) -> bool:
    """Whether a motor rule's cause has been too rare lately, with its variable in sight, to say anything against it."""
    pushing = rule.cause.holds(trace.series(rule.cause.variable)) & ~np.isnan(trace.series(rule.effect.variable))
    lasting = pushing & earlier(pushing, 1) & earlier(pushing, 2)
    return rule.trials >= LEAST_PUSHES and Pushes(lasting, lasting).tally().trials < 2 * LEAST_PUSHES


def _benefit_of_doubt(name: str, known: Knowledge) -> float:
    """Every skill rests on the steered variables, so it takes more to lose an established one than to gain it."""
    pushes = sum(rule.trials for rule in known.steering.rules if rule.effect.variable == name)
    return BENEFIT if pushes >= ESTABLISHED else 1.0


def _in_step(names: list[str], fit: Fit, known: Knowledge) -> Sliced[list[str]]:
    """Of variables ordered by fit, those that move independently of the better ones, or else exactly in step.

    A distance follows the motors while it is seen from one side, but never as exactly as one position follows another.
    """
    leaders: list[str] = []
    kept = []
    for name in names:
        gains = np.array([fit.gains[each] / np.abs(fit.gains[each]).max() for each in (*leaders, name)])
        if np.linalg.matrix_rank(gains, INDEPENDENT) > len(leaders):
            leaders.append(name)
        in_step = (_follows(name, leaders, lag, fit, known) for lag in (0, 2, -2, 4, -4, 1, -1, 3, -3))
        if name in leaders or _marks_a_site(name, known) or any(in_step):
            kept.append(name)
        yield
    return kept


def _marks_a_site(name: str, known: Knowledge) -> bool:
    """Much pushing puts the place beside a thing out of step with the robot's own. That must not undo the skill."""
    rules = (rule for rule in known.rules if known.has_site(rule) and name in rule.context)
    return name in known.steering.index and sum(rule.tally.successes for rule in rules) >= ESTABLISHED


def _follows(name: str, leaders: list[str], lag: int, fit: Fit, known: Knowledge) -> bool:
    names = [*leaders, name]
    scales = np.array([np.abs(fit.gains[each]).max() for each in names])
    speeds = np.array([*(earlier(fit.speeds[each], lag) for each in leaders), fit.speeds[name]]).T / scales
    speeds = speeds[np.abs(speeds).max(axis=1) > STRONG]
    fitted, benefit = np.ones(len(speeds), dtype=bool), _benefit_of_doubt(name, known)
    for _ in range(3):
        mix = np.linalg.lstsq(speeds[fitted, :-1], speeds[fitted, -1], rcond=None)[0]
        errors = np.abs(speeds[:, -1] - speeds[:, :-1] @ mix)
        error = np.quantile(errors, IN_STEP / benefit) if len(errors) else 0.0
        fitted = errors <= error
    noises = np.array([known.senses.continuous[each].noise for each in names]) / scales * np.append(mix, 1)
    allowed = OUT_OF_STEP + np.sqrt(3) / SPAN * np.linalg.norm(noises)
    # Being held back is no sign of going its own way.
    expected = speeds[:, :-1] @ mix
    astray = np.abs(speeds[:, -1] - np.clip(speeds[:, -1], np.minimum(expected, 0), np.maximum(expected, 0)))
    astray = astray > ASTRAY + 2 * allowed
    return bool(error < benefit * allowed and astray.sum() <= benefit * MOST_ASTRAY * len(errors))


def _limit(trace: Trace, change: Change, pushes: Pushes, known: Knowledge) -> Interval | None:
    """The end of a variable's travel: the far end of its range, if pushes stall there."""
    name, sign = change.variable, change.sign
    sense, values = known.senses.continuous[name], sign * trace.series(name)
    slack = 2 * sense.noise + 0.005 * (sense.high - sense.low)
    farthest = np.sort(values[values <= max(sign * sense.high, sign * sense.low)])[-3:].min(initial=np.inf)
    at_end = pushes.within(values > farthest - 2 * slack)
    # A run that ends at the limit moved for most of its last steps, so count from those that began there.
    if at_end.within(sign * trace.series(name, 3) > farthest - 2 * slack).blocked:
        end = sign * float(np.median(values[at_end.stalls]))
        landmark = Landmark(end - slack, end + slack)
        return Interval(name, below=landmark) if sign > 0 else Interval(name, above=landmark)
    # A limit that is known is seldom pushed against, so it stands until it is passed.
    for rule in known.rules_for(change):
        for old in rule.regions[0].conditions if rule.drive else ():
            if isinstance(old, Interval) and old.variable == name:
                return old if farthest <= sign * (old.high if sign > 0 else old.low) + 2 * slack else None
    return None


def _rules(
    trace: Trace, fit: Fit, change: Change, pushes: Pushes, limits: dict[Change, Interval | None], known: Knowledge
) -> Iterator[Rule]:
    gains = change.sign * fit.gains[change.variable]
    # Variables that move as one stop as one. The limit is in the one that accounts for most of the stalls.
    ends = [
        (limit, _short_of(limit, trace))
        for other, limit in limits.items()
        if limit and _alike(gains, other.sign * fit.gains[other.variable])
    ]
    stalls = {limit: np.count_nonzero(pushes.stalls & ~free) for limit, free in ends}
    ends = [end for end in ends if stalls[end[0]] >= 0.7 * max(stalls.values()) and not _passed(end[0], pushes, trace)]
    ends.sort(key=lambda end: _waywardness(end[0].variable, gains, trace, fit))
    context: list[State] = [limit for limit, _ in ends[:1]]
    free = ends[0][1] if ends else np.ones(len(trace), dtype=bool)
    known_gates = {each for rule in known.rules_for(change) for each in rule.regions[0].conditions}
    for name, shares in known.senses.shares.items():
        for value in shares if len(shares) > 1 else ():
            gate, holds = known.senses.value(name, value), trace.series(name, 1) == value
            shut = pushes.within(free & ~holds)
            # A gate that is known is seldom pushed against, so it stands until something moves behind it.
            stands = gate in known_gates and not shut.tally().successes
            if stands or (shut.blocked and shut.tally().trials > 2):
                context.append(gate)
                free = free & holds
    for side in _effective_sides(gains, fit):
        own = pushes.within(fit.felt[side] > STRONG)
        tally = own.within(free).tally()
        if tally.successes >= 2:
            drive = Drive(float(gains[side]), float(fit.response.onsets[side]))
            region = Region(tuple(context), tally, size=drive.speed)
            yield Rule(_beyond_dead_band(trace, fit, side), change, (region,), own.within(~free).tally(), drive)


def _effective_sides(gains: Floats, fit: Fit) -> Iterator[int]:
    """A minor gain is believed only if the motor's other side, where it has one, does the opposite."""
    shares = dict(zip(fit.sides, gains / np.abs(gains).max(), strict=True))
    for side, ((motor, sign), share) in enumerate(shares.items()):
        if share > MAJOR_GAIN or min(share, -shares.get((motor, -sign), -share)) > LEAST_GAIN:
            yield side


def _short_of(limit: Interval, trace: Trace) -> Flags:
    values = trace.series(limit.variable)
    return ~(values >= limit.below.low) if limit.below else ~(values <= (limit.above.high if limit.above else 0))


def _passed(limit: Interval, pushes: Pushes, trace: Trace) -> bool:
    """Whether the variable went on moving in steps that began and ended at the limit."""
    at_limit = ~_short_of(limit, trace)
    there = pushes.within(at_limit & earlier(at_limit, SPAN))
    return bool(there.moved.sum() > max(there.stalls.sum(), 1))


def _waywardness(name: str, gains: Floats, trace: Trace, fit: Fit) -> float:
    """How much a variable has moved otherwise than the motors say, in full speeds, interruptions included.

    Of two that have stopped together, the limit is in the one that nothing else moves or hides.
    """
    values, own = trace.series(name), fit.gains[name]
    speeds = (values - earlier(values, SPAN)) / (SPAN * np.abs(own).max() * np.sign(own @ gains))
    errors = speeds - gains @ fit.felt / np.abs(gains).max()
    return float(np.sum(np.nan_to_num(errors[SPAN:], nan=1.0) ** 2))


def _alike(first: Floats, second: Floats) -> bool:
    return bool(first @ second > 0.9 * np.linalg.norm(first) * np.linalg.norm(second))


def _beyond_dead_band(trace: Trace, fit: Fit, side: int) -> Interval:
    name, sign = fit.sides[side]
    motor, edge = trace.variables.motors[name], fit.response.edges[side]
    width = min(fit.response.widths[side], edge)
    ends = (float(motor.rest + share * (motor.end(sign) - motor.rest)) for share in (edge - width, edge + width))
    landmark = Landmark.between(*ends)
    return Interval(name, above=landmark) if sign > 0 else Interval(name, below=landmark)
