"""Anchored CorEx (Gallagher et al. 2017), by corextopic."""

from typing import Any

import numpy as np

from topicbench.adapters.base import Adapter, Job, Output, State, Tags
from topicbench.adapters.settings import Setting
from topicbench.corpus.values import Corpus


class CorEx(Adapter):
    about = "Anchored CorEx, by corextopic"
    settings = {
        "strength": Setting(10.0, "weight of a seed word (ν)", 1),
        "restarts": Setting(1, "fits, of which the one with most total correlation is kept", 1, 1000, whole=True),
        "max_iter": Setting(200, "most updates in one fit", 1, whole=True),
    }
    grid = {"strength": (2.0, 5.0, 10.0, 20.0)}
    packages = ("corextopic", "six", "joblib")
    library = "corextopic"
    citations = ("gallagher2017",)
    objective = "total correlation"

    def warm_up(self) -> None:
        import corextopic.corextopic  # noqa: F401

    def fit(self, job: Job) -> Output:
        from corextopic.corextopic import Corex

        matrix = job.corpus.tokens.presence(job.n_words).astype(np.float64)
        anchors = [list(words) for words in job.seeds.words]  # none is empty, or later topics would shift
        restarts = job.settings["restarts"]
        best: Any = None
        outer = np.random.get_state()
        with np.errstate():  # the constructor seeds numpy's global generator and silences its warnings
            try:
                for restart in range(restarts):
                    model = Corex(n_hidden=job.n_topics, max_iter=job.settings["max_iter"], seed=job.seed + restart)
                    model.fit(matrix, anchors=anchors or None, anchor_strength=job.settings["strength"])
                    best = model if best is None or model.tc > best.tc else best
                    job.progress((restart + 1) / restarts)
            finally:
                np.random.set_state(outer)
        # The model is linear in the log-odds; `calculate_latent` in the library has the two halves.
        absent = best.theta[1] - best.theta[0]
        state = {
            "weights": best.alpha.T * (best.theta[3] - best.theta[2] - absent),
            "bias": best.log_p_y - np.log1p(-np.exp(best.log_p_y)) + (best.alpha.T * absent).sum(axis=0),
        }
        # As `get_topics` ranks words, without those whose absence marks the topic.
        words = (best.alpha * best.mis * (best.alpha >= 1) * (best.sign > 0)).T.clip(0)
        tags = Tags(best.p_y_given_x, best.labels, best.log_p_y_given_x)
        return Output(words, state, tags, list(enumerate(best.tc_history, 1)))

    def tag(self, state: State, corpus: Corpus) -> Tags:
        log_odds = corpus.tokens.presence(len(corpus.vocabulary)) @ state["weights"] + state["bias"]
        log_p = -np.logaddexp(0, -log_odds)
        return Tags(np.exp(log_p).clip(1e-6, 1 - 1e-6), log_odds > 0, log_p)
