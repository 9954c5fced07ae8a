"""The search for one effect's rules: which variables may bear on it, and when a draft is believed."""

import numpy as np

from qual_agent.learner.discovery.contexts import IMPROVEMENT, LEAST_ONSETS, ContextSearch
from qual_agent.learner.discovery.drafting import Draft
from qual_agent.learner.discovery.evidence import Candidate, Evidence, thinned
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import RELIABLE, SUFFICIENTLY_RELIABLE
from qual_agent.learner.qualitative.arrays import Flags, Indices, any_between
from qual_agent.learner.qualitative.conditions import Value

SURE = 0.92  # reliability above which no more variables are asked
LEAST_RELIABLE = 0.3  # for an effect's first region; later ones must be good
FEW = 30  # onsets; an effect with more has had the chance to show a good region, so a poor one is not believed
LEAST_SHARE = 0.12  # of an effect's onsets, that a region must explain
LEAST_AT_A_SITE = 2  # onsets that make a rule, when their cause is known to have a place
LEAST_LIFT = 2.5  # how many times likelier a step in the region is to begin the effect
RULE_EVIDENCE, CONDITION_EVIDENCE = 5.0, 3.0  # nats for a rule, and more for each condition that was searched for
ONSET_EVIDENCE, COMMON_EVIDENCE = 0.2, 9.0  # nats more for each onset, and at most: many onsets give chance more to fit


class Inquiry:
    def __init__(self, evidence: Evidence, known: Knowledge):
        self.evidence, self.known = evidence, known
        variables, steering, effect = known.variables, known.steering, evidence.effect
        self.influenced = {*variables.motors, *(rule.effect.variable for rule in known.rules)} - {effect.variable}
        if isinstance(effect, Value) and len(known.senses.shares[effect.variable]) > 2:
            self.influenced.add(effect.variable)  # one position of a dial leads to the next
        self.free_motors = [name for name in variables.motors if name not in steering.motors]
        self.nominal = [name for name, shares in known.senses.shares.items() if len(shares) > 1]
        varying = [name for name, sense in known.senses.continuous.items() if sense.high > sense.low]
        self.magnitudes = [name for name in varying if name not in steering.index and name != effect.variable]
        # What the agent can set, each with its travel in one step where it is steered.
        self.settable = dict(zip(steering.names, steering.speeds.tolist(), strict=True))
        self.settable |= dict.fromkeys([*self.free_motors, *(n for n in self.nominal if n in self.influenced)], 0.0)

    def search(self, evidence: Evidence, successes: Indices) -> ContextSearch:
        settable = self.settable | dict.fromkeys(self.known.variables.motors, 0.0)
        return ContextSearch(evidence, successes, settable)

    def complete(self, search: ContextSearch, candidate: Candidate, fixed: set[str]) -> Sliced[Candidate]:
        """Ask the remaining variables. Magnitudes offer chance the most, so they wait until reliability is poor."""
        for names, enough in (([*self.nominal, *self.free_motors], SURE), (self.magnitudes, RELIABLE)):
            if candidate and search.tally(candidate).rate < enough:
                others = [name for name in names if name != self.evidence.effect.variable]
                candidate = yield from search.grow(candidate, others, fixed)
        yield
        return search.prune(candidate, fixed)

    def believes(self, draft: Draft, evidence: Evidence, first: bool) -> bool:
        """Whether a draft explains enough of the effect, reliably enough, and too well to be chance."""
        hits, misses = len(draft.successes), len(evidence.within(draft.candidate, evidence.failures))
        onsets = len(evidence.successes)
        if hits < max(LEAST_AT_A_SITE if draft.site and first else LEAST_ONSETS, LEAST_SHARE * onsets):
            return False
        rate, base_rate = hits / (hits + misses), onsets / (onsets + len(evidence.failures))
        needed = RULE_EVIDENCE + CONDITION_EVIDENCE * draft.searched + min(COMMON_EVIDENCE, ONSET_EVIDENCE * onsets)
        if rate < min(LEAST_LIFT * base_rate, RELIABLE) or hits * np.log(rate / base_rate) < needed:
            return False
        tally = evidence.tally(draft.activations(evidence, self.known))
        chance = evidence.tally(thinned(self.evidence.failures)).rate
        least = LEAST_RELIABLE if first and (draft.site or onsets < FEW) else SUFFICIENTLY_RELIABLE
        return tally.successes >= (1 if draft.site else 2) and tally.rate >= max(least, min(chance + IMPROVEMENT, SURE))

    def unexplained(self, drafts: list[Draft]) -> Indices:
        """The onsets that came neither within a draft nor at its very edge."""
        onsets = self.evidence.successes
        for draft in drafts:
            onsets = onsets[~self._explains(draft, onsets)]
        return onsets

    def worth(self, drafts: list[Draft]) -> float:
        """The onsets that the drafts explain, each weighed by the most reliable of those that do."""
        evidence, rates = self.evidence, np.zeros(len(self.evidence.successes))
        for draft in drafts:
            rate = evidence.tally(draft.activations(evidence, self.known)).rate
            rates = np.maximum(rates, rate * self._explains(draft, evidence.successes))
        return float(rates.sum())

    def _explains(self, draft: Draft, onsets: Indices) -> Flags:
        return any_between(self.evidence.holds(draft.candidate), onsets, -2, 1)
