"""The interactions that a learner has met, with each picture reduced to its descriptors."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from qual_agent.errors import InputError
from qual_agent.visual.classifier import Classifier
from qual_agent.visual.features import Descriptors, as_picture, describe
from qual_agent.visual.values import ENDED, Transitions
from qual_agent.visual.vocabulary import Vocabulary

Interaction = tuple[ArrayLike, int, float, ArrayLike | None, bool]

MOST_DESCRIPTORS = 20_000_000  # 2.6 GB: about 100,000 pictures of 128 × 128
MAX_REWARD = 1e100  # its square must stay finite
STALE_AFTER = 1.5  # times the pictures that a vocabulary was drawn from


class Memory:
    """Pictures are known by the order in which they came."""

    def __init__(self, n_actions: int) -> None:
        self.n_actions = n_actions
        self.pictures: list[Descriptors] = []
        self._rows: list[tuple[int, int, float, int]] = []
        self._described: dict[bytes, Descriptors] = {}
        self._descriptors = 0
        self._vocabulary: Vocabulary | None = None
        self._drawn_from = 0
        self._presence = csr_array((0, 0))

    def __len__(self) -> int:
        return len(self._rows)

    def describe(self, image: ArrayLike) -> Descriptors:
        """A picture's descriptors, worked out once: most pictures end one interaction and start the next."""
        picture = as_picture(image)
        key = hashlib.sha256(picture.data).digest() + repr(picture.shape).encode()
        if key not in self._described:
            if self._descriptors > MOST_DESCRIPTORS:
                raise InputError(f"The learner's memory is full, at {MOST_DESCRIPTORS:,} features. Save it and load it")
            self._described[key] = describe(picture).descriptors
            self._descriptors += len(self._described[key])
        return self._described[key]

    def extend(self, interactions: Iterable[Interaction]) -> None:
        """Keep all of these interactions or, if one of them cannot be used, none."""
        checked = []
        for index, interaction in enumerate(interactions):
            try:
                checked.append(self._check(interaction))
            except InputError as error:
                raise InputError(f"Interaction {len(self) + index}: {error}") from error
        for start, action, reward, end in checked:
            continues = bool(self._rows) and self._rows[-1][-1] != ENDED and self.pictures[-1] is start
            first = len(self.pictures) - 1 if continues else self._keep(start)
            self._rows.append((first, action, reward, ENDED if end is None else self._keep(end)))

    def interactions(self) -> Transitions:
        return Transitions(*(np.array(column) for column in zip(*self._rows, strict=True)))

    def presence(self, classifier: Classifier, generator: np.random.Generator) -> csr_array:
        """Which picture shows which of the classifier's features. It gets new ones when there is much more to see."""
        if self._vocabulary is None or len(self.pictures) >= STALE_AFTER * self._drawn_from:
            compact = classifier.compacted()
            self._vocabulary = Vocabulary(self.pictures, compact.features, generator)
            classifier.groups, classifier.features = compact.groups, self._vocabulary.features
            self._drawn_from, self._presence = len(self.pictures), csr_array((0, len(classifier.features)))
        if unsearched := self.pictures[self._presence.shape[0] :]:
            self._presence = csr_array(vstack([self._presence, self._vocabulary.presence(unsearched)]))
        return self._presence

    def _keep(self, picture: Descriptors) -> int:
        self.pictures.append(picture)
        return len(self.pictures) - 1

    def _check(self, interaction: Any) -> tuple[Descriptors, int, float, Descriptors | None]:
        try:
            image, action, reward, next_image, done = interaction
            known, reward, done = action in range(self.n_actions), float(reward), bool(done)
        except (TypeError, ValueError) as error:
            raise InputError(f"it must be (image, action, reward, next_image, done): {error}") from error
        if not known:
            raise InputError(f"the action is {action!r}, and must be a whole number from 0 to {self.n_actions - 1}")
        if math.isnan(reward) or abs(reward) > MAX_REWARD:
            raise InputError(f"the reward is {reward}, and must be a number within ±{MAX_REWARD}")
        return self.describe(image), int(action), reward, None if done else self.describe(next_image)
