"""What `explain` prints for a person."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from qual_agent.learner.acting.reach import gates
from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.rules import RELIABLE, AnyRule, Region, Rule
from qual_agent.learner.qualitative.conditions import Change, Condition, Interval, quoted
from qual_agent.report.chain import Link
from qual_agent.report.glossary import Glossary
from qual_agent.report.subject import Subject

INDENT = "  "
NARROWEST = 40  # columns left for a line, however far it is indented


def overview(subject: Subject) -> Iterator[str]:
    """The main rules, most useful first. For the paper's task they fit in 24 lines of 80 columns."""
    known, glossary = subject.known, subject.glossary
    # A motor moves several variables at once, and the first of them tells what it does.
    drives = {rule.cause: rule for rule in reversed(subject.motor_rules)}
    motors = [_without_limits(rule, known) for rule in subject.motor_rules if drives[rule.cause] is rule]
    # A policy is worth a line where it needs something, or is not to be relied on.
    policies = [rule for rule in subject.policy_rules if rule.context or rule.tally.hope < RELIABLE]
    shown: list[AnyRule] = [*subject.skill_rules, *policies, *motors]
    yield _opening(subject) + (" --all shows every one." if len(shown) < len(known.all_rules()) else "")
    yield from _section("What it can make happen", (_headed(rule, glossary) for rule in subject.skill_rules))
    yield from _section("How it gets there", map(glossary.sentence, policies))
    yield from _section("What the motors do, within their travel", (_headed(rule, glossary) for rule in motors))
    unexplained = {name for rule in shown for name in (rule.cause.variable, *rule.context)}
    yield from _section("Names", glossary.legend(unexplained))


def everything(subject: Subject) -> Iterator[str]:
    """All the rules, most useful first, and all the landmarks."""
    glossary = subject.glossary
    yield _opening(subject)
    yield from _section("What it can make happen", (_headed(rule, glossary) for rule in subject.skill_rules))
    yield from _section("How it gets there", map(glossary.sentence, subject.policy_rules))
    yield from _section("What the motors do", (_headed(rule, glossary) for rule in subject.motor_rules))
    yield from _section("Minor rules", (_headed(rule, glossary) for rule in subject.minor_rules))
    yield from _section("Skills", map(str, subject.skills))
    yield from _section("Landmarks", _landmark_lines(subject))
    yield from _section("Names", glossary.legend(subject.known.variables.names))


def chain_lines(links: Sequence[Link], glossary: Glossary, depth: int = 0) -> Iterator[str]:
    for link in links:
        condition = link.condition
        wanted = _wanted(condition, glossary)
        line = f"{link.role.capitalize()}: {wanted}"
        if link.rule and link.rule.drive and depth:
            line = f"{link.role.capitalize()}: {glossary.sentence(link.rule)}"
        yield INDENT * depth + line
        details = [f"Missing: {link.missing}"] if link.missing else []
        if link.rule and not (link.rule.drive and depth):
            details.append("Rule: as above" if link.repeated else f"Rule: {glossary.sentence(link.rule)}")
        if link.policy:
            details.append(f"Policy: {glossary.sentence(link.policy)}")
        if isinstance(condition, Change) and not condition.sign:
            details.append("The motors rest.")
        yield from (INDENT * (depth + 1) + detail for detail in details)
        yield from chain_lines(link.links, glossary, depth + 1)


def wrapped(line: str, columns: int) -> str:
    """A line broken to fit, with what runs over indented further."""
    text = line.lstrip(" ")
    indent = " " * (len(line) - len(text))
    return textwrap.fill(
        text,
        max(columns, len(indent) + NARROWEST),
        initial_indent=indent,
        subsequent_indent=indent + 2 * INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _section(title: str, lines: Iterable[str]) -> list[str]:
    body = [INDENT + line for line in lines]
    return [f"{title}:", *body] if body else []


def _opening(subject: Subject) -> str:
    count = len(subject.known.all_rules())
    found = f"{count} rule{'s' * (count != 1)}" if count else "no rules yet"
    return f"In {subject.steps:,} steps ({subject.robot_time}) it has found {found}."


def _wanted(condition: Condition, glossary: Glossary) -> str:
    if isinstance(condition, Interval):
        return glossary.phrase(condition)
    headline = glossary.headline(condition)
    return f"{condition} ({headline})" if headline else str(condition)


def _headed(rule: Rule, glossary: Glossary) -> str:
    headline = glossary.headline(rule.effect)
    return f"{headline[0].upper()}{headline[1:]}: {glossary.sentence(rule)}" if headline else glossary.sentence(rule)


def _without_limits(rule: Rule, known: Knowledge) -> Rule:
    return replace(rule, regions=(Region(tuple(gates(rule, known)), rule.tally),))


def _landmark_lines(subject: Subject) -> Iterator[str]:
    for name in subject.known.variables.names:
        if marks := subject.known.space(name).landmarks:
            yield f"{quoted(name)}: {', '.join(dict.fromkeys(map(str, marks)))} {subject.glossary[name].unit}".rstrip()
