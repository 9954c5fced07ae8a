"""The aliasing criterion of Q updates: a class is aliased when its Bellman residuals differ from picture to picture."""

from dataclasses import replace
from functools import partial

import numpy as np

from qual_agent.visual.classifier import Classifier
from qual_agent.visual.hindsight import Experience, Sorting, without_flukes
from qual_agent.visual.look_alikes import places
from qual_agent.visual.outcomes import Outcomes
from qual_agent.visual.refinement import refine
from qual_agent.visual.values import Tally, Transitions, solve


def q_targets(classifier: Classifier, sorting: Sorting, interactions: Transitions, discount: float) -> Outcomes:
    """Each interaction's reward plus the discounted value of the class that it reached.

    That is its Bellman residual but for Q(class, action), a constant that no cut point or score depends on.
    """
    seen, _ = _targets(classifier, sorting, interactions, discount)
    return Outcomes(interactions.starts, interactions.actions, seen)


def refine_by_q_updates(classifier: Classifier, experience: Experience, discount: float) -> None:
    """Split classes until their residuals no longer depend on their pictures."""
    criterion = partial(q_targets, interactions=experience.interactions, discount=discount)
    refine(classifier, experience, criterion, thorough=True)
    update_tallies(classifier, experience.sort(classifier), experience.interactions, discount)


def update_tallies(classifier: Classifier, sorting: Sorting, interactions: Transitions, discount: float) -> None:
    """Give each group its Q values, with the counts and scatter that merging needs."""
    _, believed = _targets(classifier, sorting, interactions, discount)
    inherited = Tally.stack(group.inherited for group in classifier.groups)
    table = inherited.plus(interactions.between(sorting.groups), believed)
    classifier.groups = [replace(group, tally=table.row(index)) for index, group in enumerate(classifier.groups)]


def _targets(
    classifier: Classifier, sorting: Sorting, interactions: Transitions, discount: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each interaction: by the end that was seen, and by the one that is believed."""
    states = places(sorting.groups, interactions, len(classifier.groups))
    unsaved = [Tally.empty(classifier.n_actions)] * (states.max() + 1 - len(classifier.groups))
    inherited = Tally.stack([*(group.inherited for group in classifier.groups), *unsaved])
    moves, sure = interactions.between(states), sorting.sure
    believed = without_flukes(moves, sure[interactions.starts] & sure[interactions.ends])
    values = discount * solve(believed, inherited, discount)
    return moves.rewards + values[moves.ends], moves.rewards + values[believed.ends]
