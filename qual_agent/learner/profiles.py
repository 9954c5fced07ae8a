"""There is one learner. A profile picks four of its parts, here and nowhere else."""

from dataclasses import dataclass
from functools import partial

from qual_agent.learner.acting.curiosity import MostToLearn, PracticeChooser
from qual_agent.learner.acting.policies import PlannedRoutes, RegionPolicy, SarsaPolicy
from qual_agent.learner.acting.weights import PublishedWeights
from qual_agent.learner.discovery.effect_rules import Proposer, revise
from qual_agent.learner.discovery.proposers import PublishedCuts, RevisedRanges
from qual_agent.learner.qualitative.senses import ChangeDetector, FixedChange, MeasuredChange


@dataclass(frozen=True)
class Profile:
    detector: ChangeDetector
    proposer: Proposer
    chooser: PracticeChooser
    policy: RegionPolicy


PROFILES = {
    "default": Profile(MeasuredChange(), partial(revise, proposer=RevisedRanges()), MostToLearn(), PlannedRoutes()),
    "paper": Profile(FixedChange(), partial(revise, proposer=PublishedCuts()), PublishedWeights(), SarsaPolicy()),
}
