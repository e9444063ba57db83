"""Topic sizes corrected for imperfect tags."""

import numpy as np

_Z = 1.959964


def wilson(share: np.ndarray, n: np.ndarray) -> np.ndarray:
    """The two ends of Wilson's 95% interval; (0, 1) when n is 0."""
    half = _Z * np.sqrt(n * share * (1 - share) + _Z**2 / 4)
    return (n * share + _Z**2 / 2 + np.array([-half, half])) / (n + _Z**2)


def corrected_sizes(
    tagged: np.ndarray, truth: np.ndarray, assigned: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Each topic's size, and the ends of its 95% interval: 3 × topics.

    `tagged` is the share tagged among all documents; `truth` and `assigned` are for a random sample of them. The
    sample says how many of the tagged, and of the untagged, really have the topic. That is the regression
    estimator, which is the difference estimator with its best weight. The two strata's Wilson intervals are
    joined by their squared distances (MOVER).
    """
    weights = np.ones(len(truth)) if weights is None else weights
    size, squares = np.zeros(len(tagged)), np.zeros((2, len(tagged)))
    for share, members, unseen in ((tagged, assigned, 1.0), (1 - tagged, ~assigned, 0.0)):
        total = weights @ members
        rate = np.where(total > 0, weights @ (members & truth) / total.clip(1e-300), unseen).clip(0, 1)
        effective = total**2 / (weights**2 @ members).clip(1e-300)
        size += share * rate
        squares += (share * (wilson(rate, effective) - rate)) ** 2
    return np.array([size, size - np.sqrt(squares[0]), size + np.sqrt(squares[1])]).clip(0, 1)
