"""The saved agent that is being described."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from qual_agent.experiment.run_folder import agent_file
from qual_agent.learner import saved
from qual_agent.learner.acting.policies import RegionPolicy
from qual_agent.learner.agent import Agent
from qual_agent.learner.discovery.news import Discovery
from qual_agent.learner.knowledge.knowledge import PROVEN, Knowledge
from qual_agent.learner.knowledge.rules import PolicyRule, Rule
from qual_agent.learner.knowledge.skills import Skill, skills
from qual_agent.learner.profiles import PROFILES
from qual_agent.learner.qualitative.history import Trace
from qual_agent.report.glossary import Glossary


@dataclass(frozen=True)
class Subject:
    """Unlike `Agent.load`, reading this does not take up a search that was saved part-way, so it is always quick."""

    file: Path
    steps: int
    period: float
    known: Knowledge
    skills: list[Skill]
    policy: RegionPolicy
    discoveries: list[Discovery]
    memory: Trace
    glossary: Glossary

    @classmethod
    def read(cls, path: Path) -> Self:
        """From an agent's file, or from the run folder that holds it."""
        path = agent_file(path)
        with saved.reading(path) as file:
            settings = file.settings
            variables = Agent(**dict(settings)).knowledge.variables  # which refuses settings that make no agent
            known = file.to_knowledge(variables)
            return cls(
                file=path,
                steps=file.steps,
                period=settings.period,
                known=known,
                skills=skills(known, file.learning.experience.occasions, file.steps),
                policy=PROFILES[settings.profile].policy,
                discoveries=file.discoveries,
                memory=file.learning.to_trace(variables),
                glossary=Glossary.of(file.setup),
            )

    @property
    def robot_time(self) -> str:
        minutes, seconds = divmod(round(self.steps * self.period), 60)
        hours, minutes = divmod(minutes, 60)
        parts = [f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min"), (seconds, "s")) if count]
        return " ".join(parts[:2]) or "0 s"

    @property
    def skill_rules(self) -> list[Rule]:
        """What it can do to the world, the best proven first."""
        rules = (rule for rule in self.known.by_usefulness() if not rule.drive)
        return [rule for rule in rules if not self.known.follows_motion(rule) and rule.trials >= PROVEN]

    @property
    def motor_rules(self) -> list[Rule]:
        """In the order of the motors and then of the variables, since none of them is more use than another."""
        column = self.known.variables.column
        rules = (rule for rule in self.known.rules if rule.drive)
        return sorted(rules, key=lambda r: (column[r.cause.variable], str(r.cause), column[r.effect.variable]))

    @property
    def policy_rules(self) -> list[PolicyRule]:
        return [rule for rule in self.known.all_rules() if isinstance(rule, PolicyRule)]

    @property
    def minor_rules(self) -> list[Rule]:
        """Those that merely follow from moving about, or that rest on few trials."""
        main = {*self.skill_rules, *self.motor_rules}
        return [rule for rule in self.known.by_usefulness() if rule not in main]
