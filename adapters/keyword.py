"""The baseline to beat: a document has a topic if it contains one of its seeds."""

import numpy as np

from topicbench.adapters.base import Adapter, Job, Output, State, Tags
from topicbench.corpus.values import Corpus


class Keyword(Adapter):
    about = "Keyword matching"
    free_topics = False
    cost = 0.001

    def warm_up(self) -> None:
        import scipy.sparse  # noqa: F401

    def fit(self, job: Job) -> Output:
        member = job.seeds.matrix(job.n_words)
        frequencies = job.corpus.frequencies[:, None]
        # A rarer seed counts for slightly more, so that ties between topics do not all go to the first.
        hits = member * (1 + 0.01 / np.sqrt(frequencies.clip(1)))
        return Output(
            member * frequencies / (member * frequencies).sum(axis=0).clip(1), {"hits": hits.astype(np.float32)}
        )

    def tag(self, state: State, corpus: Corpus) -> Tags:
        hits = corpus.tokens.counts(len(corpus.vocabulary)).astype(np.float32) @ state["hits"]
        return Tags(hits / (1 + hits), hits > 0)
