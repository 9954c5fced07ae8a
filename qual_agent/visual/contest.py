"""Patterns are found one at a time, and so blind to each other. At the end they are weighed again, as rivals.

A feature that two look-alike groups share then counts for little, and one that tells them apart for much.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from qual_agent.visual.features import Mask
from qual_agent.visual.patterns import Pattern, weight_table

WEIGHT_PRIOR = 2.0  # nats: the standard deviation of a weight, before any picture is seen
IN_VIEW = (1.0, 0.2)  # of a picture's evidence. It should still win with a fifth, since the rest may be covered,
VIEW_WEIGHTS = (1.0, 0.1)  # though that is the rarer case
MOST_ITERATIONS = 30  # more change no picture's group


def reweighed(patterns: list[Pattern], free: Mask, presence: csr_array, groups: np.ndarray) -> list[Pattern]:
    """By multinomial logistic regression, in which every group counts alike. Only the `free` patterns change."""
    used = np.unique(np.concatenate([pattern.features for pattern in patterns]))
    shown = presence[:, used]
    table = weight_table(patterns, presence.shape[1])[used].toarray()
    thresholds = np.array([pattern.threshold for pattern in patterns])
    rows, columns = np.nonzero((table != 0) & free)
    sizes = np.bincount(groups, minlength=len(patterns))
    importance = np.median(sizes[sizes > 0]) / sizes[groups, None] * np.reshape(VIEW_WEIGHTS, (-1, 1, 1))
    truth, shares = np.eye(len(patterns))[groups], np.reshape(IN_VIEW, (-1, 1, 1))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        table[rows, columns], thresholds[free] = np.split(parameters, [len(rows)])
        beliefs = log_softmax(shares * (shown @ table) - thresholds, axis=2)
        errors = importance * (np.exp(beliefs) - truth)
        gradient = np.append((shown.T @ (shares * errors).sum(axis=0))[rows, columns], -errors.sum(axis=(0, 1))[free])
        pull = parameters / WEIGHT_PRIOR**2
        return pull @ parameters / 2 - (importance * truth * beliefs).sum(), gradient + pull

    start = np.zeros(len(rows) + np.count_nonzero(free))
    if start.size:
        loss(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": MOST_ITERATIONS}).x)
    return [
        Pattern(pattern.features, table[np.searchsorted(used, pattern.features), index], float(thresholds[index]))
        for index, pattern in enumerate(patterns)
    ]
