"""All of an agent's maps, within a bound on the work, since each arrow is a step of the real acting code."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from qual_agent.learner.knowledge.rules import Rule
from qual_agent.report.maps import ROUTE_STEPS, ContextMap, context_maps, views
from qual_agent.report.subject import Subject

MOST_MAPS = 100
MOST_STEPS = 4_000  # with no hotspots, which makes about two seconds
HOTSPOTS_A_STEP = 8  # so many add as much to the cost of a step as all the rest of it
ARROWS_ACROSS = (13, 11, 9)  # odd, so that there is one in line with the middle


@dataclass(frozen=True)
class Atlas:
    maps: dict[Rule, list[ContextMap]]
    with_arrows: int  # how many of the rules, from the most useful down

    @classmethod
    def of(cls, subject: Subject) -> Self:
        """The arrows are thinned before any rule goes without."""
        rules = [*subject.skill_rules, *subject.motor_rules, *subject.minor_rules]
        shapes = [[len(names) for names, _ in views(rule, subject.known)] for rule in rules]
        mapped = sum(count <= MOST_MAPS for count in accumulate(map(len, shapes)))
        budget = MOST_STEPS / (1 + len(subject.known.hotspots) / HOTSPOTS_A_STEP)

        def affordable(across: int) -> int:
            steps = (sum(across**axes + (axes > 1) * ROUTE_STEPS * across for axes in shape) for shape in shapes)
            return min(sum(total <= budget for total in accumulate(steps)), mapped)

        across = max(ARROWS_ACROSS, key=affordable)
        maps = {
            rule: list(context_maps(rule, subject, across if rank < affordable(across) else 0))
            for rank, rule in enumerate(rules[:mapped])
        }
        return cls(maps, affordable(across))
