"""What the models share in which a document is a mixture of topics."""

from typing import Any

import numpy as np

from topicbench.adapters.base import Adapter, Job, Output, State, Tags
from topicbench.adapters.settings import PRIOR_GRID
from topicbench.corpus.values import Corpus


def by_share(shares: np.ndarray) -> Tags:
    """A mixture has no decision of its own. Ours: the topics above an even share and at least half the largest."""
    even = 1.001 / shares.shape[1] if shares.shape[1] > 1 else 0
    return Tags(shares, (shares >= shares.max(axis=1, keepdims=True) / 2) & (shares > even))


def seeded_prior(job: Job) -> np.ndarray:
    """Words × topics: beta, raised for each seed word in its topics."""
    prior = np.full((job.n_words, job.n_topics), job.settings["beta"])
    boost = job.settings["seed_weight"] * job.corpus.frequencies[:, None]
    prior[:, : len(job.seeds)] += job.seeds.matrix(job.n_words) * boost
    return prior


class Mixture(Adapter):
    """A model whose state has `phi`, words × topics, and that gives each document `shares` of the topics."""

    seeded = False
    ordered = False
    grid = PRIOR_GRID

    def shares(self, state: State, corpus: Corpus) -> np.ndarray:
        """Equation 10 with expected counts, for a state with the prior `alpha`."""
        from topicbench.models.inference import fold_in

        counts = fold_in(corpus.tokens.ids, corpus.tokens.offsets, state["phi"], state["alpha"]) + state["alpha"]
        return counts / counts.sum(axis=1, keepdims=True)

    def tag(self, state: State, corpus: Corpus) -> Tags:
        return by_share(self.shares(state, corpus))

    def log_probabilities(self, state: State, seen: Corpus, hidden: Corpus) -> np.ndarray:
        shares = self.shares(state, seen)[hidden.tokens.owners()]
        return np.log(np.einsum("ik,ik->i", shares, state["phi"][hidden.tokens.ids]).clip(1e-300))

    def output(self, phi: np.ndarray, shares: np.ndarray, trace: Any, **state: np.ndarray) -> Output:
        """A library's result."""
        return Output(phi, {"phi": phi.astype(np.float32), **state}, by_share(shares), trace)


class BitermMixture(Mixture):
    """A mixture whose state has the topics' shares `theta` and the pairing `window`, 0 for all pairs."""

    def shares(self, state: State, corpus: Corpus) -> np.ndarray:
        from topicbench.models.inference import biterm_shares

        return biterm_shares(
            corpus.tokens.ids, corpus.tokens.offsets, state["phi"], state["theta"], int(state["window"])
        )
