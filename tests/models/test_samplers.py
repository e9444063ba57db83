"""The samplers at work: planted topics, peers' likelihoods, the driver and frozen inference."""

import _thread
import itertools
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from support import DATA, needs_data, require_model
from topicbench import compare
from topicbench.corpus.values import Tokens
from topicbench.models.biterms import PAIRS_PER_DOCUMENT, biterms
from topicbench.models.btm import BTM
from topicbench.models.dflda import DFLDA
from topicbench.models.driver import sample
from topicbench.models.forest import Forest
from topicbench.models.inference import biterm_shares, fold_in
from topicbench.models.lda import LDA
from topicbench.models.seededbtm import SeededBTM
from topicbench.models.seededlda import SeededLDA
from topicbench.models.sites import BATCH, Sites

K, V = 4, 60
SEEDS = [[15 * k, 15 * k + 1] for k in range(K)]


def planted(alpha=(0.05,) * K, size=1500, length=8):
    rng = np.random.default_rng(0)
    phi = np.kron(np.eye(K), np.full((15, 1), 1 / 15))
    topics = [rng.choice(K, length, p=rng.dirichlet(alpha)) for _ in range(size)]
    return Tokens.of([(15 * own + rng.integers(15, size=length)).tolist() for own in topics]), phi


def chain_for(name, tokens, n_topics=K, seed=1):
    alpha, words = np.full(n_topics, 0.1), (tokens.ids, tokens.offsets)
    return {
        "lda": lambda: LDA(*words, V, alpha, 0.01, seed),
        "seededlda": lambda: SeededLDA(*words, V, alpha, 0.01, seed, SEEDS, pi=None),
        "dflda": lambda: DFLDA(
            *words, V, alpha, 0.01, seed, Forest.of(V, SEEDS, [[own[0] for own in SEEDS]]), eta=100.0
        ),
        "btm": lambda: BTM(*biterms(*words), V, alpha, 0.01, seed),
        "seededbtm": lambda: SeededBTM(*biterms(*words), V, alpha, 0.01, seed, SEEDS),
    }[name]()


NAMES = ["lda", "seededlda", "dflda", "btm", "seededbtm"]


@pytest.mark.parametrize("name", NAMES)
def test_planted_topics_are_recovered(name):
    tokens, truth = planted()
    fits = [sample(chain_for(name, tokens, seed=seed)) for seed in (1, 2, 3)]
    phi = max(fits, key=lambda fit: fit.trace[-1, 1]).estimates["phi"]
    distances = np.abs(truth.T[:, None] - phi.T[None]).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distances)
    assert distances[rows, columns].max() < 0.12
    assert phi.sum(axis=0) == pytest.approx(1, abs=1e-5)
    if name.startswith("seeded"):
        assert columns.tolist() == list(range(K))


@pytest.mark.parametrize("name", NAMES)
def test_extra_topics_and_a_learnt_alpha(name):
    chain = chain_for(name, planted(size=300)[0], n_topics=K + 7)
    fit = sample(chain, 60, learn_alpha=True)
    assert fit.estimates["phi"].shape == (V, K + 7)
    assert np.isfinite(fit.trace).all() and (chain.alpha > 0).all() and np.ptp(chain.alpha) > 0


def test_alpha_is_learnt():
    truth = np.array([0.8, 0.3, 0.1, 0.05])
    tokens = planted(truth, 3000, 20)[0]
    chain = LDA(tokens.ids, tokens.offsets, V, np.full(K, 0.5), 0.01, 1, start=np.arange(V) // 15)
    assert sample(chain, 200, learn_alpha=True).estimates["alpha"] == pytest.approx(truth, rel=0.15)


def test_the_driver_runs_exactly_so_many_sweeps_or_stops_by_itself():
    tokens, shares = planted()[0], []
    assert sample(chain_for("lda", tokens), 37, progress=shares.append).trace[:, 0].tolist() == [10, 20, 30, 37]
    assert shares == sorted(shares) and shares[-1] == 1
    assert sample(chain_for("lda", tokens), 1).estimates["phi"].shape == (V, K)
    assert 150 <= sample(chain_for("lda", tokens)).trace[-1, 0] <= 600


def test_ctrl_c_is_felt_between_sweeps(request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with pytest.raises(KeyboardInterrupt):
        sample(chain_for("lda", planted()[0]), 10**7, progress=lambda share: _thread.interrupt_main())


def test_every_processor_samples_the_same_chain(tmp_path):
    script = """
import numpy as np
from topicbench.models.dflda import DFLDA, Forest
from topicbench.models.btm import BTM
ids = np.random.default_rng(0).integers(50, size=6000)
alpha = np.full(19, 0.1)
forest = Forest.of(50, [[0, 1], [2, 3]], [[0, 2]])
dflda = DFLDA(ids, np.arange(0, 6001, 6), 50, alpha, 0.01, 1, forest, eta=50.0)
for chain in (dflda, BTM(ids, ids[::-1], 50, alpha, 0.01, 1)):
    for _ in range(30):
        chain.sweep()
    print(chain.counts.table[:50].tolist())
"""
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    runs = [subprocess.check_output([sys.executable, "-c", script], env=os.environ | more) for more in ({}, generic)]
    assert runs[0] == runs[1]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), min_size=1, max_size=300))
def test_a_batch_has_no_row_twice(pairs):
    sites = Sites.scheduled(*np.array(pairs).T, np.zeros(len(pairs)), 41)
    ordered = list(zip(sites.first.tolist(), sites.second.tolist(), strict=True))
    assert sorted(ordered) == sorted(pairs)
    for start, end in itertools.pairwise([0, *sites.ends]):
        rows = [row for pair in ordered[start:end] for row in set(pair)]
        assert len(rows) == len(set(rows)) and 0 < end - start <= BATCH


@given(st.lists(st.lists(st.integers(0, 9), max_size=12), min_size=1, max_size=6), st.sampled_from([None, 2, 3, 15]))
def test_biterms_are_the_pairs_within_the_window(documents, window):
    tokens = Tokens.of(documents)
    expected = [
        (a, b)
        for words in documents
        for (i, a), (j, b) in itertools.combinations(enumerate(words), 2)
        if j - i < (window or 99)
    ]
    assert list(zip(*(side.tolist() for side in biterms(tokens.ids, tokens.offsets, window)), strict=True)) == expected


@pytest.mark.parametrize("length", [100, 101, 3000, 40_000])
def test_a_long_document_does_not_swamp_the_biterms(length):
    pairs = len(biterms(np.zeros(length, int), np.array([0, length]))[0])
    assert length - 1 <= pairs <= max(PAIRS_PER_DOCUMENT, length)
    assert length > 100 or pairs == 4950


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(lambda pair: pair[0] < pair[1])))
def test_cliques_agree_with_brute_force(links):
    links = [*links, *((word, word + 1) for word in range(6))]  # one component of lone words
    subsets = [set(own) for size in range(1, 8) for own in itertools.combinations(range(7), size)]
    peaceful = [own for own in subsets if not any({*pair} <= own for pair in links)]
    expected = sorted(sorted(own) for own in peaceful if not any(own < other for other in peaceful))
    assert sorted(np.flatnonzero(row).tolist() for row in Forest.of(7, [], links).cliques.toarray()) == expected


def test_impossible_constraints_are_refused():
    with pytest.raises(ValueError, match="also joined by must-links"):
        Forest.of(3, [[0, 1], [1, 2]], [[0, 2]])
    triangles = [[word, word + 1, word + 2] for word in range(0, 60, 3)]
    with pytest.raises(ValueError, match="cliques"):
        Forest.of(61, [], triangles + [[60, own[0]] for own in triangles])


def test_input_that_would_leave_an_array_is_refused():
    for ids, alpha in (([0, 5], [0.1]), ([-1, 0], [0.1]), ([0, 1], [0.0]), ([0, 1], [np.nan])):
        with pytest.raises(ValueError):
            LDA(np.array(ids), np.array([0, 2]), 2, np.array(alpha), 0.1, 1)


def test_frozen_inference_follows_its_formulas():
    phi = np.random.default_rng(0).dirichlet(np.ones(5), 3).T
    theta, tokens = np.array([0.5, 0.3, 0.2]), Tokens.of([[1], [], [0, 2, 4]])
    single = theta * phi[1] / (theta @ phi[1])
    pairs = [theta * phi[a] * phi[b] for a, b in itertools.combinations([0, 2, 4], 2)]
    expected = [single, np.zeros(3), np.mean([pair / pair.sum() for pair in pairs], axis=0)]
    assert biterm_shares(tokens.ids, tokens.offsets, phi, theta) == pytest.approx(np.array(expected), abs=1e-6)
    counts = fold_in(tokens.ids, tokens.offsets, phi, theta)
    assert counts[0] == pytest.approx(single, abs=1e-6)
    assert counts.sum(axis=1) == pytest.approx([1, 0, 3], abs=1e-5)


@needs_data
def test_lda_reaches_the_likelihood_of_guidedlda():
    require_model("lda-guidedlda")
    models = (
        compare(DATA / "suite" / "laptops", models="lda,lda-guidedlda", iterations=400, repeats=1)
        .findings.datasets[0]
        .models
    )
    ours, theirs = (np.mean([value for _, value in model.trace[-10:]]) for model in models.values())
    assert ours == pytest.approx(theirs, rel=0.01)


@needs_data
def test_btm_reaches_the_likelihood_of_bitermplus():
    import bitermplus
    import pandas as pd

    from topicbench.corpus.pipeline import clean

    corpus = clean(pd.read_csv(DATA / "suite" / "laptops" / "documents.csv").text.tolist(), {})[0]
    tokens, n_words = corpus.tokens.take(np.flatnonzero(corpus.tokens.lengths > 1)), len(corpus.vocabulary)
    first, second = biterms(tokens.ids, tokens.offsets, 15)
    peer = bitermplus.BTM(tokens.counts(n_words), np.array(corpus.vocabulary), T=10, M=10, alpha=1.0, beta=0.01, seed=1)
    peer.fit(
        bitermplus.get_biterms([np.array(words, np.int32) for words in tokens.lists()], win=15),
        iterations=150,
        verbose=False,
    )
    chain = BTM(first, second, n_words, np.ones(10), 0.01, 1)
    sample(chain, 150)

    def likelihood(phi, theta):
        return np.log((phi[first] * phi[second]) @ theta).mean()

    assert likelihood(**chain.estimates()) == pytest.approx(
        likelihood(peer.matrix_topics_words_.T, np.asarray(peer.theta_)), rel=0.003
    )
