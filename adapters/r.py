"""The R packages topicmodels and BTM, through rpy2."""

from typing import Any

import numpy as np

from topicbench.adapters.base import Job, Output
from topicbench.adapters.mixture import BitermMixture, Mixture
from topicbench.adapters.settings import Setting, priors, sweeps

_TOPICMODELS = """
function(rows, columns, counts, n_words, k, alpha, beta, iterations, keep, seed) {
  matrix <- slam::simple_triplet_matrix(rows, columns, counts, max(rows), n_words,
                                        list(paste(seq_len(max(rows))), paste(seq_len(n_words))))
  control <- list(alpha = alpha, delta = beta, iter = iterations, keep = keep, seed = seed)
  model <- topicmodels::LDA(matrix, k, method = "Gibbs", control = control)
  list(exp(model@beta), t(model@gamma), model@logLiks, model@loglikelihood)
}
"""
_BTM = """
function(documents, words, n_words, k, alpha, beta, iterations, window, seed) {
  set.seed(seed)
  data <- data.frame(doc_id = documents, token = words)
  model <- BTM::BTM(data, k = k, alpha = alpha, beta = beta, iter = iterations, window = window)
  scores <- predict(model, data)
  phi <- matrix(0, n_words, k)
  phi[as.integer(rownames(model$phi)), ] <- model$phi
  list(t(phi), t(scores[order(as.integer(rownames(scores))), , drop = FALSE]), model$theta)
}
"""
_ALL_PAIRS_UP_TO = 100


def _call(function: str, *arguments: Any) -> list[np.ndarray]:
    """Call R code on integer arrays and numbers. Its list comes back as flat arrays, column by column."""
    from rpy2 import robjects

    given = [robjects.IntVector(value.tolist()) if isinstance(value, np.ndarray) else value for value in arguments]
    return [
        np.array(part.memoryview(), float).ravel("F") if len(part) else np.zeros(0)
        for part in robjects.r(function)(*given)
    ]


def _load(package: str) -> None:
    from rpy2 import robjects

    robjects.r["loadNamespace"](package)


class TopicModels(Mixture):
    about = "LDA, by the R package topicmodels"
    settings = {**priors(), "iterations": sweeps(300)}  # it would cut a vector alpha to its first element
    packages = ("rpy2",)
    r_packages = ("topicmodels",)
    environment = "r"
    library = "topicmodels"
    citations = ("blei2003", "gruen2011")
    objective = "log p(w | z)"
    cost = 6.0

    def warm_up(self) -> None:
        _load("topicmodels")

    def fit(self, job: Job) -> Output:
        k, alpha, iterations = job.n_topics, job.alpha(), job.settings["iterations"]
        if k < 2:
            raise ValueError("topicmodels needs two topics or more. Give --topics.")
        cells = job.corpus.tokens.counts(job.n_words).tocoo()
        keep = min(iterations, max(10, iterations // 200))
        phi, shares, kept, last = _call(
            _TOPICMODELS, cells.row + 1, cells.col + 1, cells.data, job.n_words, k, float(alpha[0]),
            job.settings["beta"], iterations, keep, job.seed,
        )  # fmt: skip
        trace = dict(zip(range(keep, iterations + 1, keep), kept, strict=False)) | {iterations: last[0]}
        return self.output(phi.reshape(-1, k), shares.reshape(-1, k), list(trace.items()), alpha=alpha)


class BTM(BitermMixture):
    about = "Biterm topic model, by the R package BTM"
    settings = {
        **priors(alpha=1.0),
        "iterations": sweeps(200),
        "window": Setting(
            None, f"words that a pair may span; unset is the longest document, up to {_ALL_PAIRS_UP_TO}", 2, whole=True
        ),
    }
    packages = ("rpy2",)
    r_packages = ("BTM",)
    environment = "r-btm"
    library = "BTM"
    citations = ("yan2013",)
    objective = "log p(biterms | θ, φ)"
    cost = 60.0

    def warm_up(self) -> None:
        _load("BTM")

    def fit(self, job: Job) -> Output:
        tokens, k, iterations = job.corpus.tokens, job.n_topics, job.settings["iterations"]
        longest = int(tokens.lengths.max())
        if longest < 2:
            raise ValueError("No document has two usable words, so there are no biterms.")
        window = min(longest, job.settings["window"] or _ALL_PAIRS_UP_TO)
        owners = tokens.owners()
        phi, shares, theta = _call(
            _BTM, owners + 1, tokens.ids + 1, job.n_words, k, float(job.alpha()[0]), job.settings["beta"],
            iterations, window, job.seed,
        )  # fmt: skip
        phi = phi.reshape(-1, k)
        # What the package's `logLik` gives, without its R call for every biterm.
        likelihood = 0.0
        for gap in range(1, window):
            at = np.flatnonzero(owners[gap:] == owners[:-gap])
            likelihood += np.log((phi[tokens.ids[at]] * phi[tokens.ids[at + gap]]) @ theta).sum()
        # The package's `predict` always pairs within 15 words, so new documents are scored that way too.
        return self.output(phi, shares.reshape(-1, k), [(iterations, likelihood)], theta=theta, window=np.array(15))
