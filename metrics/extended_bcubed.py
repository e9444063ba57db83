"""Extended BCubed (Amigó et al. 2009), without visiting the pairs of documents.

A pair of documents that share A clusters and B labels contributes some f(A, B). By Newton's series that is a sum
of coefficients times C(A, a) C(B, b), which counts the choices of a shared clusters and b shared labels. So the
sum over a document's partners needs only, for each such choice of its own, the number of documents that have it.
The few documents with very many clusters and labels have too many choices, and are compared with all others.
"""

from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from topicbench.corpus.values import offsets_of
from topicbench.metrics.pairing import Pairing

_MOST_MEMBERS = 16
_CHOICE_COST = 8
"""How many direct comparisons cost as much as one choice."""
_BLOCK = 2_000_000


class BCubed(NamedTuple):
    precision: float
    recall: float
    f1: float


def bcubed(labels: Any, clusters: Any) -> BCubed:
    """Precision, recall and F1. A document with no cluster scores 0 on both.

    >>> bcubed([{"a"}, {"a"}, {"b"}, {"b"}], [{0}] * 4)
    BCubed(precision=0.5, recall=1.0, f1=0.6666666666666666)
    """
    return BCubed(*bcubed_replicates(Pairing.of(labels, clusters))[:, 0].tolist())


def bcubed_replicates(pairing: Pairing) -> np.ndarray:
    """Precision, recall and F1, each with a column for every replicate."""
    label_of, cluster_of, weights = pairing.combinations
    sides = (pairing.cluster_sets, cluster_of), (pairing.label_sets, label_of)
    members = np.add(*(np.diff(sets.indptr)[of] for sets, of in sides))
    heavy = (members > _MOST_MEMBERS) | (_CHOICE_COST * 2.0 ** members.clip(max=64) > 2 * max(len(members), 512))
    light = np.flatnonzero(~heavy)
    # For each combination and replicate: the sums of min(A, B) / A, of min(A, B) / B, of [A > 0] and of [B > 0].
    sums = np.zeros((4, *weights.T.shape))
    if len(light):
        clusters, labels = (_choices(sets, of[light]) for sets, of in sides)
        sums[:, light] = _by_choices(clusters, labels, weights.T[light])
    if heavy.any():
        _add_directly(sums, pairing.cluster_sets[cluster_of], pairing.label_sets[label_of], heavy, weights.T)
    precision, recall = (sums[:2] / sums[2:].clip(0.5) * weights.T).sum(axis=1).clip(0) / weights.sum(axis=1).clip(1)
    return np.array([precision, recall, 2 * precision * recall / (precision + recall).clip(1e-300)]).clip(0, 1)


def _terms(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    least = np.minimum(a, b)
    return [least / a.clip(1), least / b.clip(1), np.sign(a + 0 * b), np.sign(b + 0 * a)]


class _Choices(NamedTuple):
    """The subsets of one size, numbered: those of combination i are `ids[starts[i]:][:counts[i]]`."""

    ids: np.ndarray
    starts: np.ndarray
    counts: np.ndarray


def _choices(sets: Any, of: np.ndarray) -> list[_Choices]:
    """For each size from 0 up, the subsets of each combination's set."""
    used, of = np.unique(of, return_inverse=True)
    sets = sets[used]
    sizes = np.diff(sets.indptr)
    by_size = {size: np.flatnonzero(sizes == size) for size in np.unique(sizes).tolist()}
    levels = [_Choices(np.zeros(1, np.int64), np.zeros(len(of), np.int64), np.ones(len(of), np.int64))]
    ids, starts = levels[0].ids, np.zeros(len(used), np.int64)
    for level in range(1, max(by_size) + 1):
        counts = np.array([comb(size, level) for size in range(max(by_size) + 1)])[sizes]
        offsets = offsets_of(counts)
        codes = np.empty(offsets[-1], np.int64)
        for size, rows in by_size.items():
            if size >= level:  # a subset is its last member and the smaller subset before it
                smaller = {subset: i for i, subset in enumerate(combinations(range(size), level - 1))}
                before, last = np.array([(smaller[s[:-1]], s[-1]) for s in combinations(range(size), level)]).T
                code = ids[starts[rows, None] + before] * sets.shape[1] + sets.indices[sets.indptr[rows, None] + last]
                codes[offsets[rows, None] + np.arange(len(last))] = code
        ids, starts = np.unique(codes, return_inverse=True)[1], offsets[:-1]
        levels.append(_Choices(ids, starts[of], counts[of]))
    return levels


def _by_choices(clusters: list[_Choices], labels: list[_Choices], weights: np.ndarray) -> np.ndarray:
    def differences(n: int) -> np.ndarray:
        return np.array([[(-1) ** (i - j) * comb(i, j) for j in range(n)] for i in range(n)], float)

    terms = np.array(_terms(np.arange(len(clusters))[:, None], np.arange(len(labels))[None]), float)
    coefficients = differences(len(clusters)) @ terms @ differences(len(labels)).T
    sums = np.zeros((4, *weights.shape))
    for a, first in enumerate(clusters):
        for b, second in enumerate(labels):
            rows = np.flatnonzero(first.counts * second.counts)
            if not len(rows):
                continue
            counts = first.counts[rows] * second.counts[rows]
            offsets = offsets_of(counts)
            i, j = np.divmod(
                np.arange(offsets[-1]) - np.repeat(offsets[:-1], counts), np.repeat(second.counts[rows], counts)
            )
            codes = first.ids[np.repeat(first.starts[rows], counts) + i] * (second.ids.max() + 1)
            codes += second.ids[np.repeat(second.starts[rows], counts) + j]
            if codes.max() > 4 * len(codes):
                codes = np.unique(codes, return_inverse=True)[1]
            has = csr_matrix((np.ones(len(codes)), codes, offsets))
            sums[:, rows] += coefficients[:, a, b, None, None] * (has @ (has.T @ weights[rows]))
    return sums


def _add_directly(sums: np.ndarray, clusters: Any, labels: Any, heavy: np.ndarray, weights: np.ndarray) -> None:
    """Add every pair of combinations in which at least one is heavy."""
    rows = np.flatnonzero(heavy)
    sides = [side.astype(np.float32) for side in (clusters, labels)]
    for block in np.array_split(rows, min(len(rows), 1 + len(rows) * len(heavy) // _BLOCK)):
        shared = [side @ side[block].toarray().T for side in sides]
        for total, term in zip(sums, _terms(*(part.astype(float) for part in shared)), strict=True):
            total[block] += term.T @ weights
            total += (term @ weights[block]) * ~heavy[:, None]
