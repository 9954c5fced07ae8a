"""The rules for one effect: found afresh from the evidence, and weighed against those that were held before."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from qual_agent.learner.discovery.by_brink import drafts_by_brink
from qual_agent.learner.discovery.by_motor import drafts_by_motor
from qual_agent.learner.discovery.by_place import drafts_by_place
from qual_agent.learner.discovery.cuts import Cut
from qual_agent.learner.discovery.drafting import Draft, to_rules
from qual_agent.learner.discovery.evidence import Evidence, SustainedEvidence
from qual_agent.learner.discovery.inquiry import LEAST_AT_A_SITE, LEAST_RELIABLE, LEAST_SHARE, Inquiry
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.places import is_brink
from qual_agent.learner.knowledge.rules import SOON, SUFFICIENTLY_RELIABLE, Rule, Tally
from qual_agent.learner.qualitative.arrays import Indices
from qual_agent.learner.qualitative.conditions import Change, Interval, Value

ENOUGH = 0.25  # share of the onsets that places must explain, for the motors not to be tried as causes
WELL_FOUNDED = 8  # successes with which new rules replace old ones, however many those had
BETTER = 0.03  # the share by which new rules for a nominal value must explain more than the old
LEAST_SPELLS = 10  # of an everyday change. A few long ones, like those of a slow swing, seem to follow any habit
REFUTING_TRIALS = 4  # of a rule that has stopped working, after which it is dropped


@dataclass(frozen=True)
class Findings:
    known: Knowledge  # with the effect's rules revised
    unexplained: Indices  # the steps of the onsets that no rule accounts for


@dataclass(frozen=True)
class Proposer:
    """The part of a profile that makes landmarks, and the rules that need them."""

    revise: Callable[[Evidence, Knowledge], Sliced[Findings]]  # one effect's rules
    fits_motors: bool  # whether the motors' rules come from a fit of their response, and not from `revise`


def revise(evidence: Evidence, known: Knowledge) -> Sliced[Findings]:
    others = replace(known, rules=tuple(rule for rule in known.rules if rule.effect != evidence.effect))
    # New rules reuse the landmarks that they are shown, so hiding the old rules' own is what lets those move.
    inquiry = Inquiry(evidence, others)
    drafts, drawn_from = yield from _drafts(inquiry)
    rules = yield from to_rules(drafts, drawn_from, inquiry.known)
    if (yield from _do_as_well_at_another_lag(known.rules_for(evidence.effect), rules, inquiry)):
        rules = []
    sound = [rule for rule in known.rules_for(evidence.effect) if not _refuted(rule, inquiry)]
    yield
    if sound and not _supersedes(rules, sound, inquiry):
        rules = [_recounted(rule, inquiry) for rule in sound]
    # A brink that has not been reached again is no less true for another having been found.
    rules += [old for old in sound if is_brink(old, known.still) and all(old.key != new.key for new in rules)]
    return Findings(replace(known, rules=(*others.rules, *rules)), inquiry.unexplained(_as_drafts(rules, evidence)))


def _drafts(inquiry: Inquiry) -> Sliced[tuple[list[Draft], Evidence]]:
    """Look first for places where the effect begins. If they explain little, try each motor as its cause."""
    evidence, effect = inquiry.evidence, inquiry.evidence.effect
    drafts = (yield from drafts_by_brink(inquiry)) if isinstance(effect, Value) else []
    if drafts or len(evidence.successes) < LEAST_AT_A_SITE:
        return drafts, evidence
    if isinstance(effect, Value) or evidence.senses.continuous[effect.variable].mostly_still:
        drafts = yield from drafts_by_place(inquiry)
    elif len(evidence.successes) < LEAST_SPELLS:
        return [], evidence
    if inquiry.worth(drafts) >= ENOUGH * len(evidence.successes) or (drafts and drafts[0].site):
        return drafts, evidence
    sustained = SustainedEvidence(evidence.trace, evidence.senses, effect) if isinstance(effect, Change) else evidence
    by_motor = yield from drafts_by_motor(inquiry, sustained)
    better = by_motor and (not drafts or inquiry.worth(by_motor) > inquiry.worth(drafts))
    return (by_motor, sustained) if better else (drafts, evidence)


def _do_as_well_at_another_lag(old: list[Rule], new: list[Rule], inquiry: Inquiry) -> Sliced[bool]:
    """If so, the evidence is left at that lag.

    Practice always comes the same way, so a place further back on it can seem as good a cause, with a longer lag.
    """
    evidence, chosen = inquiry.evidence, inquiry.evidence.lag
    if isinstance(evidence.effect, Change) or not old:
        return False
    enough = inquiry.worth(_as_drafts(new, evidence)) / (1 + BETTER)
    worths = {chosen: inquiry.worth(_as_drafts(old, evidence))}
    for lag in range(SOON + 1) if (1 + BETTER) * worths[chosen] < len(evidence.successes) else ():
        yield
        evidence.lag = lag
        worths[lag] = inquiry.worth(_as_drafts(old, evidence))
    best = max(worths, key=worths.__getitem__)
    evidence.lag = best if worths[best] >= enough else chosen
    return evidence.lag != chosen


def _supersedes(new: list[Rule], old: list[Rule], inquiry: Inquiry) -> bool:
    """Practice avoids what a rule rules out, so evidence for its conditions fades. That alone must not undo it."""
    had, has = (sum(rule.tally.successes for rule in rules) for rules in (old, new))
    if not new or any(map(inquiry.known.has_site, old)) > any(map(inquiry.known.has_site, new)):
        return False
    if isinstance(inquiry.evidence.effect, Change):
        return has >= min(WELL_FOUNDED, had / 2)
    before, after = (inquiry.worth(_as_drafts(rules, inquiry.evidence)) for rules in (old, new))
    return after > (1 + BETTER) * before


def _refuted(rule: Rule, inquiry: Inquiry) -> bool:
    """Whether a rule has stopped working, or the effect goes on without it."""
    tally = sum(_tallies(rule, inquiry), Tally())
    # Each recount lowers the first bar, so a rule that fails by degrees would never fall below it.
    least = max(SUFFICIENTLY_RELIABLE * rule.reliability, 0.0 if inquiry.known.has_site(rule) else LEAST_RELIABLE)
    failing = tally.trials >= REFUTING_TRIALS and tally.rate < least
    idle = tally.successes < int(LEAST_SHARE * len(inquiry.evidence.successes))
    return failing or (idle and not is_brink(rule, inquiry.known.still))


def _recounted(rule: Rule, inquiry: Inquiry) -> Rule:
    """A region keeps its old count while memory holds too few trials for a new one."""
    regions = (
        replace(region, tally=tally) if tally.trials >= min(region.tally.trials, WELL_FOUNDED) else region
        for region, tally in zip(rule.regions, _tallies(rule, inquiry), strict=True)
    )
    return replace(rule, regions=tuple(regions))


def _tallies(rule: Rule, inquiry: Inquiry) -> list[Tally]:
    evidence = inquiry.evidence
    return [evidence.tally(draft.activations(evidence, inquiry.known)) for draft in _as_drafts([rule], evidence)]


def _as_drafts(rules: list[Rule], evidence: Evidence) -> list[Draft]:
    drafts = []
    for rule in rules:
        for region in rule.regions:
            candidate = {
                each.variable: Cut(each.low, each.high) if isinstance(each, Interval) else Cut(each.value, each.value)
                for each in (rule.cause, *region.conditions)
            }
            drafts.append(Draft(candidate, rule.cause.variable, evidence.within(candidate, evidence.successes)))
    return drafts
