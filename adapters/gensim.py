"""Online variational LDA by gensim, without and with seeds."""

import numpy as np

from topicbench.adapters.base import Job, Output
from topicbench.adapters.mixture import Mixture, seeded_prior
from topicbench.adapters.settings import SEED_GRID, SEED_WEIGHT, Setting, priors


class LDA(Mixture):
    about = "LDA by variational Bayes, by gensim"
    settings = {**priors(asymmetric=True), "passes": Setting(10, "passes over the documents", 1, whole=True)}
    packages = ("gensim",)
    library = "gensim"
    citations = ("blei2003", "rehurek2010")
    objective = "log p(w | θ, φ)"
    cost = 30.0

    def warm_up(self) -> None:
        import gensim.models  # noqa: F401

    def fit(self, job: Job) -> Output:
        from gensim.matutils import Sparse2Corpus
        from gensim.models import LdaModel

        documents = list(Sparse2Corpus(job.corpus.tokens.counts(job.n_words), documents_columns=False))
        model = LdaModel(
            num_topics=job.n_topics,
            id2word=dict(enumerate(job.corpus.vocabulary)),
            alpha="auto" if job.settings["alpha"] == "learn" else job.alpha(),
            eta=seeded_prior(job).T if self.seeded else job.settings["beta"],
            passes=job.settings["passes"],
            eval_every=None,
            minimum_probability=0,
            random_state=job.seed,
        )
        if self.seeded:
            model.sync_state()  # or the first pass would ignore the prior, and fix the topics at random
        model.update(documents)
        gamma, phi, tokens = model.inference(documents)[0], model.get_topics().T, job.corpus.tokens
        shares = gamma / gamma.sum(axis=1, keepdims=True)
        # gensim's own `bound` would take half as long again as the fit.
        owners = tokens.owners()
        likelihood = np.log(sum(shares[owners, k] * phi[tokens.ids, k] for k in range(job.n_topics))).sum(dtype=float)
        return self.output(phi, shares, [(job.settings["passes"], likelihood)], alpha=model.alpha)


class SeededLDA(LDA):
    about = "LDA with a raised prior on seed words, by gensim"
    settings = {**LDA.settings, "seed_weight": SEED_WEIGHT}
    grid = SEED_GRID
    seeded = ordered = True
