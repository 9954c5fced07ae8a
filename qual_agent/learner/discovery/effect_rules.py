"""The rules for one effect: found afresh from the evidence, and weighed against those that were held before."""

from dataclasses import dataclass, replace

from qual_agent.learner.discovery.by_motor import drafts_by_motor
from qual_agent.learner.discovery.by_place import drafts_by_place
from qual_agent.learner.discovery.drafting import Draft, to_rules
from qual_agent.learner.discovery.evidence import Evidence, SustainedEvidence
from qual_agent.learner.discovery.inquiry import LEAST_AT_A_SITE, LEAST_SHARE, Inquiry
from qual_agent.learner.discovery.proposers import Cut, LandmarkProposer
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import SUFFICIENTLY_RELIABLE, Rule, Tally
from qual_agent.learner.qualitative.arrays import Indices
from qual_agent.learner.qualitative.conditions import Change, Interval, Value

ENOUGH = 0.25  # share of the onsets that places must explain, for the motors not to be tried as causes
REFUTING_TRIALS = 4  # of a rule that has stopped working, after which it is dropped


@dataclass(frozen=True)
class Findings:
    known: Knowledge  # with the effect's rules revised
    unexplained: Indices  # the steps of the onsets that no new rule accounts for


def revise(evidence: Evidence, known: Knowledge, proposer: LandmarkProposer) -> Sliced[Findings]:
    others = replace(known, rules=tuple(rule for rule in known.rules if rule.effect != evidence.effect))
    new: list[Rule] = []
    unexplained = evidence.successes
    if len(unexplained) >= LEAST_AT_A_SITE:
        # New rules reuse the landmarks that they are shown, so hiding the old rules' own is what lets those move.
        inquiry = Inquiry(evidence, others if proposer.revises else known, proposer)
        drafts, drawn_from = yield from _drafts(inquiry)
        new = yield from to_rules(drafts, drawn_from, inquiry.known, proposer)
        unexplained = inquiry.unexplained(drafts)
    # A rule that has merely not been put to the test for a while is still true.
    sound = [rule for rule in known.rules_for(evidence.effect) if not _refuted(rule, evidence)]
    if not new or (any(map(known.has_site, sound)) and not any(map(known.has_site, new))):
        new = sound
    return Findings(replace(known, rules=(*others.rules, *new)), unexplained)


def _drafts(inquiry: Inquiry) -> Sliced[tuple[list[Draft], Evidence]]:
    """Look first for places where the effect begins. If they explain little, try each motor as its cause."""
    evidence, effect = inquiry.evidence, inquiry.evidence.effect
    drafts: list[Draft] = []
    if isinstance(effect, Value) or evidence.senses.continuous[effect.variable].mostly_still:
        drafts = yield from drafts_by_place(inquiry)
    if inquiry.worth(drafts) >= ENOUGH * len(evidence.successes) or (drafts and drafts[0].site):
        return drafts, evidence
    sustained = SustainedEvidence(evidence.trace, evidence.senses, effect) if isinstance(effect, Change) else evidence
    by_motor = yield from drafts_by_motor(inquiry, sustained)
    better = by_motor and (not drafts or inquiry.worth(by_motor) > inquiry.worth(drafts))
    return (by_motor, sustained) if better else (drafts, evidence)


def _refuted(rule: Rule, evidence: Evidence) -> bool:
    """Whether a rule has stopped working, or the effect goes on without it."""
    tally = Tally()
    for region in rule.regions:
        candidate = {
            each.variable: Cut(each.low, each.high) if isinstance(each, Interval) else Cut(each.value, each.value)
            for each in (rule.cause, *region.conditions)
        }
        tally += evidence.tally(evidence.activations(candidate))
    failing = tally.trials >= REFUTING_TRIALS and tally.rate < SUFFICIENTLY_RELIABLE * rule.reliability
    return failing or tally.successes < int(LEAST_SHARE * len(evidence.successes))
