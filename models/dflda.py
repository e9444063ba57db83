"""Dirichlet Forest LDA, written from the equations of Andrzejewski, Zhu and Craven (2009)."""

from dataclasses import replace
from typing import Any

import numpy as np

from topicbench.models.compiled import inlined, kernel
from topicbench.models.dirichlet import log_rising
from topicbench.models.draw import LANES, fresh_key, pick, uniforms, weigh
from topicbench.models.forest import Forest
from topicbench.models.lda import LDA
from topicbench.models.sites import aligned

_DOCUMENTS_AT_ONCE = 2048


class DFLDA(LDA):
    """LDA whose topics have a Dirichlet tree as their prior. `eta` = 1 is plain LDA.

    Arrays over units and components have one column per topic. `q` holds each topic's clique per component.
    """

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        n_words: int,
        alpha: np.ndarray,
        beta: float,
        seed: int,
        forest: Forest,
        *,
        eta: float,
        start: np.ndarray | None = None,
    ) -> None:
        if not 1 <= eta <= 1e9 or len(forest.unit_of) != n_words:
            raise ValueError("eta must lie between 1 and 1e9, and the forest must be over the same words.")
        bound = forest.unit_of >= 0
        super().__init__(ids, offsets, n_words, alpha, beta, seed, special=bound, start=start, more_priors=1)
        self.forest, self.eta = forest, eta
        self.bound = np.flatnonzero(bound)
        sites = self.special  # by unit, within blocks of documents that fit in the processor's cache
        order = np.lexsort((forest.unit_of[sites.first], sites.second // _DOCUMENTS_AT_ONCE))
        self.special = replace(sites, first=sites.first[order], second=sites.second[order], topics=sites.topics[order])
        counts = self.counts
        counts.priors[2] = eta * beta
        counts.prior_of[self.bound] = 2
        self.unit_mass = beta * np.bincount(forest.unit_of[bound])
        self.component_mass = np.bincount(forest.component_of, self.unit_mass)
        self.clique_mass = forest.cliques @ self.unit_mass
        self.unit_counts = np.zeros((len(self.unit_mass), counts.table.shape[1]), np.int32)
        np.add.at(self.unit_counts, forest.unit_of[bound], counts.table[self.bound])
        self.component_counts = np.zeros((len(self.component_mass), counts.table.shape[1]), np.int32)
        np.add.at(self.component_counts, forest.component_of, self.unit_counts)
        self._firsts = np.flatnonzero(np.diff(forest.clique_components, prepend=-1))
        self._members = forest.cliques.toarray().astype(np.int32)
        self._sample_cliques()

    def sweep(self) -> None:
        super().sweep()
        counts, sites = self.counts, self.special
        _sweep_bound_words(
            sites.first, sites.second, sites.topics, counts.table, counts.priors, counts.prior_of, counts.totals,
            counts.mass[0], self.forest.unit_of, self.forest.component_of, self.unit_mass,
            self.component_mass, self.unit_counts, self.component_counts, self.inside, self.inner_counts,
            self.inner_mass, np.float32(self.eta), *aligned(2, counts.width, np.float32),
            aligned(LANES, counts.width, np.float32), np.zeros(LANES, np.float32), np.zeros(LANES, np.int32),
            fresh_key(self.rng),
        )  # fmt: skip
        self._sample_cliques()

    def _clique_terms(self, in_cliques: np.ndarray) -> np.ndarray:
        """Cliques × topics: the terms of log p(w, q | z) that depend on the choice of clique."""
        of = self.forest.clique_components
        mass = self.clique_mass[:, None]
        below = self.component_mass[of, None] + (self.eta - 1) * mass
        prior = np.log(mass / np.bincount(of, self.clique_mass)[of, None])
        inner = log_rising(self.eta * mass, in_cliques) - log_rising(mass, in_cliques)
        return prior + inner - log_rising(below, self.component_counts[of])

    def _sample_cliques(self) -> None:
        in_cliques = self.forest.cliques @ self.unit_counts
        noisy = self._clique_terms(in_cliques) + self.rng.gumbel(size=in_cliques.shape)
        winners = noisy == np.maximum.reduceat(noisy, self._firsts)[self.forest.clique_components]
        self.q = np.maximum.reduceat(winners * np.arange(len(noisy))[:, None], self._firsts)
        self.inner_counts = np.take_along_axis(in_cliques, self.q, axis=0).astype(np.int32)
        self.inner_mass = self.clique_mass[self.q].astype(np.float32)
        self.inside = self._members[self.q[self.forest.component_of], np.arange(len(self.unit_mass))[:, None]]

    def log_words(self) -> float:
        """log p(w, q | z)."""
        k = self.n_topics
        chosen = np.take_along_axis(self._clique_terms(self.forest.cliques @ self.unit_counts), self.q, axis=0)
        mass = self.unit_mass[:, None]
        units = log_rising(mass, self.unit_counts) - log_rising(self.eta * mass, self.unit_counts)
        components = log_rising(self.component_mass[:, None], self.component_counts)
        return super().log_words() + chosen[:, :k].sum() + units.sum() + components.sum()

    def estimates(self) -> dict[str, np.ndarray]:
        found = super().estimates()
        of = self.forest.component_of
        paths = _path.py_func(
            self.unit_mass[:, None], self.unit_counts, self.component_mass[of, None], self.component_counts[of],
            self.inner_mass[of], self.inner_counts[of], self.inside, self.eta, 1.0,
        )  # fmt: skip
        found["phi"][self.bound] *= paths[self.forest.unit_of[self.bound], : self.n_topics]
        return found


@inlined
def _path(
    unit: Any,
    n_unit: Any,
    component: Any,
    n_component: Any,
    inner: Any,
    n_inner: Any,
    inside: Any,
    eta: Any,
    root: Any,
) -> Any:
    """φ of a constrained word over its own (ηβ + n): the edges of its path, over their siblings and `root`."""
    raised = (eta - np.float32(1)) * inner
    above = (component + n_component) * (unit + n_unit) * (inner + n_inner + inside * raised)
    return above / (root * (component + n_component + raised) * (eta * unit + n_unit) * (inner + n_inner))


@kernel
def _sweep_bound_words(
    words: np.ndarray, documents: np.ndarray, topics: np.ndarray, table: np.ndarray, priors: np.ndarray,
    prior_of: np.ndarray, totals: np.ndarray, mass: np.float32, unit_of: np.ndarray, component_of: np.ndarray,
    unit_mass: np.ndarray, component_mass: np.ndarray, unit_counts: np.ndarray, component_counts: np.ndarray,
    inside: np.ndarray, inner_counts: np.ndarray, inner_mass: np.ndarray, eta: np.float32, paths: np.ndarray,
    scale: np.ndarray, sums: np.ndarray, quantile: np.ndarray, out: np.ndarray, key: np.uint64,
) -> None:  # fmt: skip
    """Tokens of one unit come in runs, through which `paths` changes only where a token moves.

    A token stays counted, and its own topic is weighed apart: if it stays there, nothing is written. Padding has
    weight 0 through the document's prior.
    """
    real = np.float32

    def path(u: np.uint64, c: np.uint64, k: int | np.uint64, less: int) -> np.float32:
        return _path(
            real(unit_mass[u]), real(unit_counts[u, k] - less), real(component_mass[c]),
            real(component_counts[c, k] - less), inner_mass[c, k], real(inner_counts[c, k] - less * inside[u, k]),
            real(inside[u, k]), eta, real(totals[k] - less) + mass,
        )  # fmt: skip

    u = c = np.uint64(len(unit_mass))
    for i in range(len(words)):
        w, d, k = words[i], documents[i], topics[i]
        if np.uint64(unit_of[w]) != u:
            u = np.uint64(unit_of[w])
            c = np.uint64(component_of[u])
            for j in range(len(paths)):
                paths[j] = path(u, c, j, 0)
        for j in range(len(scale)):
            scale[j] = paths[j] * real(np.int32(j) != np.int32(k))
        weigh(table, w, d, priors, prior_of[w], prior_of[d], scale, sums, 0, 0)
        stay = (real(table[w, k] - 1) + priors[prior_of[w], k]) * (real(table[d, k] - 1) + priors[prior_of[d], k])
        stay *= path(u, c, k, 1)
        others = real(0)
        for lane in range(LANES):
            others += sums[0, np.uint64(len(scale) - LANES + lane)]
        decides, picks = uniforms(key, i)
        if decides * (stay + others) < stay:
            continue
        quantile[0] = picks
        pick(sums, 1, quantile, out)
        drawn = out[0]
        if drawn >= 0:
            topics[i] = drawn
            for topic, step in ((np.uint64(k), -1), (np.uint64(drawn), 1)):
                table[w, topic] += step
                table[d, topic] += step
                totals[topic] += step
                unit_counts[u, topic] += step
                component_counts[c, topic] += step
                inner_counts[c, topic] += step * inside[u, topic]
                paths[topic] = path(u, c, topic, 0)
