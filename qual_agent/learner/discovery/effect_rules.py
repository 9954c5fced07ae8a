"""The rules for one effect, found region by region until its onsets are explained."""

from dataclasses import dataclass

import numpy as np

from qual_agent.learner.discovery.contexts import IMPROVEMENT, LEAST_ONSETS, ContextSearch
from qual_agent.learner.discovery.drafting import Draft, to_rules
from qual_agent.learner.discovery.evidence import SOON, Candidate, Evidence, SustainedEvidence, thinned, without
from qual_agent.learner.discovery.motor_rules import STRONG
from qual_agent.learner.discovery.proposers import Cut, LandmarkProposer
from qual_agent.learner.discovery.sites import extent, find_site, way_in
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import RELIABLE, SUFFICIENTLY_RELIABLE, Rule
from qual_agent.learner.qualitative.arrays import Indices, any_between
from qual_agent.learner.qualitative.conditions import Change, Interval, Value
from qual_agent.learner.qualitative.landmarks import Landmark

MOST_REGIONS = 4
LEAST_RELIABLE = 0.3  # for an effect's first region; later ones must be good
LEAST_SHARE = 0.12  # of an effect's onsets, that a region must explain
LEAST_LIFT = 2.5  # how many times likelier a step in the region is to begin the effect
RULE_EVIDENCE, CONDITION_EVIDENCE = 5.0, 3.0  # nats for a rule, and more for each condition that was searched for
COMMON_EVIDENCE = 9.0  # nats more at most for a common effect, in which chance patterns are easier to find
GOOD = 0.8  # reliability at which a rule that merely follows from moving is left as it is
SURE = 0.92  # reliability above which no more variables are asked
ENOUGH = 0.25  # share of the onsets that places must explain, for the motors not to be tried as causes
FEW = 30  # onsets; an effect with more has had the chance to show a good region, so a poor one is not believed
LEAST_AT_A_SITE = 2  # onsets that make a rule, when their cause is known to have a place
STRAY_ONSETS = 0.15  # share of an effect's onsets that may lie deeper in a site than its region does
MANY = 8  # magnitudes; with more, they are asked only about a motor that is seen to matter without them
LEAST_STARTS = 5  # of a motor that a change must have followed
PROMPT = 3  # steps; a change that is detected within so many is taken to show at once
LAG_EVIDENCE = 1.0  # nats by which a longer lag must be better


@dataclass(frozen=True)
class Findings:
    rules: list[Rule]
    unexplained: Indices  # the steps of the onsets that none of them accounts for


class EffectSearch:
    def __init__(self, evidence: Evidence, known: Knowledge, proposer: LandmarkProposer):
        self._evidence, self._known, self._proposer = evidence, known, proposer
        variables, steering, effect = known.variables, known.steering, evidence.effect
        self._influenced = {*variables.motors, *(rule.effect.variable for rule in known.rules)} - {effect.variable}
        self._free_motors = [name for name in variables.motors if name not in steering.motors]
        self._nominal = [name for name, shares in known.senses.shares.items() if len(shares) > 1]
        if isinstance(effect, Value) and len(known.senses.shares[effect.variable]) > 2:
            self._influenced.add(effect.variable)
        self._settable = [*steering.names, *self._free_motors, *(n for n in self._nominal if n in self._influenced)]
        self._site_causes = {rule.cause.variable for rule in known.rules if known.has_site(rule)}
        varying = [name for name, sense in known.senses.continuous.items() if sense.high > sense.low]
        self._magnitudes = [name for name in varying if name not in steering.index and name != effect.variable]

    def run(self) -> Sliced[Findings]:
        """Look first for places where the effect begins. If they explain little, try each motor as its cause."""
        evidence, effect = self._evidence, self._evidence.effect
        drafts: list[Draft] = []
        if isinstance(effect, Value) or self._known.senses.continuous[effect.variable].mostly_still:
            if isinstance(effect, Value):
                evidence.drop_repeats(
                    {
                        name: step / 3
                        for name, step in self._search(evidence, evidence.successes).settable.items()
                        if name not in self._known.steering.motors
                    }
                )
            yield from self._choose_lag()
            drafts = yield from self._drafts_by_place()
        if self._worth(drafts) < ENOUGH * len(evidence.successes):
            sustained = (
                SustainedEvidence(evidence.trace, evidence.senses, effect) if isinstance(effect, Change) else evidence
            )
            by_motor = yield from self._drafts_by_motor(sustained)
            if by_motor and (not drafts or (self._worth(by_motor) > self._worth(drafts) and not drafts[0].site)):
                drafts, evidence = by_motor, sustained
        rules = yield from to_rules(drafts, evidence, self._known, self._proposer)
        return Findings(rules, self._unexplained(drafts))

    def _drafts_by_place(self) -> Sliced[list[Draft]]:
        drafts: list[Draft] = []
        while len(drafts) < MOST_REGIONS and len(successes := self._unexplained(drafts)) >= LEAST_AT_A_SITE:
            search = self._search(self._evidence, successes)
            suggested = yield from search.suggested_cause(self._magnitudes, self._site_causes)
            site = find_site(suggested, self._evidence, self._known.steering) if suggested else {}
            found = [(yield from self._at_site(search, suggested, site))] if site else []
            if not (found and found[0] and self._credible(found[0], search, first=not drafts)):
                found = [(yield from self._anywhere(search, {}))]
                if suggested and not site and suggested.keys() <= self._influenced:
                    found.append((yield from self._anywhere(search, suggested)))
            credible = [each for each in found if each and self._credible(each, search, first=not drafts)]
            draft = max(credible, key=lambda each: self._worth([each]), default=None)
            # What a site's rule leaves unexplained is a stray, unless it is at the site too.
            if draft is None or (drafts and drafts[0].site and not draft.site):
                break
            drafts.append(draft)
        return drafts

    def _drafts_by_motor(self, evidence: Evidence) -> Sliced[list[Draft]]:
        """A direction follows a motor from its dead band on. A nominal effect may have a threshold of its own."""
        direction = isinstance(evidence.effect, Change)
        search = self._search(evidence, evidence.successes)
        drafts: list[Draft] = []
        rests = {
            name: Landmark(*[self._known.variables.motors[name].rest] * 2) for name in self._free_motors if direction
        }
        free_sides = [
            side for name, rest in rests.items() for side in (Interval(name, above=rest), Interval(name, below=rest))
        ]
        for side in (*self._known.steering.sides, *free_sides):
            motor = self._known.variables.motors[side.variable]
            # A weak push may be too slow to show, so a direction is judged on strong ones, as a motor rule is.
            weak = STRONG * direction * (min(side.high, motor.high) - max(side.low, motor.low))
            seed = {side.variable: Cut(side.low + weak, side.high - weak)}
            yield
            if search.tally(seed).successes >= (LEAST_STARTS if direction else LEAST_ONSETS):
                fixed = set(seed) if direction else set()
                seed = yield from search.refit(seed, [] if direction else list(seed))
                candidate = yield from search.grow(seed, self._settable, fixed, enough=GOOD)
                if len(self._magnitudes) > MANY and not search.depends_on(candidate, side.variable):
                    continue
                candidate = yield from self._complete(search, candidate, set(seed))
                successes = evidence.within(candidate, evidence.successes)
                draft = Draft(
                    candidate, side.variable, successes, side=side if direction else None, searched=len(candidate)
                )
                if self._credible(draft, search, first=False) and search.depends_on(candidate, side.variable):
                    drafts.append(draft)
        return drafts or ((yield from self._drafts_by_state(search)) if direction else [])

    def _drafts_by_state(self, search: ContextSearch) -> Sliced[list[Draft]]:
        """A change may follow from one magnitude alone, as a position does from a speed."""
        evidence, drafts = search.evidence, []
        for name in (*self._known.steering.names, *(name for name in self._magnitudes if name in self._influenced)):
            cut = evidence.propose(self._proposer, name, evidence.successes, evidence.failures)
            hits, misses = search.samples({name: cut} if cut else {})
            if cut and len(hits) >= max(FEW, GOOD * len(evidence.successes), SURE * (len(hits) + len(misses))):
                drafts.append(Draft({name: cut}, name, hits, searched=1))
            yield
        best = max(drafts, key=lambda draft: len(draft.successes), default=None)
        return [best] if best and search.tally(best.candidate).successes >= LEAST_STARTS else []

    def _search(self, evidence: Evidence, successes: Indices) -> ContextSearch:
        steering = self._known.steering
        settable = dict.fromkeys([*self._settable, *self._known.variables.motors], 0.0)
        return ContextSearch(
            evidence, successes, self._proposer, settable | dict(zip(steering.names, steering.speeds, strict=True))
        )

    def _at_site(self, search: ContextSearch, cause: Candidate, site: Candidate) -> Sliced[Draft | None]:
        """The part of a site where its cause has this effect: one edge of it, and the rest unless evidence objects."""
        evidence, steering = self._evidence, self._known.steering
        successes = evidence.within(cause | site, search.successes)
        if len(successes) < LEAST_AT_A_SITE:
            return None
        entry = way_in(site, successes, evidence, steering)
        whole, hit = site[entry.variable], extent(evidence.series(entry.variable)[successes], STRAY_ONSETS)
        blur = evidence.senses.continuous[entry.variable].threshold / 4
        edge = Cut(whole.low - blur, hit.high + blur) if entry.sign > 0 else Cut(hit.low - blur, whole.high + blur)
        candidate = cause | site | {entry.variable: edge}
        yield
        candidate = yield from self._complete(search, candidate, set(candidate))
        successes = evidence.within(candidate, search.successes)
        if len(successes) < LEAST_AT_A_SITE:
            return None
        return Draft(candidate, next(iter(cause)), successes, entry, tuple(site), searched=len(candidate) - len(site))

    def _anywhere(self, search: ContextSearch, suggested: Candidate) -> Sliced[Draft | None]:
        candidate = yield from search.grow(suggested, self._settable, set(suggested))
        if not candidate:
            return None
        searched, steering = len(candidate), self._known.steering
        if not suggested:
            # Of variables that move as one, only the one that marks the place most sharply is needed.
            candidate, senses = search.enclose(candidate, steering.names), self._known.senses.continuous
            widths = {
                n: (c.high - c.low) / (senses[n].high - senses[n].low)
                for n, c in candidate.items()
                if n in steering.index
            }
            candidate = without(
                candidate, *(widths.keys() - steering.independent(sorted(widths, key=widths.__getitem__)))
            )
        fixed = {*suggested, *(() if suggested else candidate.keys() & steering.index)}
        candidate = yield from self._complete(search, candidate, fixed)
        cause = next(iter(suggested), None) or self._last_to_hold(candidate, search.successes)
        if cause is None:
            return None
        successes = self._evidence.within(candidate, search.successes)
        return Draft(candidate, cause, successes, self._entry(candidate, cause, successes), searched=searched)

    def _complete(self, search: ContextSearch, candidate: Candidate, fixed: set[str]) -> Sliced[Candidate]:
        """Ask the remaining variables. Magnitudes offer chance the most, so they wait until reliability is poor."""
        for names, enough in (([*self._nominal, *self._free_motors], SURE), (self._magnitudes, RELIABLE)):
            if candidate and search.tally(candidate).rate < enough:
                others = [name for name in names if name != self._evidence.effect.variable]
                candidate = yield from search.grow(candidate, others, fixed)
        yield
        return search.prune(candidate, fixed)

    def _entry(self, candidate: Candidate, cause: str, successes: Indices) -> Change | None:
        """The one motion by which a steerable cause was nearly always reached, where a change is the effect."""
        steering = self._known.steering
        if cause not in steering.index or isinstance(self._evidence.effect, Value):
            return None
        moves = self._evidence.approach(cause, successes) / steering.speeds[steering.index[cause]]
        sign = 1 if moves.sum() > 0 else -1
        return Change(cause, sign) if np.mean(sign * moves > 0.05) >= RELIABLE else None

    def _last_to_hold(self, candidate: Candidate, successes: Indices) -> str | None:
        """The cause is a condition that often comes to hold just before the effect: a motor if one does."""
        covered = self._evidence.within(candidate, successes)
        fresh = {
            name: float(any_between(~cut.covers(self._evidence.series(name)), covered, -2, -1).mean())
            for name, cut in candidate.items()
            if name in self._influenced and name != self._evidence.effect.variable and len(covered)
        }
        return max(fresh, key=lambda name: fresh[name] + (name in self._free_motors), default=None)

    def _credible(self, draft: Draft, search: ContextSearch, first: bool) -> bool:
        evidence, candidate = search.evidence, draft.candidate
        hits, misses = len(draft.successes), len(evidence.within(candidate, evidence.failures))
        onsets = len(evidence.successes)
        base_rate = onsets / max(onsets + len(evidence.failures), 1)
        tally = evidence.tally(draft.activations(evidence, self._known))
        chance = evidence.tally(thinned(self._evidence.failures)).rate
        needed = RULE_EVIDENCE + CONDITION_EVIDENCE * draft.searched + min(COMMON_EVIDENCE, 0.2 * onsets)
        lift = hits / (hits + misses) / base_rate if hits else 0.0
        least = LEAST_RELIABLE if first and (draft.site or onsets < FEW) else SUFFICIENTLY_RELIABLE
        return (
            hits >= max(LEAST_AT_A_SITE if draft.site and first else LEAST_ONSETS, LEAST_SHARE * onsets)
            and hits >= min(LEAST_LIFT * base_rate, RELIABLE) * (hits + misses)
            and tally.successes >= (1 if draft.site else 2)
            and tally.rate >= max(least, min(chance + IMPROVEMENT, SURE))
            and hits * np.log(lift) >= needed
        )

    def _unexplained(self, drafts: list[Draft]) -> Indices:
        successes = self._evidence.successes
        for draft in drafts:
            successes = successes[~any_between(self._evidence.holds(draft.candidate), successes, -2, 1)]
        return successes

    def _worth(self, drafts: list[Draft]) -> float:
        """The onsets that the drafts explain, each weighed by how reliably."""
        evidence = self._evidence
        return sum(
            (len(evidence.successes) - len(self._unexplained([draft])))
            * evidence.tally(draft.activations(evidence, self._known)).rate
            for draft in drafts
        )

    def _choose_lag(self) -> Sliced[None]:
        """How late the effect shows: the lag at which a quick search explains it best."""
        evidence, gains = self._evidence, []
        if isinstance(evidence.effect, Change) and evidence.span <= PROMPT:
            return
        search = self._search(evidence, evidence.successes)
        for lag in range((SOON if isinstance(evidence.effect, Value) else evidence.span // 2) + 1):
            evidence.lag = lag
            gains.append((yield from search.promise(self._settable)))
            if gains[-1] < max(gains) - 3 * LAG_EVIDENCE:
                break
        evidence.lag = int(np.argmax(np.array(gains) > max(gains) - LAG_EVIDENCE))
