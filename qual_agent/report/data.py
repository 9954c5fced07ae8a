"""What `explain --json` prints for a program. docs/explaining.md describes it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from qual_agent.learner.knowledge.rules import AnyRule, Place, Policy
from qual_agent.learner.qualitative.conditions import Change, Condition, Value
from qual_agent.report.chain import Link
from qual_agent.report.glossary import Glossary
from qual_agent.report.subject import Subject

Data = dict[str, Any]


def agent_data(subject: Subject) -> Data:
    known, glossary = subject.known, subject.glossary
    return {
        "steps": subject.steps,
        "period": subject.period,
        "units": {name: unit for name in known.variables.names if (unit := glossary[name].unit)},
        "landmarks": {
            name: [{"value": float(mark), **asdict(mark)} for mark in known.space(name).landmarks]
            for name in (*known.variables.continuous, *known.variables.motors)
        },
        "rules": [_rule(rule, glossary) for rule in known.all_rules()],
        "skills": [asdict(skill) for skill in subject.skills],
    }


def chain_data(links: Sequence[Link], glossary: Glossary) -> Data:
    reason = next((link.missing for link in links if link.missing), None)
    return {"reachable": reason is None, "missing": reason, "chain": [_link(link, glossary) for link in links]}


def _link(link: Link, glossary: Glossary) -> Data:
    return {
        "role": link.role,
        "condition": _condition(link.condition),
        "rule": link.rule and _rule(link.rule, glossary),
        "policy": link.policy and _rule(link.policy, glossary),
        "missing": link.missing,
        "repeated": link.repeated,
        "links": [_link(each, glossary) for each in link.links],
    }


def _rule(rule: AnyRule, glossary: Glossary) -> Data:
    return {
        "sentence": glossary.sentence(rule),
        "cause": _condition(rule.cause),
        "effect": _condition(rule.effect),
        "context": rule.context,
        "reliability": rule.reliability,
        "trials": rule.trials,
        "regions": [{"when": list(map(_condition, each.conditions)), **asdict(each.tally)} for each in rule.regions],
        "elsewhere": asdict(rule.elsewhere),
    }


def _condition(condition: Condition | Policy | Place) -> Data:
    data: Data = {"text": str(condition), "variable": condition.variable}
    if isinstance(condition, Policy):
        return data | {"steered": condition.steered}
    if isinstance(condition, Place):
        return data | {"purpose": _condition(condition.purpose)}
    if isinstance(condition, Change):
        return data | {"sign": condition.sign}
    if isinstance(condition, Value):
        return data | {"value": condition.value}
    return data | {"above": condition.above and condition.low, "below": condition.below and condition.high}
