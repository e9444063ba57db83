"""Latent Dirichlet allocation (Blei et al. 2003), sampled as in Griffiths and Steyvers (2004)."""

import numpy as np

from topicbench.models.dirichlet import log_rising, refit_alpha
from topicbench.models.sites import Counts, Sites


class LDA:
    """A chain over the topics of tokens; document d is `ids[offsets[d]:offsets[d + 1]]`.

    Subclasses name `special` words, whose tokens they sample themselves, and may give the topic in which each
    word's tokens `start` (-1 for a random one), and ask for `twins` (see `Counts.sweep`).

    >>> from topicbench.models.driver import sample
    >>> chain = LDA(np.array([0, 1, 0, 2, 3]), np.array([0, 3, 5]), 4, np.full(2, 0.1), 0.01, seed=1)
    >>> sample(chain, 20).estimates["phi"].shape
    (4, 2)
    """

    WORD_PRIOR, DOCUMENT_PRIOR = 0, 1

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        n_words: int,
        alpha: np.ndarray,
        beta: float,
        seed: int,
        *,
        special: np.ndarray | None = None,
        start: np.ndarray | None = None,
        more_priors: int = 0,
        twins: bool = False,
    ) -> None:
        check_input(ids, n_words, alpha, beta)
        self.rng = np.random.default_rng(seed)
        self.alpha, self.beta = np.array(alpha, float), beta
        self.n_words, self.n_topics = n_words, len(alpha)
        lengths = np.diff(offsets)
        self._lengths = np.unique(lengths, return_counts=True)
        n_rows = n_words + len(lengths)
        self.words, self.documents = slice(0, n_words), slice(n_words, n_rows)
        self.twins = n_rows if twins else None
        self.counts = counts = Counts(n_rows + twins * n_words, self.n_topics, 2 + more_priors, parts=1 + twins)
        counts.priors[self.WORD_PRIOR] = beta
        counts.priors[self.DOCUMENT_PRIOR, : self.n_topics] = alpha
        counts.prior_of[self.documents] = self.DOCUMENT_PRIOR
        counts.lead[: self.n_topics] = 1
        counts.mass[:] = n_words * beta

        rows = np.repeat(np.arange(n_words, n_rows, dtype=np.uint32), lengths)
        topics = self.rng.integers(self.n_topics, size=len(ids), dtype=np.uint16)
        if start is not None:
            topics = np.where(start[ids] >= 0, start[ids], topics)
        own = np.zeros(len(ids), bool) if special is None else special[ids]
        self.plain, self.special = (
            Sites.scheduled(ids[part], rows[part], topics[part], n_rows) for part in (~own, own)
        )
        counts.add(self.plain)
        counts.add(self.special, self.twins)

    def sweep(self) -> None:
        self.counts.sweep(self.plain, self.rng)

    def learn_alpha(self) -> None:
        self.alpha = refit_alpha(self.alpha, self.counts.table[self.documents])
        self.counts.priors[self.DOCUMENT_PRIOR, : self.n_topics] = self.alpha

    def log_likelihood(self) -> float:
        """log p(w, z)."""
        return self.log_words() + self.log_documents(self.alpha.sum())

    def log_words(self) -> float:
        totals = self.counts.totals[: self.n_topics]
        return self.counts.log_rising(self.words) - log_rising(self.n_words * self.beta, totals).sum()

    def log_documents(self, concentration: float) -> float:
        lengths, times = self._lengths
        return self.counts.log_rising(self.documents) - (times * log_rising(concentration, lengths)).sum()

    def estimates(self) -> dict[str, np.ndarray]:
        """`phi` is words × topics."""
        totals = self.counts.totals[: self.n_topics] + self.n_words * self.beta
        return {"phi": self.counts.smoothed(self.words) / totals, "alpha": self.alpha}


def check_input(ids: np.ndarray, n_words: int, alpha: np.ndarray, beta: float) -> None:
    """The kernels check no bounds, so refuse here whatever would take them outside an array."""
    if not len(ids) or ids.min() < 0 or ids.max() >= n_words:
        raise ValueError(f"There must be tokens, and each must be a word number below {n_words}.")
    if np.ndim(alpha) != 1 or not 0 < len(alpha) < 2**15:
        raise ValueError("alpha must hold one value for each topic.")
    if not all(1e-9 <= prior <= 1e9 for prior in [*alpha, beta]):
        raise ValueError("alpha and beta must lie between 1e-9 and 1e9.")
