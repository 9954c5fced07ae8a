"""What is new between two states of knowledge, in lines that a person can follow."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import outcome
from qual_agent.learner.qualitative.conditions import quoted


@dataclass(frozen=True)
class Discovery:
    step: int
    kind: Literal["landmark", "rule", "context", "retraction"]
    text: str

    def __str__(self) -> str:
        return self.text


def news(before: Knowledge, after: Knowledge, step: int) -> Iterator[Discovery]:
    """Landmarks move a little at every review, so only a variable's first ones are news."""
    for name in after.variables.names:
        marks, unlearned = after.space(name).landmarks, int(name in after.variables.motors)
        if len(marks) > len(before.space(name).landmarks) == unlearned:
            yield Discovery(step, "landmark", f"{quoted(name)} has landmarks at {', '.join(map(str, marks))}")
    old, new = ({rule.key: rule for rule in known.rules} for known in (before, after))
    for key, rule in new.items():
        if key not in old:
            yield Discovery(step, "rule", str(rule))
        elif set(rule.context) != set(old[key].context):
            yield Discovery(step, "context", str(rule))
    for key, rule in old.items():
        if key not in new:
            text = f"no longer believed: that {quoted(rule.cause.variable)} makes {outcome(rule.effect)}"
            yield Discovery(step, "retraction", text)
