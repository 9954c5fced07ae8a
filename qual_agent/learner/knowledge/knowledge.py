"""Everything that acting may read."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from qual_agent.learner.knowledge.places import Hotspot, find_hotspots
from qual_agent.learner.knowledge.records import Activation, Try
from qual_agent.learner.knowledge.rules import TRIES_KEPT, AnyRule, Place, Policy, PolicyRule, Region, Rule, Tally
from qual_agent.learner.knowledge.steering import Steering
from qual_agent.learner.qualitative.conditions import Change, Condition
from qual_agent.learner.qualitative.landmarks import Landmark, QuantitySpace
from qual_agent.learner.qualitative.senses import Senses
from qual_agent.learner.qualitative.variables import Variables

ACTIVATIONS_KEPT = 600  # of each rule, which its table is counted from
PROVEN = 4  # trials, with fewer of which a rule is listed among the last

# For each cell of a context and each primitive action: its learned value, and how often it was taken.
ActionValues = dict[str, dict[str, tuple[float, int]]]


@dataclass(frozen=True)
class Knowledge:
    """Rules, their policies and the senses. A landmark exists for as long as some rule uses it, or it is kept."""

    variables: Variables
    senses: Senses = field(default_factory=Senses)
    rules: tuple[Rule, ...] = ()
    policies: dict[str, ActionValues] = field(default_factory=dict)  # by rule key, where policies are learned
    kept: frozenset[tuple[str, Landmark]] = frozenset()  # landmarks made for good, each after its variable
    activations: dict[str, tuple[Activation, ...]] = field(default_factory=dict)  # by rule key, where wanted
    policy_rules: dict[str, PolicyRule] = field(default_factory=dict)  # by the key of the rule that each leads to

    @cached_property
    def steering(self) -> Steering:
        return Steering(self.variables, self.rules)

    @cached_property
    def hotspots(self) -> list[Hotspot]:
        return find_hotspots(self.rules, self.steering, self.variables.motors)

    @cached_property
    def narrowest_first(self) -> list[str]:
        """The steerable variables, by how many steps their range takes to cross. The first are all within reach."""
        senses, speeds = self.senses.continuous, dict(zip(self.steering.names, self.steering.speeds, strict=True))
        return sorted(speeds, key=lambda name: (senses[name].high - senses[name].low) / speeds[name])

    @cached_property
    def still(self) -> list[str]:
        """The variables that move only when something is done to them."""
        senses = self.senses.continuous
        return [name for name, sense in senses.items() if sense.mostly_still and name not in self.steering.index]

    @cached_property
    def _spaces(self) -> dict[str, QuantitySpace]:
        found = {name: {Landmark(motor.rest, motor.rest)} for name, motor in self.variables.motors.items()}
        rules: list[AnyRule] = [*self.rules, *self.policy_rules.values()]
        for rule in rules:
            for interval in rule.intervals():
                found.setdefault(interval.variable, set()).update(filter(None, (interval.above, interval.below)))
        for name, landmark in self.kept:
            found.setdefault(name, set()).add(landmark)
        return {name: QuantitySpace(tuple(sorted(marks, key=lambda m: (float(m), m)))) for name, marks in found.items()}

    def space(self, name: str) -> QuantitySpace:
        return self._spaces.get(name, QuantitySpace())

    def rules_for(self, effect: Condition) -> list[Rule]:
        return [rule for rule in self.rules if rule.effect == effect]

    def follows_motion(self, rule: Rule) -> bool:
        """Whether a rule is about an everyday change that comes of a motor, so that moving about exercises it."""
        if not (isinstance(rule.effect, Change) and rule.cause.variable in self.variables.motors):
            return False
        return (
            rule.cause.variable in self.steering.motors or not self.senses.continuous[rule.effect.variable].mostly_still
        )

    def has_site(self, rule: Rule) -> bool:
        """Whether a rule's cause cannot be steered, but is known to occur at a place."""
        return rule.cause.variable not in self.steering.index and any(region.entry for region in rule.regions)

    def needs_policy(self, rule: Rule) -> bool:
        """Whether a rule works in a place that has to be steered to. Everyday changes come about on the way."""
        return bool(self._steered(rule)) and not self.follows_motion(rule)

    def untried_policies(self) -> dict[str, PolicyRule]:
        """A rule for each policy that the rules need, as it is before the policy has been run."""
        return {
            rule.key: PolicyRule(
                Policy(self._steered(rule)), Place(rule.cause.variable, rule.effect), (Region((), Tally()),)
            )
            for rule in filter(self.needs_policy, self.rules)
        }

    def by_usefulness(self) -> list[Rule]:
        """First what is done to the world, then what the motors do, then the rest. The best proven lead each group."""

        def rank(rule: Rule) -> tuple[int, bool, float]:
            group = 1 if rule.drive else 2 if self.follows_motion(rule) or rule.trials < PROVEN else 0
            return group, not self.has_site(rule), -(rule.tally + rule.succeeds).estimate

        return sorted(self.rules, key=rank)

    def all_rules(self) -> list[AnyRule]:
        """The rules by usefulness, and then those of their policies."""
        rules = self.by_usefulness()
        return [*rules, *filter(None, map(self.policy_rules.get, dict.fromkeys(rule.key for rule in rules)))]

    def after(self, attempt: Try) -> "Knowledge":
        """This knowledge, with one more try counted."""
        rules = (
            replace(rule, tries=(*rule.tries, attempt.worked)[-TRIES_KEPT:]) if rule.key == attempt.rule else rule
            for rule in self.rules
        )
        activations = dict(self.activations)
        if attempt.start and attempt.rule in activations:
            activations[attempt.rule] = (*activations[attempt.rule], (attempt.start, attempt.worked))[
                -ACTIVATIONS_KEPT:
            ]
        return replace(self, rules=tuple(rules), activations=activations)

    def _steered(self, rule: Rule) -> tuple[str, ...]:
        return tuple(name for name in self.steering.names if name in (rule.cause.variable, *rule.context))
