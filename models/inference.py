"""Scoring documents with a model frozen. No randomness, and no document affects another."""

import numpy as np

from topicbench.models.biterms import reaches
from topicbench.models.compiled import kernel

_ROUNDS = 30
_SETTLED = 1e-3


def fold_in(ids: np.ndarray, offsets: np.ndarray, phi: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Documents × topics: expected token counts, by zero-order collapsed variational updates.

    `phi` is words × topics. `priors` has one row for all documents, or one for each. See Asuncion et al. (2009).
    """
    out = np.zeros((len(offsets) - 1, phi.shape[1]), np.float32)
    shares = np.empty((int(np.diff(offsets).max(initial=0)) + 1, phi.shape[1]))
    _fold_in(
        *_plain(ids, offsets, phi),
        np.ascontiguousarray(np.atleast_2d(priors), np.float64),
        shares,
        np.empty(phi.shape[1]),
        out,
    )
    return out


def biterm_shares(
    ids: np.ndarray, offsets: np.ndarray, phi: np.ndarray, theta: np.ndarray, window: int | None = None
) -> np.ndarray:
    """Documents × topics: the mean of p(k | biterm), or p(k | word) for a document of one word."""
    out = np.zeros((len(offsets) - 1, phi.shape[1]))
    reach = reaches(np.diff(offsets), window)
    _biterm_shares(*_plain(ids, offsets, phi), np.array(theta, np.float64), reach, np.empty(phi.shape[1]), out)
    return (out / out.sum(axis=1, keepdims=True).clip(1e-300)).astype(np.float32)


def _plain(ids: np.ndarray, offsets: np.ndarray, phi: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if len(ids) and not 0 <= ids.min() <= ids.max() < len(phi):
        raise ValueError("A word number is outside the model's vocabulary.")
    return ids.astype(np.uint32), offsets.astype(np.int64), np.ascontiguousarray(phi, np.float32)


@kernel
def _fold_in(
    ids: np.ndarray, offsets: np.ndarray, phi: np.ndarray, priors: np.ndarray, shares: np.ndarray,
    counts: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    n_topics = phi.shape[1]
    for d in range(len(out)):
        prior = priors[d if len(priors) > 1 else 0]
        words = ids[offsets[d] : offsets[d + 1]]
        shares[: len(words)] = 0
        counts[:] = 0
        for turn in range(_ROUNDS):
            moved = 0.0
            for i in range(len(words)):
                new, total = shares[-1], 1e-300
                for k in range(n_topics):
                    # The first round ignores the other words, so that the first word has no head start.
                    others = max(counts[k] - shares[i, k], 0.0) if turn else 0.0
                    new[k] = phi[words[i], k] * (others + prior[k])
                    total += new[k]
                inverse = 1 / total
                for k in range(n_topics):
                    change = new[k] * inverse - shares[i, k]
                    counts[k] += change
                    shares[i, k] += change
                    moved += abs(change)
            if moved < _SETTLED * len(words):
                break
        for k in range(n_topics):
            out[d, k] = max(counts[k], 0.0)


@kernel
def _biterm_shares(
    ids: np.ndarray, offsets: np.ndarray, phi: np.ndarray, theta: np.ndarray, reach: np.ndarray,
    weights: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    for d in range(len(out)):
        if offsets[d + 1] - offsets[d] == 1:
            for k in range(len(theta)):
                out[d, k] = theta[k] * phi[ids[offsets[d]], k]
        for i in range(offsets[d], offsets[d + 1]):
            for j in range(i + 1, min(i + reach[d] + 1, offsets[d + 1])):
                total = 1e-300
                for k in range(len(theta)):
                    weights[k] = theta[k] * phi[ids[i], k] * phi[ids[j], k]
                    total += weights[k]
                inverse = 1 / total
                for k in range(len(theta)):
                    out[d, k] += weights[k] * inverse
