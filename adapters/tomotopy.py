"""Gibbs-sampled LDA by tomotopy, without and with seeds."""

import numpy as np

from topicbench.adapters.base import Job, Output
from topicbench.adapters.mixture import Mixture, seeded_prior
from topicbench.adapters.settings import SEED_GRID, SEED_WEIGHT, priors, sweeps

_TRACE_POINTS = 20


class LDA(Mixture):
    about = "LDA, by tomotopy"
    settings = {**priors(asymmetric=True), "iterations": sweeps(300)}
    packages = ("tomotopy",)
    library = "tomotopy"
    citations = ("blei2003", "griffiths2004")
    objective = "log p(w, z)"
    cost = 4.0

    def warm_up(self) -> None:
        import tomotopy  # noqa: F401

    def fit(self, job: Job) -> Output:
        from tomotopy import LDAModel

        beta = job.settings["beta"]
        model = LDAModel(k=job.n_topics, alpha=job.alpha().tolist(), eta=beta, seed=job.seed)
        model.optim_interval = 10 if job.settings["alpha"] == "learn" else 0
        names = [str(word) for word in range(job.n_words)]
        for document in job.corpus.tokens.lists():
            model.add_doc([names[word] for word in document])
        prior = seeded_prior(job) if self.seeded else np.full((job.n_words, job.n_topics), beta)
        for word in np.flatnonzero((prior > beta).any(axis=1)):
            model.set_word_prior(names[word], prior[word].tolist())  # any other length would abort the process
        trace, done, iterations = [], 0, job.settings["iterations"]
        for upto in np.unique(np.linspace(1, iterations, _TRACE_POINTS + 1).round()[1:]).astype(int).tolist():
            model.train(upto - done, workers=1)
            done = upto
            trace.append((done, model.ll_per_word * model.num_words))
            job.progress(done / iterations)
        # It has its own word order, and reports counts plus beta even where a word has its own prior.
        counts = np.array([model.get_topic_word_dist(k, normalize=False) for k in range(job.n_topics)]).T - beta
        prior[[int(name) for name in model.used_vocabs]] += counts.clip(0)
        shares = np.array([document.get_topic_dist() for document in model.docs])
        return self.output(prior / prior.sum(axis=0), shares, trace, alpha=np.array(model.alpha))


class SeededLDA(LDA):
    about = "LDA with a raised prior on seed words, by tomotopy"
    settings = {**LDA.settings, "seed_weight": SEED_WEIGHT}
    grid = SEED_GRID
    seeded = ordered = True
