"""One review of memory: measure the senses, refit the motor rules, then refit the rules of other effects.

Every belief is derived afresh from the evidence, which is how landmarks move and wrong rules go. A review depends on
nothing but its arguments, so one that was cut short by a save can be taken up exactly.
"""

from dataclasses import dataclass, replace

from qual_agent.learner.discovery.effect_rules import Proposer
from qual_agent.learner.discovery.evidence import Evidence
from qual_agent.learner.discovery.gaps import find_gaps
from qual_agent.learner.discovery.hidden import unveiled
from qual_agent.learner.discovery.leads import find_leads
from qual_agent.learner.discovery.motor_rules import find_motor_rules, untested
from qual_agent.learner.discovery.response import fit_response
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Hints, Lead
from qual_agent.learner.knowledge.rules import Rule
from qual_agent.learner.qualitative.conditions import Change, Effect
from qual_agent.learner.qualitative.history import Trace
from qual_agent.learner.qualitative.senses import ChangeDetector, Senses, nominal_shares, with_stillness

MOTOR_MEMORY = 1_500  # steps; short, so that a motor that has changed is soon relearned
SETTLING = 400  # steps that suffice for a first fit of the motors
MOTOR_TURNS = 3  # reviews to each fit of the motors in the first steps, while limits are being found
RELEARNING = 15  # reviews, which is about 900 steps
COMMON = 0.02  # onsets a step, above which an effect that has no rule is probably not the agent's doing
RARE_SEARCHES, COMMON_SEARCHES = 24, 4  # effects searched in one review; the rest wait their turn
SHRUNK = 0.3  # of a variable's known range; if memory holds less, it has been idle, and is not measured again


@dataclass(frozen=True)
class Review:
    known: Knowledge
    hints: Hints


def review(
    trace: Trace, known: Knowledge, detector: ChangeDetector, proposer: Proposer, turn: int, thorough: bool
) -> Sliced[Review]:
    """`turn` counts the reviews, so that effects can take turns. Unless `thorough`, only rare effects are searched."""
    trace = trace.settled(known.senses.delay and known.senses.delay + 1)
    known = replace(known, senses=(yield from _measure(trace, known.senses, detector)))
    unsteered = len(known.steering.motors) < len(known.variables.motors)
    early = (unsteered and len(trace) < SETTLING) or (turn % MOTOR_TURNS == 0 and len(trace) < 2 * SETTLING)
    if proposer.fits_motors and (thorough or early or known.senses.relearning):
        known = yield from _revise_motor_rules(trace.last(MOTOR_MEMORY), known, detector)
    if known.senses.relearning:
        # The other rules are probably still true, and would be spoiled by a search that cannot steer.
        return Review(known, Hints())
    trace = yield from unveiled(trace, known)
    leads: list[Lead] = []
    for effect in (yield from _agenda(trace, known, turn, thorough)):
        evidence = Evidence(trace, known.senses, effect)
        yield
        findings = yield from proposer.revise(evidence, known)
        known = findings.known
        if _is_rare(evidence):
            leads += find_leads(evidence, findings.unexplained, known)
    return Review(known, Hints(tuple(leads), tuple((yield from find_gaps(trace, known, turn)))))


def _measure(trace: Trace, senses: Senses, detector: ChangeDetector) -> Sliced[Senses]:
    continuous = dict(senses.continuous)
    for name in trace.variables.continuous:
        sense, old = detector.measure(trace, name), continuous.get(name)
        if sense and not (old and sense.high - sense.low < SHRUNK * (old.high - old.low) and len(trace) > MOTOR_MEMORY):
            continuous[name] = with_stillness(sense, trace, name)
        yield
    shares = {}
    for count, name in enumerate(trace.variables.nominal):
        shares[name] = nominal_shares(trace, name) or senses.shares.get(name, {})
        if count % 3 == 2:
            yield
    return replace(senses, continuous=continuous, shares=shares)


def _revise_motor_rules(trace: Trace, known: Knowledge, detector: ChangeDetector) -> Sliced[Knowledge]:
    fit = yield from fit_response(trace, detector.max_delay)
    found = yield from find_motor_rules(trace, fit, known)
    found = [rule for rule in found if fit.holds_lately(rule.effect.variable, SETTLING)]
    if len(trace) > 2 * SETTLING and _motors(found) < len(trace.variables.motors):
        # A motor that has just changed fits neither its old ways nor its new ones, until the old are left out.
        latest = trace.last(SETTLING)
        latest_fit = yield from fit_response(latest, detector.max_delay)
        latest_found = yield from find_motor_rules(latest, latest_fit, known)
        fit, found = (latest_fit, latest_found) if _motors(latest_found) > _motors(found) else (fit, found)
    keys = {rule.key for rule in found}
    idle = [rule for rule in known.rules if rule.drive and rule.key not in keys and untested(rule, trace)]
    steered = {rule.effect.variable for rule in (*found, *idle)}
    others = [rule for rule in known.rules if not rule.drive and rule.effect.variable not in steered]
    senses = replace(known.senses, delay=fit.response.delay, inertia=fit.response.inertia) if found else known.senses
    had, has = _motors(known.steering.rules), _motors([*found, *idle])
    left = RELEARNING if has < had and len(trace) > 2 * SETTLING else 0 if has > had else max(senses.relearning - 1, 0)
    senses = replace(senses, relearning=left)
    rules = (*found, *(_with_dead_band(rule, known, found) for rule in (*idle, *others)))
    return replace(known, senses=senses, rules=rules)


def _motors(rules: list[Rule]) -> int:
    return len({rule.cause.variable for rule in rules})


def _agenda(trace: Trace, known: Knowledge, turn: int, thorough: bool) -> Sliced[list[Effect]]:
    """The effects to search in this review: those that are rare or have rules, and a few of the common ones."""
    changes = [Change(n, sign) for n in known.senses.continuous if n not in known.steering.index for sign in (1, -1)]
    values = [known.senses.value(name, value) for name, shares in known.senses.shares.items() for value in shares]
    rare: list[Effect] = []
    common: list[Effect] = []
    effects: list[Effect] = [*changes, *values]
    for count, effect in enumerate(effects):
        evidence = Evidence(trace, known.senses, effect)
        if (thorough and known.rules_for(effect)) or (len(evidence.successes) and _is_rare(evidence)):
            rare.append(effect)
        elif thorough and len(evidence.successes):
            common.append(effect)
        if count % 2:
            yield
    return _in_turn(rare, RARE_SEARCHES, turn) + _in_turn(common, COMMON_SEARCHES, turn)


def _in_turn(effects: list[Effect], most: int, turn: int) -> list[Effect]:
    if len(effects) <= most:
        return effects
    return [effects[(turn * most + index) % len(effects)] for index in range(most)]


def _with_dead_band(rule: Rule, known: Knowledge, motor_rules: list[Rule]) -> Rule:
    """A rule whose cause is a motor leaving its dead band follows that landmark when it moves."""
    if rule.cause not in known.steering.sides:
        return rule
    moved = (each.cause for each in motor_rules if replace(rule, cause=each.cause).key == rule.key)
    return replace(rule, cause=next(moved, rule.cause))


def _is_rare(evidence: Evidence) -> bool:
    if isinstance(evidence.effect, Change):
        return evidence.senses.continuous[evidence.effect.variable].mostly_still
    return len(evidence.successes) < COMMON * len(evidence.trace)
