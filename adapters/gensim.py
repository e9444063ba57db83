"""Online variational LDA by gensim, without and with seeds."""

from topicbench.adapters.base import Job, Output
from topicbench.adapters.mixture import Mixture, seeded_prior
from topicbench.adapters.settings import SEED_GRID, SEED_WEIGHT, Setting, priors


class LDA(Mixture):
    about = "LDA by variational Bayes, by gensim"
    settings = {**priors(asymmetric=True), "passes": Setting(10, "passes over the documents", 1, whole=True)}
    packages = ("gensim",)
    library = "gensim"
    citations = ("blei2003", "rehurek2010")
    objective = "evidence lower bound"
    cost = 30.0

    def warm_up(self) -> None:
        import gensim.models  # noqa: F401

    def fit(self, job: Job) -> Output:
        from gensim.matutils import Sparse2Corpus
        from gensim.models import LdaModel

        documents = list(Sparse2Corpus(job.corpus.tokens.counts(job.n_words), documents_columns=False))
        model = LdaModel(
            documents,
            num_topics=job.n_topics,
            id2word=dict(enumerate(job.corpus.vocabulary)),
            alpha="auto" if job.settings["alpha"] == "learn" else job.alpha(),
            eta=seeded_prior(job).T if self.seeded else job.settings["beta"],
            passes=job.settings["passes"],
            eval_every=None,
            minimum_probability=0,
            random_state=job.seed,
        )
        gamma = model.inference(documents)[0]
        trace = [(job.settings["passes"], model.bound(documents))]
        return self.output(model.get_topics().T, gamma / gamma.sum(axis=1, keepdims=True), trace, alpha=model.alpha)


class SeededLDA(LDA):
    about = "LDA with a raised prior on seed words, by gensim"
    settings = {**LDA.settings, "seed_weight": SEED_WEIGHT}
    grid = SEED_GRID
    seeded = ordered = True
