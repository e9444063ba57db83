"""A light correction of any model's scores, learnt from a few labelled documents."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from topicbench.adapters.base import Tags

_SHARED, _SLOPE, _FEATURES = 5.0, 0.3, 2.0
"""Scales of the features, which under one ridge penalty set how freely their weights move."""
_FAINT = 0.05


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return logit(scores.astype(float).clip(1e-4, 1 - 1e-4))


def best_cuts(probabilities: np.ndarray) -> np.ndarray:
    """For each topic, the probability above which tagging maximises the expected F1: half of that F1."""
    ranked = -np.sort(-probabilities, axis=0)
    expected = 2 * ranked.cumsum(axis=0) / (ranked.sum(axis=0) + np.arange(1, len(ranked) + 1)[:, None])
    return expected.max(axis=0) / 2


class Seen(NamedTuple):
    """What a model makes of some documents: its tags, and its own vectors if it has any."""

    tags: Tags
    features: np.ndarray

    def context(self) -> np.ndarray:
        return np.hstack([self.tags.scores * (self.tags.scores > _FAINT), _FEATURES * self.features])


@dataclass(frozen=True, eq=False)
class Calibration:
    """One logistic regression for all topics, on the model's own output and nothing else.

    Most of the weight is shared, so that a topic with three labelled documents borrows from the others. Each
    topic adds an offset, a slope, and weights on the other topics' scores and on the model's vectors.
    """

    slopes: np.ndarray
    offsets: np.ndarray
    across: np.ndarray
    shared: np.ndarray
    cuts: np.ndarray

    @classmethod
    def learnt(cls, labelled: Seen, truth: np.ndarray, sample: Seen) -> Self:
        """From some labelled documents, and a `sample` of all on which the cuts are set."""
        from scipy import sparse
        from sklearn.linear_model import LogisticRegression

        (n, k), tags = truth.shape, labelled.tags
        centre, spread = _log_odds(sample.tags.scores).mean(), max(_log_odds(sample.tags.scores).std(), 1e-6)
        standard = ((_log_odds(tags.scores) - centre) / spread).reshape(-1, 1)
        topic = sparse.kron(np.ones((n, 1)), sparse.eye(k), "csr")
        shared = _SHARED * np.hstack([standard, tags.scores.reshape(-1, 1), tags.assigned.reshape(-1, 1)])
        context = sparse.kron(sparse.csr_matrix(labelled.context()), sparse.eye(k), "csr")
        design = sparse.hstack([shared, topic, _SLOPE * topic.multiply(standard), context], "csr")
        model = LogisticRegression(max_iter=1000).fit(design, truth.ravel())
        common, offsets, slopes, across = np.split(model.coef_[0], np.cumsum([3, k, k]))
        slopes = (_SHARED * common[0] + _SLOPE * slopes) / spread
        offsets = offsets + model.intercept_[0] - slopes * centre
        uncut = cls(slopes, offsets, across.reshape(-1, k), _SHARED * common[1:], np.zeros(k))
        return replace(uncut, cuts=best_cuts(uncut(sample).scores))

    def __call__(self, seen: Seen) -> Tags:
        tags = seen.tags
        log_odds = self.slopes * _log_odds(tags.scores) + self.offsets + seen.context() @ self.across
        log_odds += self.shared[0] * tags.scores + self.shared[1] * tags.assigned
        scores = expit(log_odds).astype(np.float32)
        return Tags(scores, scores > self.cuts)
