"""The aliasing criterion of Q updates: a class is aliased when its Bellman residuals differ from picture to picture."""

import numpy as np

from qual_agent.visual.outcomes import Outcomes
from qual_agent.visual.tree import ClassTree
from qual_agent.visual.values import Tally, Transitions, solve


def q_targets(tree: ClassTree, leaves: np.ndarray, interactions: Transitions, discount: float) -> Outcomes:
    """Each interaction's reward plus the discounted value of the class that it reached.

    That is its Bellman residual but for Q(class, action), a constant that no cut point or score depends on.
    """
    moves = interactions.between(leaves)
    values = solve(moves, Tally.stack(node.inherited for node in tree.nodes), discount)
    return Outcomes(interactions.starts, moves.actions, moves.rewards + discount * values[moves.ends])


def update_tallies(tree: ClassTree, leaves: np.ndarray, interactions: Transitions, discount: float) -> None:
    """Give each leaf its Q values, with the counts and scatter that merging needs."""
    targets = q_targets(tree, leaves, interactions, discount).values
    table = Tally.stack(node.inherited for node in tree.nodes).plus(interactions.between(leaves), targets)
    for index, node in enumerate(tree.nodes):
        node.tally = table.row(index)
