"""There is one learner. A profile picks four of its parts, here and nowhere else."""

from dataclasses import dataclass

from qual_agent.learner.acting.curiosity import MostToLearn, PracticeChooser
from qual_agent.learner.acting.policies import PlannedRoutes, RegionPolicy, SarsaPolicy
from qual_agent.learner.acting.weights import PublishedWeights
from qual_agent.learner.discovery.proposers import LandmarkProposer, PublishedCuts, RevisedRanges
from qual_agent.learner.qualitative.senses import ChangeDetector, FixedChange, MeasuredChange


@dataclass(frozen=True)
class Profile:
    detector: ChangeDetector
    proposer: LandmarkProposer
    chooser: PracticeChooser
    policy: RegionPolicy


PROFILES = {
    "default": Profile(MeasuredChange(), RevisedRanges(), MostToLearn(), PlannedRoutes()),
    "paper": Profile(FixedChange(), PublishedCuts(), PublishedWeights(), SarsaPolicy()),
}
