"""The paper's search for an effect's rules. It builds on what it has: no rule goes, and no landmark moves."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from qual_agent.learner.discovery.cutpoints import best_boundary, standing_out
from qual_agent.learner.discovery.effect_rules import Findings
from qual_agent.learner.discovery.evidence import Evidence
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.discovery.tables import ENOUGH, IMPROVEMENT, Activations, Table, kept, qualitative_values
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import RELIABLE, Region, Rule, Tally
from qual_agent.learner.qualitative.arrays import Indices, earlier
from qual_agent.learner.qualitative.conditions import Interval, State, Value
from qual_agent.learner.qualitative.landmarks import Landmark

LARGEST_CONTEXT = 2  # variables
LATEST = 200  # activations from which landmarks are proposed
# The paper leaves these open.
LIFT = 0.15  # by which an event must raise the chance that the effect soon follows, to become a rule's cause
FEWEST_ACTIVATIONS = 40  # from which a context is chosen
BEFOREHAND = 2  # steps
APART = 0.025  # of a variable's range, within which a new landmark is taken for an old one


def revise(evidence: Evidence, known: Knowledge) -> Sliced[Findings]:
    suggested = {}
    for name in known.senses.continuous:
        if landmark := _suggested(name, evidence):
            known, suggested[name] = _with_landmark(known, name, landmark)
    yield
    for rule in _new_rules(suggested, evidence, known):
        known = replace(known, rules=(*known.rules, rule), activations=known.activations | {rule.key: ()})
    for rule in known.rules_for(evidence.effect):
        yield
        revised, known = _with_better_cause(rule, evidence, known)
        activations = Activations.of(known.activations.get(rule.key, ()), known.variables.sensed)
        if len(activations.succeeded) >= FEWEST_ACTIVATIONS:
            revised, known = _with_better_context(revised, activations, known)
        known = replace(known, rules=tuple(revised if each is rule else each for each in known.rules))
    return Findings(known, unexplained=evidence.successes[:0])


def _suggested(name: str, evidence: Evidence) -> Landmark | None:
    """A landmark whose event is likely to predict the effect."""
    nominal = isinstance(evidence.effect, Value)
    # A thing that has vanished has no place, so a nominal event is credited to the values just before it.
    values = evidence.trace.series(name, BEFOREHAND * nominal)
    landmark, far = standing_out(values[evidence.successes], values) or (None, False)
    if landmark and nominal and not far:
        # Such an event is rare and may have several places, so that no one bucket holds most of it.
        sides = (Interval(name, above=landmark), Interval(name, below=landmark))
        far = any(_predicts(evidence.tally(_onsets(side, evidence))) for side in sides)
    return landmark if far else None


def _predicts(tally: Tally) -> bool:
    return tally.estimate > RELIABLE


def _new_rules(suggested: Mapping[str, Landmark], evidence: Evidence, known: Knowledge) -> Iterator[Rule]:
    """Rules with empty contexts, for the events after which the effect is significantly likelier."""
    usual = evidence.tally(np.flatnonzero(evidence.absent)).rate
    old = {rule.key for rule in known.rules_for(evidence.effect)}
    for cause in _causes(suggested, known):
        tally = evidence.tally(_onsets(cause, evidence))
        rule = Rule(cause, evidence.effect, (Region((), tally),))
        enough = tally.successes >= ENOUGH or (isinstance(evidence.effect, Value) and _predicts(tally))
        significant = enough and tally.rate > usual + LIFT
        if significant and cause.variable != evidence.effect.variable and rule.key not in old:
            yield rule


def _causes(suggested: Mapping[str, Landmark], known: Knowledge) -> Iterator[State]:
    """The events that the agent can bring about. They grow out of the motors."""
    yield from (_side(name, sign, known) for name in known.variables.motors for sign in (1, -1))
    for name in dict.fromkeys(rule.effect.variable for rule in known.rules):
        if name in known.variables.nominal:
            yield from qualitative_values(name, known)
        elif name in suggested:
            yield from (Interval(name, above=suggested[name]), Interval(name, below=suggested[name]))


def _onsets(cause: State, evidence: Evidence) -> Indices:
    """The steps at which an event occurred while the effect was still to come."""
    values = evidence.series(cause.variable)
    begins = cause.holds(values) & ~earlier(cause.holds(values) | np.isnan(values), 1)
    return np.flatnonzero(begins & earlier(evidence.absent, 1))


def _side(motor: str, sign: int, known: Knowledge) -> Interval:
    """All that lies beyond a motor's outermost landmark on one side, or beyond its dead band if that was fitted."""
    rest = known.variables.motors[motor].rest
    marks = sorted((Landmark(rest, rest), *kept(motor, known)), key=float)
    fitted = (each for each in known.steering.sides if each.variable == motor and (each.below is None) == (sign > 0))
    return next(fitted, Interval(motor, above=marks[-1]) if sign > 0 else Interval(motor, below=marks[0]))


def _with_better_cause(rule: Rule, evidence: Evidence, known: Knowledge) -> tuple[Rule, Knowledge]:
    """A landmark can improve a rule by refining its cause. Each side of a motor gets one, which all its rules use."""
    name = rule.cause.variable
    if not (isinstance(rule.cause, Interval) and name in known.variables.motors):
        return rule, known
    sign = 1 if rule.cause.below is None else -1
    side = _side(name, sign, known)
    if known.variables.motors[name].rest in (side.low, side.high):
        # Whoever sets a motor carries out the whole plan for that event, so memory holds these activations.
        steps = _onsets(side, evidence)[-LATEST:]
        values, followed = evidence.series(name)[steps], evidence.followed(steps)
        cut = best_boundary(values, followed) if 2 * len(steps) >= LATEST else None
        if cut and followed[sign * values > sign * float(cut)].mean() >= followed.mean() + IMPROVEMENT:
            known = replace(known, kept=known.kept | {(name, cut)})
    return replace(rule, cause=_side(name, sign, known)), known


def _with_better_context(rule: Rule, activations: Activations, known: Knowledge) -> tuple[Rule, Knowledge]:
    """One step up the hill, by another variable or another landmark, and the rule's table counted again."""
    table = Table(activations, rule.context, known)
    if activations.succeeded.sum() >= ENOUGH:
        better = [each for each in _neighbours(table, rule) if each.improves_on(table)]
        table = max(better, key=lambda each: each.likelihood, default=table)
    good = table.good(rule)
    cells = good if good.any() else table.best_cell()
    return replace(rule, regions=tuple(table.regions(cells)), elsewhere=table.tally(~cells)), table.known


def _neighbours(table: Table, rule: Rule) -> Iterator[Table]:
    known, context, activations = table.known, table.context, table.activations
    bases = [context] if len(context) < LARGEST_CONTEXT else []
    if not table.good(rule).any():
        # The first variables were chosen when there were fewer landmarks, and must not shut out better ones for good.
        bases += [tuple(name for name in context if name != dropped) for dropped in context]
    for name in known.variables.sensed if bases else context:
        spaces = (known, *_refined(name, activations, known))
        for variables in [context] if name in context else [(*base, name) for base in bases]:
            yield from (Table(activations, variables, each) for each in spaces)


def _refined(name: str, activations: Activations, known: Knowledge) -> Iterator[Knowledge]:
    """What would be known with one more landmark, for each of a magnitude's intervals that can be cut."""
    values, succeeded = activations.values[name][-LATEST:], activations.succeeded[-LATEST:]
    for interval in qualitative_values(name, known) if name in known.senses.continuous else ():
        inside = interval.holds(values)
        if cut := best_boundary(values[inside], succeeded[inside]):
            yield _with_landmark(known, name, cut)[0]


def _with_landmark(known: Knowledge, name: str, new: Landmark) -> tuple[Knowledge, Landmark]:
    """The knowledge with a landmark there, and that landmark, which may be an old one."""
    sense = known.senses.continuous[name]
    for old in kept(name, known):
        if abs(float(old) - float(new)) <= APART * (sense.high - sense.low):
            return known, old
    return replace(known, kept=known.kept | {(name, new)}), new
