"""The aliasing criterion of Q updates: a class is aliased when its Bellman residuals differ from picture to picture."""

from functools import partial

import numpy as np

from qual_agent.visual.hindsight import Experience
from qual_agent.visual.look_alikes import places
from qual_agent.visual.outcomes import Outcomes
from qual_agent.visual.refinement import refine
from qual_agent.visual.tree import ClassTree
from qual_agent.visual.values import Tally, Transitions, solve


def q_targets(tree: ClassTree, leaves: np.ndarray, interactions: Transitions, discount: float) -> Outcomes:
    """Each interaction's reward plus the discounted value of the class that it reached.

    That is its Bellman residual but for Q(class, action), a constant that no cut point or score depends on.
    """
    states = places(leaves, interactions, len(tree.nodes))
    unsaved = [Tally.empty(tree.n_actions)] * (states.max() + 1 - len(tree.nodes))
    moves = interactions.between(states)
    values = solve(moves, Tally.stack([*(node.inherited for node in tree.nodes), *unsaved]), discount)
    return Outcomes(interactions.starts, moves.actions, moves.rewards + discount * values[moves.ends])


def refine_by_q_updates(tree: ClassTree, experience: Experience, discount: float) -> None:
    """Split classes until their residuals no longer depend on their pictures."""
    criterion = partial(q_targets, interactions=experience.interactions, discount=discount)
    refine(tree, experience, criterion, eliminate=True)
    update_tallies(tree, experience.route(tree).leaves, experience.interactions, discount)


def update_tallies(tree: ClassTree, leaves: np.ndarray, interactions: Transitions, discount: float) -> None:
    """Give each leaf its Q values, with the counts and scatter that merging needs."""
    targets = q_targets(tree, leaves, interactions, discount).values
    table = Tally.stack(node.inherited for node in tree.nodes).plus(interactions.between(leaves), targets)
    for index, node in enumerate(tree.nodes):
        node.tally = table.row(index)
