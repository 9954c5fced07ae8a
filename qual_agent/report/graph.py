"""The graph of which rule serves which, laid out in columns from the motors to the deepest skill."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from qual_agent.learner.knowledge.rules import Rule
from qual_agent.learner.qualitative.conditions import quoted
from qual_agent.report.chain import servants
from qual_agent.report.subject import Subject

MOST_RULES = 60  # more make a tangle that says nothing
NODE_WIDTH, NODE_HEIGHT, COLUMN, ROW = 210, 44, 330, 54  # pixels


@dataclass(frozen=True)
class Node:
    x: float
    y: float
    title: str
    detail: str
    rule: Rule | None


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[tuple[int, int]]  # from a servant to what it serves
    width: float
    height: float
    left_out: int


def graph(subject: Subject) -> Graph:
    """The motors, their rules, the skills, and any minor rule that a skill calls on."""
    known = subject.known
    rules = [*subject.skill_rules, *(each for rule in subject.skill_rules for each in servants(rule, known))]
    wanted = list(dict.fromkeys([*rules, *subject.motor_rules]))
    shown = sorted(wanted[:MOST_RULES], key=[*subject.motor_rules, *known.by_usefulness()].index)
    served_by: dict[Rule | str, list[Rule | str]] = {name: [] for name in known.variables.motors}
    for rule in shown:
        motors = [name for name in (rule.cause.variable, *rule.context) if name in known.variables.motors]
        served_by[rule] = [*motors, *(each for each in servants(rule, known) if each in shown)]

    columns = _columns(served_by)
    tallest = max(map(len, columns))
    nodes: dict[Rule | str, Node] = {}
    for number, column in enumerate(columns):
        column.sort(key=lambda item: fmean([nodes[each].y for each in served_by[item] if each in nodes] or [0]))
        for row, item in enumerate(column):
            y = (row + 0.5) * ROW * tallest / len(column) - NODE_HEIGHT / 2
            nodes[item] = _node(item, number * COLUMN, round(y), subject)
    index = {item: number for number, item in enumerate(nodes)}
    edges = [(index[servant], index[item]) for item in nodes for servant in served_by[item]]
    width = (len(columns) - 1) * COLUMN + NODE_WIDTH
    return Graph(list(nodes.values()), edges, width, tallest * ROW, len(wanted) - len(shown))


def _columns(served_by: dict[Rule | str, list[Rule | str]]) -> Sequence[list[Rule | str]]:
    """Each item comes after all that serve it. Where rules serve each other in a ring, the first of them goes first."""
    depths: dict[Rule | str, int] = {}
    while waiting := [item for item in served_by if item not in depths]:
        item = min(waiting, key=lambda each: sum(servant not in depths for servant in served_by[each]))
        depths[item] = 0 if isinstance(item, str) else 1 + max((depths.get(s, 0) for s in served_by[item]), default=0)
    columns = defaultdict(list)
    for item, depth in depths.items():
        columns[depth].append(item)
    return [columns[depth] for depth in sorted(columns)]


def _node(item: Rule | str, x: float, y: float, subject: Subject) -> Node:
    if isinstance(item, str):
        return Node(x, y, quoted(item), "motor", None)
    cause = f"{item.cause} {subject.glossary[item.cause.variable].unit}".rstrip()
    return Node(x, y, str(item.effect), f"by {cause} · {item.reliability:.0%}", item)
