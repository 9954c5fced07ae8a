"""The visual learner's file: its features, its patterns and its table of values, and none of its pictures."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from qual_agent.settings import Settings
from qual_agent.visual.classifier import MOST_GROUPS, Classifier, Group
from qual_agent.visual.features import DESCRIPTOR_LENGTH, UNIT
from qual_agent.visual.matching import FEATURE_LENGTH
from qual_agent.visual.patterns import Pattern
from qual_agent.visual.values import Tally

FORMAT, VERSION = "qual_agent visual learner", 1
MOST_ACTIONS = 1000


class VisualSettings(Settings):
    """What a learner is made with."""

    n_actions: int = Field(ge=1, le=MOST_ACTIONS)
    discount: float = Field(ge=0, lt=1)
    seed: NonNegativeInt


class SavedFeature(Settings):
    descriptor: Annotated[str, Field(pattern=f"^[0-9a-f]{{{2 * DESCRIPTOR_LENGTH}}}$")]
    radius: int = Field(ge=1, le=UNIT)


class SavedGroup(Settings):
    number: NonNegativeInt
    features: list[NonNegativeInt]
    weights: list[float]
    threshold: float
    tally: list[tuple[NonNegativeFloat, float, NonNegativeFloat]]  # for each action


class SavedLearner(Settings):
    settings: VisualSettings
    numbers_used: NonNegativeInt
    groups: list[SavedGroup] = Field(min_length=1, max_length=MOST_GROUPS)
    features: list[SavedFeature]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for index, group in enumerate(self.groups):
            if len(group.weights) != len(group.features) or max(group.features, default=-1) >= len(self.features):
                raise ValueError(f"group {index} does not have one weight for each of some known features")
            if len(group.tally) != self.settings.n_actions:
                raise ValueError(f"group {index} does not have a tally for each action")
            if group.number >= self.numbers_used:
                raise ValueError(f"group {index} has a class number that was never given out")
        return self

    @classmethod
    def of(cls, settings: VisualSettings, classifier: Classifier) -> Self:
        groups = [
            SavedGroup(
                number=group.number,
                features=group.pattern.features.tolist(),
                weights=group.pattern.weights.tolist(),
                threshold=group.pattern.threshold,
                tally=np.column_stack([group.tally.counts, group.tally.sums, group.tally.squares]).tolist(),
            )
            for group in classifier.groups
        ]
        features = [
            SavedFeature(descriptor=row[:-1].tobytes().hex(), radius=int(row[-1])) for row in classifier.features
        ]
        return cls(settings=settings, numbers_used=classifier.numbers_used, groups=groups, features=features)

    def classifier(self) -> Classifier:
        classifier = Classifier(self.settings.n_actions)
        content = b"".join(bytes.fromhex(feature.descriptor) + bytes([feature.radius]) for feature in self.features)
        classifier.features = np.frombuffer(content, np.uint8).reshape(-1, FEATURE_LENGTH)
        classifier.numbers_used, classifier.groups = self.numbers_used, []
        for group in self.groups:
            tally = Tally(*np.transpose(group.tally))
            pattern = Pattern(np.array(group.features, int), np.array(group.weights), group.threshold)
            classifier.groups.append(Group(group.number, tally, tally, pattern))
        return classifier
