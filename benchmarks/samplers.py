"""Time per sweep beside tomotopy and bitermplus, on one thread. Each side has a process of its own."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.common import DATA, enlarged, header, load, row, seconds, watched
from topicbench.corpus.pipeline import clean
from topicbench.corpus.values import Corpus, SeedSets

ALPHA, BETA, WINDOW = 0.1, 0.01, 15
CASES = [
    ("lda", "tomotopy", "restaurants", 32),
    *(("lda", "tomotopy", corpus, k) for corpus in ("restaurants", "fabsa", "laptops") for k in (5, 12, 77, 200)),
    ("seededlda", "tomotopy+priors", "restaurants", 32),
    ("dflda", "tomotopy+priors", "restaurants", 32),
    ("btm", "bitermplus", "restaurants", 32),
]


def _ours(model: str, corpus: Corpus, seeds: SeedSets, k: int) -> Any:
    from topicbench.models.biterms import biterms
    from topicbench.models.btm import BTM
    from topicbench.models.dflda import DFLDA
    from topicbench.models.forest import Forest
    from topicbench.models.lda import LDA
    from topicbench.models.seededlda import SeededLDA

    words, shared = (corpus.tokens.ids, corpus.tokens.offsets), (len(corpus.vocabulary), np.full(k, ALPHA), BETA, 1)
    if model == "btm":
        return BTM(*biterms(*words, WINDOW), *shared)
    if model == "dflda":
        sets = seeds.unshared()
        return DFLDA(*words, *shared, Forest.of(shared[0], sets, [[own[0] for own in sets]]), eta=1000.0)
    return (
        SeededLDA(*words, *shared, seeds.words, pi=0.7, concentration=20)
        if model == "seededlda"
        else LDA(*words, *shared)
    )


def _per_sweep(run: Callable[[int], object]) -> float:
    """After 50 sweeps, the median of five runs of ten."""
    run(50)
    return seconds(lambda: run(10), 5) / 10


def _measure(side: str, name: str, k: int) -> float:
    if name == "million":
        corpus, seeds = clean(enlarged("restaurants", 1_000_000).text.tolist(), {})
    else:
        _, corpus, seeds = load(name, DATA / "seeds32.csv")
    corpus = corpus.take(corpus.usable)
    print(len(corpus.tokens.ids))
    if side.startswith("tomotopy"):
        import tomotopy

        model = tomotopy.LDAModel(k=k, alpha=ALPHA, eta=BETA, seed=1)
        model.optim_interval = 0
        for words in corpus.tokens.lists():
            model.add_doc(list(map(str, words)))
        for topic, own in enumerate(seeds.words if side.endswith("priors") else ()):
            for word in own:
                model.set_word_prior(str(word), [1.0 if j == topic else BETA for j in range(k)])
        return _per_sweep(lambda sweeps: model.train(sweeps, workers=1))
    if side == "bitermplus":
        import bitermplus

        tokens = corpus.tokens.take(np.flatnonzero(corpus.tokens.lengths > 1))
        pairs = bitermplus.get_biterms([np.array(words, np.int32) for words in tokens.lists()], win=WINDOW)

        def fit(sweeps: int) -> float:
            peer = bitermplus.BTM(
                tokens.counts(len(corpus.vocabulary)), np.array(corpus.vocabulary), T=k, alpha=ALPHA, beta=BETA, seed=1
            )
            return seconds(lambda: peer.fit(pairs, iterations=sweeps, verbose=False))

        return (fit(30) - fit(5)) / 25  # it cannot continue a fit, so its set-up is subtracted
    chain = _ours(side, corpus, seeds, k)
    return _per_sweep(lambda sweeps: [chain.sweep() for _ in range(sweeps)])


def _in_a_process(side: str, corpus: str, k: int) -> tuple[float, float, float]:
    """Milliseconds per sweep, nanoseconds per token and peak megabytes."""
    _, megabytes, out = watched("-m", "benchmarks.samplers", side, corpus, k)
    tokens, sweep = map(float, out.split()[-2:])
    return sweep * 1e3, sweep * 1e9 / tokens, megabytes


def main() -> None:
    header("Model", "Corpus", "K", "Peer", "Ours (ms)", "Peer (ms)", "Ratio", "Ours (MB)", "Peer (MB)")
    for model, peer, corpus, k in CASES:
        ours, theirs = (_in_a_process(side, corpus, k) for side in (model, peer))
        row(model, corpus, k, peer, ours[0], theirs[0], f"{theirs[0] / ours[0]:.1f}×", round(ours[2]), round(theirs[2]))
    header("lda, K = 32", "ns per token", "MB")
    for corpus in ("restaurants", "million"):
        row(corpus, *_in_a_process("lda", corpus, 32)[1:])


if __name__ == "__main__":
    print(_measure(sys.argv[1], sys.argv[2], int(sys.argv[3])))
