"""Stochastic NMI (Váradi 2020, equations 26 and 28): plain NMI, averaged over draws of one member per set."""

from typing import Any

import numpy as np
from numba import njit
from scipy.special import xlogy

from topicbench.metrics.pairing import Pairing, replicates

DRAWS = 50
_DRAWS_FOR_SPREAD = 20


def stochastic_nmi(labels: Any, clusters: Any, seed: int = 0) -> float:
    """The mean of I / H(joint) over 50 × 50 draws. Unassigned documents share one extra cluster.

    A perfect prediction scores below 1 when documents have several labels, and a random one above 0.

    >>> stochastic_nmi([{"a"}, {"a"}, {"b"}], [{0}, {0}, {1}])
    1.0
    """
    return float(nmi_replicates(Pairing.of(labels, clusters), seed)[0])


def nmi_replicates(pairing: Pairing, seed: int = 0) -> np.ndarray:
    """Replicates without a group differ from the first by what a few pairs of draws say."""
    rng = np.random.default_rng(seed)
    n = len(pairing.label_of)
    n_labels = pairing.label_sets.shape[1]
    labels = np.empty((DRAWS, n), np.uint16 if n_labels < 2**16 else np.uint32)
    for draw in labels:
        draw[:] = _draw(pairing.label_sets, pairing.label_of, rng)
    clusters = (_draw(pairing.cluster_sets, pairing.cluster_of, rng) for _ in range(DRAWS))
    x_log_x = xlogy(np.arange(n + 1), np.arange(n + 1))
    label_terms = np.array([x_log_x[np.bincount(draw)].sum() for draw in labels])
    by_document = np.ascontiguousarray(labels.T)
    total, shifts = 0.0, np.zeros(pairing.n_groups + 1)
    for turn, draw in enumerate(clusters):
        sizes = np.bincount(draw)
        joint = _joint_terms(by_document, draw, sizes, n_labels, x_log_x)
        total += _ratio(label_terms, x_log_x[sizes].sum(), joint, n, x_log_x).mean() / DRAWS
        if pairing.n_groups and turn < _DRAWS_FOR_SPREAD:
            shifts += _one_pair(labels[turn], draw, pairing, x_log_x) / _DRAWS_FOR_SPREAD
    return (total + shifts - shifts[0]).round(14).clip(0, 1)


def _draw(sets: Any, of: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One member of each document's set; for an empty set, one more than the last."""
    starts, sizes = sets.indptr[:-1], np.diff(sets.indptr)
    members = np.append(sets.indices, sets.shape[1])
    return members[np.where(sizes > 0, starts, -1)[of] + (rng.random(len(of)) * sizes[of]).astype(np.int32)]


def _ratio(labels: Any, clusters: Any, joint: Any, n: Any, x_log_x: np.ndarray) -> np.ndarray:
    """I / H(joint), from the sums of x log x over the three tables of counts."""
    entropy = x_log_x[n] - joint
    return np.where(entropy > 1e-9, (x_log_x[n] + joint - labels - clusters) / entropy.clip(1e-9), 1.0)


def _one_pair(labels: np.ndarray, clusters: np.ndarray, pairing: Pairing, x_log_x: np.ndarray) -> np.ndarray:
    width = int(clusters.max()) + 1
    tables = [
        replicates(bins, int(bins.max()) + 1, pairing.groups, pairing.n_groups).astype(np.int64)
        for bins in (labels.astype(np.int64), clusters, labels.astype(np.int64) * width + clusters)
    ]
    of_labels, of_clusters, joint = (x_log_x[table].sum(axis=1) for table in tables)
    return _ratio(of_labels, of_clusters, joint, tables[0].sum(axis=1), x_log_x)


@njit(cache=True, nogil=True)
def _joint_terms(
    labels: np.ndarray, clusters: np.ndarray, sizes: np.ndarray, n_labels: int, x_log_x: np.ndarray
) -> np.ndarray:
    """For each draw of the labels, the sum of x log x over its joint table with `clusters`, one cluster at a time."""
    ends = np.cumsum(sizes) - sizes
    order = np.empty(len(clusters), np.uint32)
    for i in range(len(clusters)):
        order[ends[clusters[i]]] = i
        ends[clusters[i]] += 1
    counts = np.zeros((n_labels, DRAWS), np.uint32)
    terms = np.zeros(DRAWS)
    for cluster in range(len(sizes)):
        members = order[ends[cluster] - sizes[cluster] : ends[cluster]]
        for i in members:
            for draw in range(DRAWS):
                counts[labels[i, draw], draw] += 1
        for j in range(min(len(members), n_labels)):
            for draw in range(DRAWS):
                label = np.uint32(labels[members[j], draw] if len(members) < n_labels else j)
                terms[draw] += x_log_x[counts[label, draw]]
                counts[label, draw] = 0
    return terms
