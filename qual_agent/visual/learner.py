"""The visual learner, as its users see it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from qual_agent.errors import InputError
from qual_agent.files import PathLike, first_problem, load_versioned, save_versioned
from qual_agent.visual.classifier import Classifier
from qual_agent.visual.contest import reweighed
from qual_agent.visual.features import describe
from qual_agent.visual.gathering import Environment, Gatherer
from qual_agent.visual.hindsight import Experience
from qual_agent.visual.matching import matches
from qual_agent.visual.memory import Interaction, Memory
from qual_agent.visual.merging import merge
from qual_agent.visual.q_updates import refine_by_q_updates, update_tallies
from qual_agent.visual.refinement import refine, refittable
from qual_agent.visual.saved import FORMAT, VERSION, SavedLearner, VisualSettings
from qual_agent.visual.sequences import Sequences

INERTIA = 2.0  # nats by which another class must win to replace the previous one: seven to one
SHORTEST_PERIOD = 200  # steps between refinements, in `learn`
PERIOD_SHARE = 0.03  # of the steps so far, when that is longer: a refinement takes longer as they grow


@dataclass(frozen=True)
class Sighting:
    """A selected feature, where a picture shows it. Lengths are in that picture's pixels."""

    x: float
    y: float
    diameter: float
    weight: float  # nats of evidence for the picture's class


class VisualLearner:
    """Starts with one class for all images, and splits a class on a visual pattern only when the task needs it."""

    def __init__(self, n_actions: int, discount: float = 0.9, seed: int = 0) -> None:
        try:
            self.settings = VisualSettings(n_actions=n_actions, discount=discount, seed=seed)
        except ValidationError as error:
            raise InputError(first_problem(error)) from error
        self._generator = np.random.default_rng(self.settings.seed)
        self._memory = Memory(self.settings.n_actions)
        self._sequences = Sequences(self._memory, self.settings.discount)
        self._classifier = Classifier(self.settings.n_actions)  # the one that learning changes
        self._numbered = 0  # how many pictures the memory held when classes were last given numbers
        self._publish()

    @property
    def n_classes(self) -> int:
        return len(self._values)

    def classify(self, image: ArrayLike, previous: int | None = None) -> int:
        """The number of an image's class. In a video, give the `previous` one: it holds while the view is in doubt."""
        classifier = self._published  # read once, since another thread's `fit` may replace it
        evidence = classifier.evidence_in(describe(image).descriptors)
        numbers = np.array([group.number for group in classifier.groups])
        return int(numbers[(evidence + INERTIA * (numbers == previous)).argmax()])

    def act(self, image: ArrayLike) -> int:
        """The best action for an image's class."""
        return int(self._values[self.classify(image)].argmax())

    def values(self) -> dict[int, list[float]]:
        """For each class's number, the Q value of each action: minus infinity for one that was never tried."""
        return {number: values.tolist() for number, values in sorted(self._values.items())}

    def explain(self, image: ArrayLike) -> list[Sighting]:
        """The features that put an image in its class, the weightiest first."""
        features, classifier = describe(image), self._published
        pattern = classifier.patterns[classifier.evidence_in(features.descriptors).argmax()]
        shown = matches(features.descriptors, classifier.features[pattern.features])
        points = (shown * pattern.weights).max(axis=1, initial=0)
        seen = np.argsort(-points, kind="stable")[: np.count_nonzero(points)]
        return [Sighting(*row) for row in np.column_stack([features.places, points])[seen].tolist()]

    def fit(self, interactions: Iterable[Interaction]) -> None:
        """Learn by Q updates from (image, action, reward, next_image, done), together with all that came before."""
        if not isinstance(interactions, Iterable):
            raise InputError(f"Interactions come as a list or other iterable, not as {type(interactions).__name__}")
        self._memory.extend(interactions)
        if len(self._memory):
            refine_by_q_updates(self._classifier, self._experience(), self.settings.discount)
            self._conclude()

    def learn(
        self, env: Environment, steps: int, *, q_updates: bool = True, progress: Callable[[int], object] | None = None
    ) -> None:
        """Take that many steps in a Gymnasium environment, splitting classes by sequences of actions.

        With `q_updates`, what was gathered is given to the other criterion too, at the end. `progress` is told
        the steps taken, now and then.
        """
        if not isinstance(steps, Integral) or steps < 1:
            raise InputError(f"steps is {steps!r}, and must be a whole number from 1 up")
        gatherer = Gatherer(env, self._memory, self._sequences, self._generator)
        first = len(self._memory)
        while (taken := len(self._memory)) < first + steps:
            period = max(SHORTEST_PERIOD, int(PERIOD_SHARE * taken))
            gatherer.gather(
                self._classifier.compacted(), until=min(taken + period, first + steps), at_most=first + steps
            )
            self._refine_by_sequences()
            if progress:
                progress(len(self._memory) - first)
        if q_updates:
            refine_by_q_updates(self._classifier, self._experience(), self.settings.discount)
        self._conclude()

    def save(self, path: PathLike) -> None:
        """Write the classes and their values as versioned JSON."""
        save_versioned(path, FORMAT, VERSION, SavedLearner.of(self.settings, self._published))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read what `save` wrote. The learner classifies and acts as before, and can go on learning."""
        saved = load_versioned(path, FORMAT, VERSION, SavedLearner)
        learner = cls(**saved.settings.model_dump())
        learner._classifier = saved.classifier()
        learner._publish()
        return learner

    def _refine_by_sequences(self) -> None:
        experience = self._experience()
        outcomes = self._sequences.outcomes(experience.interactions)
        refine(self._classifier, experience, lambda _classifier, _sorting: outcomes)
        sorting = experience.sort(self._classifier)
        update_tallies(self._classifier, sorting, experience.interactions, self.settings.discount)
        self._sequences.rethink(self._classifier, experience.interactions, sorting.groups)

    def _experience(self) -> Experience:
        return Experience(self._memory.presence(self._classifier, self._generator), self._memory.interactions())

    def _conclude(self) -> None:
        classifier, experience = self._classifier, self._experience()
        groups = experience.sort(classifier).groups
        merge(classifier, groups[: self._numbered])
        classifier.patterns = reweighed(
            classifier.patterns, refittable(classifier, groups), experience.presence, groups
        )
        self._numbered = len(self._memory.pictures)
        self._publish()

    def _publish(self) -> None:
        """Classify and act by what has been learned. Until then, an interrupted `fit` or `learn` changes neither."""
        self._published = self._classifier.compacted()
        self._values = {number: tally.means for number, tally in self._classifier.class_tallies().items()}
