"""The biterm topic model (Yan et al. 2013)."""

import numpy as np

from topicbench.models.dirichlet import log_rising, refit_alpha
from topicbench.models.lda import check_input
from topicbench.models.sites import Counts, Sites, distinct_rows


class NoBiterms(ValueError):
    """There is no pair of words to fit."""


class BTM:
    """A chain over the topics of the word pairs (`first[i]`, `second[i]`).

    `allowed` is words × topics. Where it is false, the word is outside the topic's support. Every pair needs a
    topic that allows both its words.
    """

    def __init__(
        self,
        first: np.ndarray,
        second: np.ndarray,
        n_words: int,
        alpha: np.ndarray,
        beta: float,
        seed: int,
        *,
        allowed: np.ndarray | None = None,
        start: np.ndarray | None = None,
    ) -> None:
        if not len(first):
            raise NoBiterms("No document has two usable words, so there are no biterms.")
        for ids in (first, second):
            check_input(ids, n_words, alpha, beta)
        self.rng = np.random.default_rng(seed)
        self.alpha, self.n_topics = np.array(alpha, float), len(alpha)
        kinds, kind_of = distinct_rows(np.ones((n_words, self.n_topics), bool) if allowed is None else allowed)
        self.counts = counts = Counts(n_words, self.n_topics, 2 * len(kinds), pairs=True)
        counts.priors[::2, : self.n_topics] = beta * kinds
        counts.priors[1::2] = counts.priors[::2] + 1
        counts.prior_of[:] = 2 * kind_of
        self.mass = beta * (np.bincount(kind_of) @ kinds)
        counts.mass[: self.n_topics] = self.mass
        counts.lead[: self.n_topics] = alpha
        if start is None:
            start = self.rng.integers(self.n_topics, size=len(first), dtype=np.uint16)
        self.sites = Sites.scheduled(first, second, start, n_words)
        counts.add(self.sites)

    @property
    def sizes(self) -> np.ndarray:
        return self.counts.totals[: self.n_topics].astype(np.int64)

    def sweep(self) -> None:
        self.counts.sweep(self.sites, self.rng)

    def learn_alpha(self) -> None:
        self.alpha = refit_alpha(self.alpha, self.sizes[None])
        self.counts.lead[: self.n_topics] = self.alpha

    def log_likelihood(self) -> float:
        """log p(biterms, z)."""
        topics = log_rising(self.alpha, self.sizes).sum() - log_rising(self.alpha.sum(), len(self.sites))
        return self.counts.log_rising(slice(None)) - log_rising(self.mass, 2 * self.sizes).sum() + topics

    def estimates(self) -> dict[str, np.ndarray]:
        """`phi` is words × topics; `theta` is each topic's share of the biterms."""
        theta = (self.sizes + self.alpha) / (len(self.sites) + self.alpha.sum())
        return {"phi": self.counts.smoothed(slice(None)) / (2 * self.sizes + self.mass), "theta": theta}
