"""The samplers written here."""

from typing import Any

import numpy as np

from topicbench.adapters.base import Job, Output, State, Tags
from topicbench.adapters.mixture import BitermMixture, Mixture
from topicbench.adapters.settings import PRIOR_GRID, Setting, priors, sweeps
from topicbench.corpus.values import Corpus

SAMPLER_SETTINGS = {**priors(asymmetric=True), "iterations": sweeps(None)}


def run_chain(chain: Any, job: Job) -> Any:
    from topicbench.models.driver import sample

    return sample(
        chain, job.settings["iterations"], learn_alpha=job.settings["alpha"] == "learn", progress=job.progress
    )


def _output(chain: Any, job: Job, **more: np.ndarray) -> Output:
    sampled = run_chain(chain, job)
    phi = sampled.estimates["phi"]
    return Output(phi, sampled.estimates | more | {"phi": phi.astype(np.float32)}, trace=sampled.trace)


def _arguments(job: Job, more_topics: int = 0) -> tuple[int, np.ndarray, float, int]:
    return job.n_words, job.alpha(more_topics), job.settings["beta"], job.seed


class LDA(Mixture):
    about = "LDA"
    settings = SAMPLER_SETTINGS
    packages = ("numba",)
    citations = ("blei2003", "griffiths2004")
    objective = "log p(w, z)"
    compiled = True

    def fit(self, job: Job) -> Output:
        from topicbench.models.lda import LDA

        return _output(LDA(job.corpus.tokens.ids, job.corpus.tokens.offsets, *_arguments(job)), job)


class BTM(BitermMixture):
    about = "Biterm topic model"
    settings = {
        **SAMPLER_SETTINGS,
        **priors(alpha=1.0, asymmetric=True),
        "window": Setting(None, "words that a pair may span; unset pairs all", 2, whole=True),
    }
    packages = ("numba",)
    citations = ("yan2013",)
    objective = "log p(biterms, z)"
    compiled = True
    cost = 5.0

    def fit(self, job: Job) -> Output:
        from topicbench.models.biterms import biterms
        from topicbench.models.btm import BTM

        window = job.settings["window"] or 0
        first, second = biterms(job.corpus.tokens.ids, job.corpus.tokens.offsets, window)
        chain = BTM(first, second, *_arguments(job))
        return _output(chain, job, window=np.array(window))


class DFLDA(LDA):
    about = "Dirichlet Forest LDA"
    settings = {
        **SAMPLER_SETTINGS,
        **priors(beta=0.1, asymmetric=True),
        "eta": Setting(10_000.0, "strength of the links (η); 1 is plain LDA", 1),
        "start": Setting(
            "seeds", "where seed tokens start: in their set's topic, or anywhere", choices=("seeds", "random")
        ),
        "must_links": Setting("", "further groups of words that belong together, as 'a b; c d'"),
        "cannot_links": Setting("", "further groups of words that do not, written alike"),
    }
    grid = {"alpha": PRIOR_GRID["alpha"], "eta": (1e3, 1e4, 1e5)}
    citations = ("blei2003", "andrzejewski2009")
    objective = "log p(w, z, q)"
    seeded = True
    overlapping_seeds = False
    cost = 2.0

    def fit(self, job: Job) -> Output:
        from topicbench.models.dflda import DFLDA
        from topicbench.models.forest import Forest

        sets = job.seeds.unshared()
        start = np.full(job.n_words, -1)
        for k, words in enumerate(sets if job.settings["start"] == "seeds" else []):
            start[words] = k
        must = [*filter(None, sets), *_links(job, "must_links")]
        cannot = [[words[0] for words in sets if words], *_links(job, "cannot_links")]
        if not any(must + cannot):  # every seed is shared, which leaves plain LDA
            return super().fit(job)
        tokens, forest = job.corpus.tokens, Forest.of(job.n_words, must, cannot)
        return _output(
            DFLDA(tokens.ids, tokens.offsets, *_arguments(job), forest, eta=job.settings["eta"], start=start), job
        )


def _links(job: Job, setting: str) -> list[list[int]]:
    numbers = {word.replace(" ", "_"): number for number, word in enumerate(job.corpus.vocabulary)}
    groups = [group.split() for group in job.settings[setting].lower().split(";") if group.strip()]
    if missing := [word for group in groups for word in group if word not in numbers]:
        raise ValueError(f"{setting}: {missing} are not in the cleaned vocabulary. Write them as topics.csv does.")
    return [[numbers[word] for word in dict.fromkeys(group)] for group in groups]


class SeededLDA(LDA):
    about = "SeededLDA"
    settings = {
        **SAMPLER_SETTINGS,
        "pi": Setting(
            0.7, "share of a topic's words that come from its seed set (π)", 1e-4, 0.9999, choices=("learn",)
        ),
        "seed_beta": Setting(0.01, "prior on each seed's share of its set", 1e-6),
        "concentration": Setting(20.0, "how closely a document follows its group; 1 in the paper", 1e-3),
        "background": Setting(
            3, "topics without seeds that take up other words, and are not reported", 0, 1000, whole=True
        ),
    }
    grid = {"pi": (0.15, 0.5, 0.85), "beta": PRIOR_GRID["beta"]}
    citations = ("blei2003", "jagarlamudi2012")
    objective = "log p(w, z, x | g, ψ, π)"
    seeded = ordered = True
    cost = 2.0

    def fit(self, job: Job) -> Output:
        from topicbench.models.seededlda import SeededLDA

        tokens, settings = job.corpus.tokens, job.settings
        chain = SeededLDA(
            tokens.ids, tokens.offsets, *_arguments(job, settings["background"]), job.seeds.words,
            pi=None if settings["pi"] == "learn" else settings["pi"], seed_beta=settings["seed_beta"],
            concentration=settings["concentration"],
        )  # fmt: skip
        output = _output(chain, job, seeds=job.seeds.matrix(job.n_words), reported=np.array(job.n_topics))
        return Output(output.word_weights[:, : job.n_topics], output.state, trace=output.trace)

    def _counts(self, state: State, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """Expected counts, and the prior behind them: the mean of the groups that the document may be in."""
        from scipy.sparse import csr_matrix

        from topicbench.models.inference import fold_in
        from topicbench.models.seededlda import allowed_groups

        tokens = corpus.tokens
        allowed = allowed_groups(tokens.ids, tokens.offsets, state["seeds"])
        prior = csr_matrix(allowed) @ state["group_priors"] / allowed.sum(axis=1, keepdims=True)
        return fold_in(tokens.ids, tokens.offsets, state["phi"], prior), prior

    def shares(self, state: State, corpus: Corpus) -> np.ndarray:
        weights = np.add(*self._counts(state, corpus))
        return weights / weights.sum(axis=1, keepdims=True)

    def tag(self, state: State, corpus: Corpus) -> Tags:
        """A document has the topics that are expected to have given at least half of one of its words."""
        counts, prior = self._counts(state, corpus)
        shares = (counts + prior) / (counts + prior).sum(axis=1, keepdims=True)
        reported = slice(int(state["reported"]))
        return Tags(shares[:, reported].astype(np.float32), counts[:, reported] > 0.5)
