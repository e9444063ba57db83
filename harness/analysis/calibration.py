"""A light correction of any model's scores, learnt from a few labelled documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from topicbench.adapters.base import Tags

_SHARED, _SLOPE = 5.0, 0.3
"""Scales of the features, which under one ridge penalty set how freely their weights move."""
_FAINT = 0.05


def _log_odds(scores: np.ndarray) -> np.ndarray:
    clipped = scores.astype(float).clip(1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def best_cuts(probabilities: np.ndarray) -> np.ndarray:
    """For each topic, the probability above which tagging maximises the expected F1: half of that F1."""
    ranked = -np.sort(-probabilities, axis=0)
    expected = 2 * ranked.cumsum(axis=0) / (ranked.sum(axis=0) + np.arange(1, len(ranked) + 1)[:, None])
    return expected.max(axis=0) / 2


@dataclass(frozen=True, eq=False)
class Calibration:
    """One logistic regression for all topics, on the model's own output and nothing else.

    Most of the weight is shared, so that a topic with three labelled documents borrows from the others. Each
    topic adds an offset, a slope, and weights on the other topics' scores.
    """

    slopes: np.ndarray
    offsets: np.ndarray
    across: np.ndarray
    shared: np.ndarray
    cuts: np.ndarray

    @classmethod
    def learnt(cls, tags: Tags, rows: np.ndarray, truth: np.ndarray) -> Self:
        """From the tags of all usable documents, and the `truth` at some of their rows."""
        from scipy import sparse
        from sklearn.linear_model import LogisticRegression

        n, k = truth.shape
        sample = tags[:: max(1, len(tags.scores) // 50_000)]
        centre, spread = _log_odds(sample.scores).mean(), max(_log_odds(sample.scores).std(), 1e-6)
        own = tags[rows]
        standard = ((_log_odds(own.scores) - centre) / spread).reshape(-1, 1)
        topic = sparse.kron(np.ones((n, 1)), sparse.eye(k), "csr")
        shared = _SHARED * np.hstack([standard, own.scores.reshape(-1, 1), own.assigned.reshape(-1, 1)])
        features = [
            shared,
            topic,
            _SLOPE * topic.multiply(standard),
            sparse.kron(sparse.csr_matrix(_strong(own.scores)), sparse.eye(k)),
        ]
        model = LogisticRegression(max_iter=1000).fit(sparse.hstack(features, "csr"), truth.ravel())
        common, offsets, slopes, across = np.split(model.coef_[0], np.cumsum([3, k, k]))
        slopes = (_SHARED * common[0] + _SLOPE * slopes) / spread
        parts = (
            slopes,
            offsets + model.intercept_[0] - slopes * centre,
            across.reshape(k, k),
            _SHARED * common[1:],
        )
        return cls(*parts, best_cuts(cls(*parts, np.zeros(k))(sample).scores))

    def __call__(self, tags: Tags) -> Tags:
        log_odds = self.slopes * _log_odds(tags.scores) + self.offsets + _strong(tags.scores) @ self.across
        log_odds += self.shared[0] * tags.scores + self.shared[1] * tags.assigned
        scores = np.exp(-np.logaddexp(0, -log_odds)).astype(np.float32)
        return Tags(scores, scores > self.cuts)


def _strong(scores: np.ndarray) -> np.ndarray:
    return scores * (scores > _FAINT)
