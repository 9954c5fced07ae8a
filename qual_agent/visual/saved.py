"""The visual learner's file: its features, its tree and its table of values, and none of its pictures."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from qual_agent.settings import Settings
from qual_agent.visual.features import DESCRIPTOR_LENGTH
from qual_agent.visual.patterns import Pattern
from qual_agent.visual.tree import MOST_NODES, ClassTree, Node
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


class SavedNode(Settings):
    parent: NonNegativeInt | None
    number: NonNegativeInt
    features: list[NonNegativeInt]
    weights: list[float]
    threshold: float
    tally: list[tuple[NonNegativeFloat, float, NonNegativeFloat]]  # for each action


class SavedLearner(Settings):
    settings: VisualSettings
    numbers_used: NonNegativeInt
    nodes: list[SavedNode] = Field(min_length=1, max_length=MOST_NODES)
    features: list[SavedFeature]

    @model_validator(mode="after")
    def _is_one_tree(self) -> Self:
        for index, node in enumerate(self.nodes):
            if node.parent not in (range(index) if index else [None]):
                raise ValueError(f"node {index} does not come after its parent")
            if len(node.weights) != len(node.features) or max(node.features, default=-1) >= len(self.features):
                raise ValueError(f"node {index} does not have one weight for each of some known features")
            if len(node.tally) != self.settings.n_actions:
                raise ValueError(f"node {index} does not have a tally for each action")
            if node.number >= self.numbers_used:
                raise ValueError(f"node {index} has a class number that was never given out")
        return self

    @classmethod
    def of(cls, settings: VisualSettings, tree: ClassTree) -> Self:
        nodes = [
            SavedNode(
                parent=node.parent,
                number=node.number,
                features=node.pattern.features.tolist(),
                weights=node.pattern.weights.tolist(),
                threshold=node.pattern.threshold,
                tally=np.column_stack([node.tally.counts, node.tally.sums, node.tally.squares]).tolist(),
            )
            for node in tree.nodes
        ]
        features = [SavedFeature(descriptor=descriptor.tobytes().hex()) for descriptor in tree.features]
        return cls(settings=settings, numbers_used=tree.numbers_used, nodes=nodes, features=features)

    def tree(self) -> ClassTree:
        tree = ClassTree(self.settings.n_actions)
        content = bytes.fromhex("".join(feature.descriptor for feature in self.features))
        tree.features = np.frombuffer(content, np.uint8).reshape(-1, DESCRIPTOR_LENGTH)
        tree.numbers_used, tree.nodes = self.numbers_used, []
        for node in self.nodes:
            tally = Tally(*np.transpose(node.tally))
            pattern = Pattern(np.array(node.features, int), np.array(node.weights), node.threshold)
            tree.nodes.append(Node(node.parent, node.number, tally, tally, pattern))
        return tree
