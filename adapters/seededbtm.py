"""Seeded BTM, which scores a document by a noisy-or of its words' evidence."""

from bisect import bisect_left

import numpy as np

from topicbench.adapters.base import Adapter, Job, Output, State, Tags
from topicbench.adapters.samplers import SAMPLER_SETTINGS, run_chain
from topicbench.adapters.settings import Setting, priors
from topicbench.corpus.values import Corpus

_SEED_EVIDENCE = 0.9
_RELATIVE_EVIDENCE = 0.7
_SHORTEST_ROOT = 4
_RIVALRY = 0.3


class SeededBTM(Adapter):
    about = "Seeded biterm topic model"
    settings = {
        **SAMPLER_SETTINGS,
        **priors(alpha=1.0, beta=0.1, asymmetric=True),
        "window": Setting(3, "words that a pair may span", 2, whole=True),
        "background": Setting(
            5, "topics without seeds that take up other words, and are not reported", 0, 1000, whole=True
        ),
        "threshold": Setting(0.35, "score above which a document without a seed gets the topic", 0, 1),
    }
    grid = {"window": (2, 3, 5), "threshold": (0.25, 0.35, 0.5)}
    packages = ("numba", "pystemmer")
    citations = ("yan2013", "jagarlamudi2012")
    objective = "log p(biterms, z)"
    compiled = True
    cost = 2.0

    def fit(self, job: Job) -> Output:
        from topicbench.models.biterms import biterms
        from topicbench.models.btm import NoBiterms
        from topicbench.models.seededbtm import SeededBTM

        settings, n_sets = job.settings, len(job.seeds)
        member = np.pad(job.seeds.matrix(job.n_words), ((0, 0), (0, job.n_topics - n_sets)))
        pairs = biterms(job.corpus.tokens.ids, job.corpus.tokens.offsets, settings["window"])
        try:
            chain = SeededBTM(
                *pairs, job.n_words, job.alpha(settings["background"]), settings["beta"], job.seed, job.seeds.words
            )
        except NoBiterms:  # one-word answers: the seeds are all the evidence there is
            learnt, phi, trace = np.zeros(member.shape), member * job.corpus.frequencies[:, None], []
        else:
            sampled = run_chain(chain, job)
            learnt = chain.evidence(sampled.estimates["phi"], sampled.estimates["theta"])[:, : job.n_topics]
            phi, trace = sampled.estimates["phi"][:, : job.n_topics], sampled.trace
        evidence = np.maximum.reduce(
            [learnt.clip(0, _SEED_EVIDENCE), _SEED_EVIDENCE * member, _RELATIVE_EVIDENCE * _relatives(job, member)]
        )
        state = {
            "hazards": -np.log1p(-evidence).astype(np.float32),
            "seeds": member,
            "threshold": np.array(settings["threshold"]),
        }
        return Output(phi * evidence, state, trace=trace)

    def tag(self, state: State, corpus: Corpus) -> Tags:
        present = corpus.tokens.presence(len(corpus.vocabulary))
        hazard = present @ state["hazards"]
        # Evidence for other topics explains part of the document away.
        scores = -np.expm1(-hazard / (1 + _RIVALRY * (hazard.sum(axis=1, keepdims=True) - hazard).clip(0)))
        return Tags(scores, (scores > state["threshold"]) | (present @ state["seeds"] > 0))


def _relatives(job: Job, member: np.ndarray) -> np.ndarray:
    """Words × topics: other words that have the stem of a seed or begin with it, as `booking` for `book`."""
    from topicbench.corpus.normalise import stemmer_for

    vocabulary = job.corpus.vocabulary
    stemmer = stemmer_for(job.corpus.language)
    stemmed = stemmer.stemWords(vocabulary) if stemmer else vocabulary
    _, stems = np.unique(np.array(stemmed, object), return_inverse=True)
    order = sorted(range(len(vocabulary)), key=vocabulary.__getitem__)
    related = np.zeros_like(member)
    for word, k in zip(*np.nonzero(member), strict=True):
        related[stems == stems[word], k] = True
        if len(root := vocabulary[word]) >= _SHORTEST_ROOT:
            start, end = (bisect_left(order, edge, key=vocabulary.__getitem__) for edge in (root, root + "\U0010ffff"))
            related[order[start:end], k] = True
    return related & ~member.any(axis=1, keepdims=True)
