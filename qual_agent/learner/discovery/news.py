"""What is new between two states of knowledge, in lines that a person can follow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import Rule, outcome
from qual_agent.learner.qualitative.conditions import quoted


@dataclass(frozen=True)
class Discovery:
    step: int
    kind: Literal["landmark", "rule", "context", "retraction"]
    text: str

    def __str__(self) -> str:
        return self.text


def news(before: Knowledge, after: Knowledge, step: int) -> Iterator[Discovery]:
    """Beliefs shift a little at every review. What is told is the first landmarks, and rules that come or go.

    Rules that merely follow from moving are many, and come and go while evidence is thin, so they are left out.
    """
    old, new = (
        {rule.key: rule for rule in known.rules if rule.drive or not known.follows_motion(rule)}
        for known in (before, after)
    )
    for name in after.variables.names:
        if _landmarks(name, new.values()) and not _landmarks(name, old.values()):
            yield Discovery(step, "landmark", f"{quoted(name)} has landmarks at {_landmarks(name, new.values())}")
    for key, rule in new.items():
        if key not in old:
            yield Discovery(step, "rule", str(rule))
        elif not rule.drive and set(rule.context) != set(old[key].context):
            yield Discovery(step, "context", str(rule))
    for key, rule in old.items():
        if key not in new:
            text = f"no longer believed: that {quoted(rule.cause.variable)} makes {outcome(rule.effect)}"
            yield Discovery(step, "retraction", text)


def _landmarks(name: str, rules: Iterable[Rule]) -> str:
    used = (each for rule in rules for each in rule.intervals() if each.variable == name)
    marks = sorted({bound for each in used for bound in (each.above, each.below) if bound}, key=float)
    return ", ".join(dict.fromkeys(map(str, marks)))
