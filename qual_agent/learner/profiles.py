"""There is one learner. A profile picks four of its parts, here and nowhere else."""

from dataclasses import dataclass

from qual_agent.learner.acting.curiosity import MostToLearn, PracticeChooser
from qual_agent.learner.acting.invoking import SarsaPolicy
from qual_agent.learner.acting.policies import PlannedRoutes, RegionPolicy
from qual_agent.learner.acting.weights import PublishedWeights
from qual_agent.learner.discovery import effect_rules, published
from qual_agent.learner.discovery.effect_rules import Proposer
from qual_agent.learner.qualitative.senses import ChangeDetector, FixedChange, MeasuredChange

LEAST_CHANGE = 0.0015  # a step, in any variable's unit. The paper gives none; on the tray this is 3 cm/s.


@dataclass(frozen=True)
class Profile:
    detector: ChangeDetector
    proposer: Proposer
    chooser: PracticeChooser
    policy: RegionPolicy


PROFILES = {
    "default": Profile(
        detector=MeasuredChange(),
        proposer=Proposer(effect_rules.revise, fits_motors=True),
        chooser=MostToLearn(),
        policy=PlannedRoutes(),
    ),
    "paper": Profile(
        detector=FixedChange(LEAST_CHANGE),
        proposer=Proposer(published.revise, fits_motors=False),
        chooser=PublishedWeights(),
        policy=SarsaPolicy(),
    ),
}
