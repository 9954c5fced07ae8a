"""Refinement: split classes until none is aliased. A split changes the values, and so may uncover the need for more."""

import numpy as np

from qual_agent.visual.hindsight import Experience
from qual_agent.visual.patterns import MOST_FEATURES, fit_pattern
from qual_agent.visual.search import Criterion, Search, is_significant
from qual_agent.visual.tree import ROOT, ClassTree

CLEAR_PATTERN = MOST_FEATURES // 3  # features. Chance gathers fewer companions than this
ELIMINATION_PATIENCE = 25  # features in a row that grow into no clear pattern


def refine(tree: ClassTree, experience: Experience, criterion: Criterion, *, eliminate: bool = False) -> None:
    """Each feature starts one split at most, so this ends. With `eliminate`, it goes to more trouble before it does."""
    search = Search(tree, experience, criterion, spent=np.zeros(len(tree.features), bool))
    # New pictures get their chance of a class before a refit can absorb them into the patterns that they fell to.
    _split_and_follow_up(search, tree.leaves())
    while True:
        _refit(tree, experience)
        search = search.afresh()
        if _split_and_follow_up(search, tree.leaves()):
            continue
        if leaves := _follow_hunches(search):
            _split_and_follow_up(search.afresh(), leaves)
        elif not (eliminate and _eliminate(search.afresh())):
            return


def _split_and_follow_up(search: Search, suspects: list[int]) -> bool:
    """Split these leaves, then their parts, for as long as that finds something. Returns whether it found anything."""
    found = False
    while suspects := [part for leaf in suspects for part in search.split_if_significant(leaf)]:
        search, found = search.afresh(), True
    return found


def _follow_hunches(search: Search) -> list[int]:
    """Try splits that too few rewards speak for. A real place, once it has a value, shows in many more moves."""
    nodes, routes = search.tree.nodes, search.routes
    for hunch in sorted(search.hunches, key=lambda hunch: -hunch.surprise):
        search.tree.nodes, search.routes = list(nodes), routes
        leaves = search.apply(hunch.split)
        after = search.afresh()
        surprise = after.cuts(routes.leaves == hunch.split.leaf).surprise(hunch.split.members)
        if is_significant(surprise, hunch.tries) or any(after.split_if_significant(leaf) for leaf in leaves):
            return leaves
        search.spent[hunch.split.feature] = False
    search.tree.nodes = nodes
    return []


def _eliminate(search: Search) -> bool:
    """A place with hardly any features is known only as none of the others, and would stop values from spreading.

    So split every clear pattern off the unclaimed pictures, and keep those splits if they explain the outcomes.
    """
    tree, nodes = search.tree, list(search.tree.nodes)
    leaf = tree.families().get(ROOT, [ROOT])[0]
    unclaimed = search.routes.leaves == leaf
    if not (cuts := search.cuts(unclaimed)).buckets:
        return False
    parts: list[int] = []
    failures, seeds = 0, search.seeds(leaf)
    for feature in np.flatnonzero(seeds).tolist():
        if seeds[feature] and failures < ELIMINATION_PATIENCE:
            stages = list(search.grow(leaf, feature))
            if stages and len(stages[-1].pattern.features) >= CLEAR_PATTERN:
                part, leaf = search.apply(stages[-1])
                parts, failures, seeds = [*parts, part], -1, search.seeds(leaf)
            failures += 1
    surprises = [cuts.surprise(search.routes.leaves == part) for part in [*parts, leaf]]
    if not (explained := bool(parts) and is_significant(max(surprises), len(surprises))):
        tree.nodes = nodes
    return explained


def _refit(tree: ClassTree, experience: Experience) -> None:
    """Fit each pattern to the pictures that it now wins, unless it was loaded from a file that rests on more."""
    inherited = np.array([node.inherited.counts.sum() for node in tree.nodes])
    leaves = experience.route(tree).leaves
    for parent, children in tree.families().items():
        rows = np.flatnonzero(tree.under(parent)[leaves])
        shown = experience.presence[rows]
        sightings = shown.sum(axis=0)
        for child in children:
            below = tree.under(child)
            if (members := below[leaves[rows]]).sum() >= inherited[below].sum():
                tree.nodes[child].pattern = fit_pattern(shown, members, sightings)
