"""Memory, and the reviews of it that go on in the background, one slice a step."""

from dataclasses import dataclass, replace

from qual_agent.learner.discovery.effect_rules import Proposer
from qual_agent.learner.discovery.review import Review, review
from qual_agent.learner.discovery.sarsa import learn_from
from qual_agent.learner.discovery.slices import Sliced
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Episode, Record, Try
from qual_agent.learner.qualitative.arrays import Floats
from qual_agent.learner.qualitative.history import MAX_GAP, History
from qual_agent.learner.qualitative.senses import ChangeDetector
from qual_agent.learner.qualitative.variables import Variables

MEMORY = 6_000  # steps that a review looks back over
LONGEST_REVIEW = 2_000  # steps kept beyond those, so that a saved review can be replayed on the same rows
FIRST_REVIEW = 150  # the step at which there is enough to look at
YOUTH = 1_500  # steps in which each new find changes what is worth trying, so that reviews follow each other closely
YOUNG_WAIT, THOROUGH_EVERY = 10, 8  # steps between their starts then, and which of them look at everything
KEEN_WAIT = 20  # steps from the end of a review to the next, while something seen is still unexplained
REVIEW_EVERY = 0.1  # of the steps so far, after that, since beliefs settle as evidence grows
LONGEST_WAIT = 600  # steps between the starts of two reviews, which bounds how late a change is noticed
YOUNG_SLICES, SLICES = 6, 2  # in a step; they are shorter while there is less to remember
IDLE = 300  # steps at rest, in a row, that are remembered


@dataclass
class Progress:
    """How far the reviews have got."""

    turn: int = 0
    due: int = FIRST_REVIEW
    steps: int = 0  # spent on the review under way

    @property
    def slices_a_step(self) -> int:
        return YOUNG_SLICES if self.due <= YOUTH else SLICES


class Search:
    def __init__(self, variables: Variables, detector: ChangeDetector, proposer: Proposer):
        self.memory = History(variables, MEMORY + LONGEST_REVIEW)
        self.progress = Progress()
        self.premises: Knowledge | None = None  # what the review under way started from
        self._detector, self._proposer = detector, proposer
        self._review: Sliced[Review] | None = None

    def remember(self, readings: Floats, command: Floats) -> bool:
        """Add a step to memory, unless the robot has long been at rest: idle hours must not crowd out what it did."""
        variables = self.memory.variables
        if (command == variables.rest).all():
            commands = self.memory.trace().last(IDLE).rows[:, len(variables.sensed) :]
            if len(commands) == IDLE and (commands == variables.rest).all():
                self.memory.interrupt()
                return False
        self.memory.observe(readings)
        self.memory.answer(command)
        return True

    def advance(self, known: Knowledge, step: int) -> Review | None:
        """Do one step's share of the search. A finished review is returned, with the tries counted meanwhile."""
        if self._review is None:
            if step < self.progress.due:
                return None
            self.progress.due = step + (YOUNG_WAIT if step < YOUTH else min(int(REVIEW_EVERY * step), LONGEST_WAIT))
            self._begin(known, 0)
        assert self._review is not None
        try:
            for _ in range(self.progress.slices_a_step):
                next(self._review)
        except StopIteration as finished:
            self._review, self.premises = None, None
            # While an effect has been seen and has no rule, the next few sightings are worth looking at soon.
            ruleless = (not finished.value.known.rules_for(lead.effect) for lead in finished.value.hints.leads)
            keen = (step < MEMORY and any(ruleless)) or finished.value.known.senses.relearning
            soon = step + KEEN_WAIT if keen else self.progress.due
            self.progress = Progress(self.progress.turn + 1, min(self.progress.due, soon))
            return Review(_with_experience(finished.value.known, known), finished.value.hints)
        self.progress.steps += 1
        return None

    def resume(self, premises: Knowledge) -> None:
        """Take up a review that was saved part-way, by doing its slices again."""
        self._begin(premises, self.progress.steps - 1)
        assert self._review is not None
        try:
            for _ in range(self.progress.steps * self.progress.slices_a_step):
                next(self._review)
        except StopIteration:  # The file was edited, or is from a version whose reviews took longer.
            self._review, self.premises, self.progress.steps = None, None, 0

    def _begin(self, premises: Knowledge, steps_ago: int) -> None:
        # The newest rows are left out, since a gap in them may yet be bridged.
        trace = self.memory.trace(without_last=steps_ago + MAX_GAP + 1).last(MEMORY)
        self.premises = premises
        thorough = self.progress.due > YOUTH or self.progress.turn % THOROUGH_EVERY == 0
        self._review = review(trace, premises, self._detector, self._proposer, self.progress.turn, thorough)


def learn(record: Record, known: Knowledge) -> Knowledge:
    """Take in what acting was trying, and how it went."""
    if isinstance(record, Episode):
        return learn_from(record, known)
    return known.after(record) if isinstance(record, Try) else known


def _with_experience(reviewed: Knowledge, current: Knowledge) -> Knowledge:
    """Tries, activations and learned policies carry over to the revised rules."""
    tries = {rule.key: rule.tries for rule in current.rules}
    rules = tuple(replace(rule, tries=tries.get(rule.key, ())) for rule in reviewed.rules)
    keys = {rule.key for rule in rules}
    policies = {key: values for key, values in current.policies.items() if key in keys}
    activations = {key: current.activations.get(key, ()) for key in reviewed.activations if key in keys}
    return replace(reviewed, rules=rules, policies=policies, activations=activations)
