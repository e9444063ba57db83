"""SeededLDA (Jagarlamudi et al. 2012): seed and regular word distributions, and document groups."""

from collections.abc import Sequence

import numpy as np

from topicbench.models.compiled import kernel
from topicbench.models.dirichlet import SMALLEST, log_rising, refit_alpha
from topicbench.models.draw import fresh_key, padded, uniforms
from topicbench.models.lda import LDA
from topicbench.models.sites import distinct_rows

_GROUPS_EVERY = 5


def seed_matrix(seeds: Sequence[Sequence[int]], n_words: int, n_topics: int) -> np.ndarray:
    """Words × seed sets, true where the word is in the set."""
    if not 0 < len(seeds) <= n_topics or not all(len(words) and min(words) >= 0 for words in seeds):
        raise ValueError("Give from one seed set to one for each topic, each with at least one word number.")
    member = np.zeros((n_words, len(seeds)), bool)
    for k, words in enumerate(seeds):
        member[list(words), k] = True
    return member


def allowed_groups(ids: np.ndarray, offsets: np.ndarray, member: np.ndarray) -> np.ndarray:
    """Documents × seed sets: the sets that a document has a word of, or all if it has none."""
    from scipy.sparse import csr_matrix

    words = csr_matrix((np.ones(len(ids), bool), ids, offsets), (len(offsets) - 1, len(member)))
    allowed = (words @ csr_matrix(member)).toarray()
    allowed[~allowed.any(axis=1)] = True
    return allowed


class SeededLDA(LDA):
    """Topic k < len(seeds) draws a word from its seed set with probability π. Later topics have no seeds.

    `pi=None` learns each topic's π under a uniform prior. A document in group g has the topic prior
    `concentration` × ψ_g, with ψ_g ~ Dirichlet(alpha).
    """

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        n_words: int,
        alpha: np.ndarray,
        beta: float,
        seed: int,
        seeds: Sequence[Sequence[int]],
        *,
        pi: float | None = 0.5,
        seed_beta: float = 0.01,
        concentration: float = 1.0,
    ) -> None:
        if not ((pi is None or 0 < pi < 1) and seed_beta > 0 and concentration > 0):
            raise ValueError("pi must lie between 0 and 1; seed_beta and concentration must be positive.")
        member = seed_matrix(seeds, n_words, len(alpha))
        seeded = np.asarray(member.any(axis=1))
        kinds, kind_of = distinct_rows(member)
        self.n_sets, self.concentration, self.learn_pi = len(seeds), concentration, pi is None
        super().__init__(
            ids, offsets, n_words, alpha, beta, seed, special=seeded, more_priors=len(seeds) + len(kinds), twins=True,
            start=np.where(seeded, padded(len(alpha)) + member.argmax(axis=1), -1),
        )  # fmt: skip
        self.pi = np.zeros(self.n_topics)
        self.pi[: self.n_sets] = pi or 0.5
        counts = self.counts
        self.seed_rows = slice(self.documents.stop, None)
        self.seed_columns = slice(counts.width, counts.width + self.n_sets)
        counts.priors[2 + self.n_sets :, : self.n_sets] = seed_beta * kinds
        counts.prior_of[self.seed_rows] = 2 + self.n_sets + kind_of
        counts.mass[self.seed_columns] = self.seed_mass = seed_beta * member.sum(axis=0)

        self.allowed = allowed_groups(ids, offsets, member)
        self.tables = np.zeros((self.n_sets, self.n_topics), np.int64)
        self._set_psi(0.5 * (np.eye(self.n_sets, self.n_topics) + self.alpha / self.alpha.sum()))
        self._sample_groups()
        self._sweeps = 0

    @property
    def seed_totals(self) -> np.ndarray:
        return self.counts.totals[self.seed_columns]

    def sweep(self) -> None:
        counts = self.counts
        counts.lead[: self.n_topics] = 1 - self.pi
        counts.lead[self.seed_columns] = self.pi[: self.n_sets]
        super().sweep()
        counts.sweep(self.special, self.rng, self.twins)
        if self.learn_pi:
            drawn = self.rng.beta(self.seed_totals + 1, counts.totals[: self.n_sets] + 1)
            self.pi[: self.n_sets] = drawn.clip(SMALLEST, 1 - 1e-7)
        self._sweeps += 1
        if self._sweeps % _GROUPS_EVERY == 0:
            self._sample_groups()
            gammas = self.rng.standard_gamma(self.tables + self.alpha) + 1e-300
            self._set_psi(gammas / gammas.sum(axis=1, keepdims=True))

    def _set_psi(self, psi: np.ndarray) -> None:
        self.psi = psi.clip(SMALLEST)
        self.counts.priors[2 : 2 + self.n_sets, : self.n_topics] = self.concentration * self.psi

    def _sample_groups(self) -> None:
        self.tables[:] = 0
        _sample_groups(
            self.counts.table[self.documents], self.allowed, np.ascontiguousarray(self.concentration * self.psi.T),
            self.counts.prior_of[self.documents], self.tables, np.empty(self.n_sets), fresh_key(self.rng),
        )  # fmt: skip

    def learn_alpha(self) -> None:
        self.alpha = refit_alpha(self.alpha, self.tables)

    def log_likelihood(self) -> float:
        """log p(w, z, x | g, ψ, π)."""
        seeds = self.counts.log_rising(self.seed_rows) - log_rising(self.seed_mass, self.seed_totals).sum()
        switches = (self.seed_totals * np.log(self.pi[: self.n_sets])).sum()
        switches += (self.counts.totals[: self.n_topics] * np.log1p(-self.pi)).sum()
        return self.log_words() + seeds + switches + self.log_documents(self.concentration)

    def estimates(self) -> dict[str, np.ndarray]:
        """`phi` mixes each topic's two distributions; `group_priors` is groups × topics."""
        phi = super().estimates()["phi"] * (1 - self.pi)
        seeded = slice(self.n_sets)
        within = self.counts.smoothed(self.seed_rows)[:, seeded] / (self.seed_totals + self.seed_mass)
        phi[:, seeded] += self.pi[seeded] * within
        return {"phi": phi, "group_priors": self.concentration * self.psi, "pi": self.pi, "alpha": self.alpha}


@kernel
def _sample_groups(
    table: np.ndarray, allowed: np.ndarray, priors: np.ndarray, prior_of: np.ndarray, tables: np.ndarray,
    weights: np.ndarray, key: np.uint64,
) -> None:  # fmt: skip
    """Draw each document's group, then the table counts (Teh et al. 2006) given which ψ is Dirichlet."""
    n_topics, n_groups = priors.shape
    counter = 0
    for d in range(len(table)):
        for g in range(n_groups):
            weights[g] = allowed[d, g]
        factors = 0
        for k in range(n_topics):
            for seen in range(table[d, k]):
                for g in range(n_groups):
                    weights[g] *= priors[k, g] + seen
                factors += 1
                if factors % 16 == 0:
                    total = weights.sum()
                    for g in range(n_groups):
                        weights[g] /= total
        counter += 1
        left = uniforms(key, counter)[0] * weights.sum()
        group = 0
        for g in range(n_groups):
            if weights[g] > 0 and left >= 0:
                group = g
            left -= weights[g]
        prior_of[d] = 2 + group
        for k in range(n_topics):
            tables[group, k] += table[d, k] > 0
            for seen in range(1, table[d, k]):
                counter += 1
                tables[group, k] += uniforms(key, counter)[0] * (priors[k, group] + seen) < priors[k, group]
