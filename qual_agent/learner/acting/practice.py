"""The agent's own doings: one activity after another, as its curiosity chooses."""

from dataclasses import replace
from itertools import islice

import numpy as np

from qual_agent.learner.acting.backchain import Backchainer
from qual_agent.learner.acting.curiosity import PracticeChooser
from qual_agent.learner.acting.policies import Actor, RegionPolicy
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Hints, Record
from qual_agent.learner.qualitative.arrays import Floats

LONGEST_ACTIVITY = 400  # steps
LONGEST_OCCASION = 400  # steps without an interruption, after which a try counts as one from a fresh start
DRAWS_A_STEP = 3  # an activity may find at once that it cannot be done


class Practice:
    """Lasts from one interruption to the next."""

    def __init__(self, actor: Actor, chooser: PracticeChooser, policy: RegionPolicy, age: int):
        self.occasion = age  # at which the present one began
        self._chooser, self._policy = chooser, policy
        self._records: list[Record] = []
        self._actor = replace(actor, records=self._records)
        self._backchainer = Backchainer(self._actor, policy)
        self._activity = iter(list[Floats]())

    def step(self, readings: Floats, known: Knowledge, hints: Hints, age: int) -> tuple[Floats, list[Record]]:
        """The next command, and the records of what ended with this step."""
        body = self._actor.body
        self._records.clear()
        self.occasion = age if age >= self.occasion + LONGEST_OCCASION else self.occasion
        if known is not body.known and known.steering.names == body.known.steering.names:
            body.believe(known)  # Plans hold places as vectors, so other changes wait for the next activity.
        body.observe(readings)
        command = next(self._activity, None)
        for _ in range(DRAWS_A_STEP):
            if command is None:
                body.believe(known)
                self._backchainer = Backchainer(self._actor, self._policy)
                self._activity = islice(self._chooser.choose(self._backchainer, hints, age), LONGEST_ACTIVITY)
                command = next(self._activity, None)
        command = body.rest if command is None else self._backchainer.holding(command)
        command = np.clip(command, known.variables.low, known.variables.high)
        body.answer(command)
        return command, list(self._records)
