"""Each library's known traps, and what is particular to our own models."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topicbench
from support import CODEBOOK, THEMES, feedback, require_model
from topicbench import InputError
from topicbench.adapters.fit import Fit, fit_model
from topicbench.adapters.isolation.workers import Request
from topicbench.adapters.registry import adapter_for
from topicbench.corpus.pipeline import TextSettings, clean
from topicbench.corpus.storage import read_arrays
from topicbench.run.dataset import FitData, derived_seed
from topicbench.run.executors import Local, Order


@pytest.fixture(scope="module")
def data():
    corpus, seeds = clean(feedback().text.tolist(), CODEBOOK)
    return corpus, seeds.for_fitting()


def here(model, corpus, seeds, **settings):
    adapter = adapter_for(model)
    return fit_model(adapter, model, corpus, seeds, settings=adapter.resolved(model, settings))


@pytest.fixture
def there(tmp_path):
    """Fit in the model's own environment."""

    def fit(model, corpus, seeds, **settings):
        require_model(model)
        request = Request(model, adapter_for(model).resolved(model, settings), 0, 1, local.versions(model))
        assert [
            cause
            for _, cause in local.run(
                [Order(FitData(corpus, seeds), request, tmp_path / "fit")], 100, lambda share: None
            )
        ] == [None]
        return Fit.from_parts(*read_arrays(tmp_path / "fit"))

    with closing(Local(1)) as local:
        yield fit


def test_guidedlda_is_seeded_by_word_number_and_never_with_zero(data, there):
    fit = there("seededlda-guidedlda", *data, iterations=1, pi=1, beta=1e-5)
    for k, words in enumerate(data[1].words):
        assert (fit.state["phi"][list(words)].argmax(axis=1) == k).all()
    assert min(derived_seed(seed) for seed in range(200)) > 0


@pytest.mark.parametrize("model", ["lda-guidedlda", "lda-topicmodels", "btm-r"])
def test_a_vector_alpha_is_refused_where_the_library_would_mangle_it(model):
    with pytest.raises(InputError, match="alpha"):
        adapter_for(model).resolved(model, {"alpha": [0.1, 0.2]})


def test_corex_leaves_numpy_as_it_was(data):
    before = np.random.get_state()[1].copy(), np.geterr()
    here("corex", *data)
    assert (np.random.get_state()[1] == before[0]).all() and np.geterr() == before[1]


def test_corex_agrees_with_the_bare_library(data):
    from corextopic.corextopic import Corex

    corpus, seeds = data
    fit = here("corex", corpus, seeds)
    with np.errstate():
        bare = Corex(3, seed=1).fit(
            corpus.tokens.counts(len(corpus.vocabulary)),
            anchors=list(map(list, seeds.words)),
            anchor_strength=10,
            words=list(corpus.vocabulary),
        )
    assert (fit.tags.assigned == bare.labels).all() and (fit.tag(corpus).assigned == bare.labels).all()
    assert fit.tag(corpus).scores == pytest.approx(bare.p_y_given_x, abs=1e-6), "scores are not shares"
    assert fit.words == [[word for word, _, sign in topic if sign > 0] for topic in bare.get_topics(20)]
    assert len(np.unique(fit.tags.order)) > len(np.unique(fit.tags.scores)), "ranks are not clipped"
    assert here("corex", corpus, seeds, restarts=3).trace[-1][1] >= fit.trace[-1][1]


@pytest.mark.parametrize("model", ["seededlda-gensim", "seededlda-tomotopy"])
def test_word_priors_are_part_of_the_topics(data, model):
    fit = here(model, *data, seed_weight=100)
    assert [fit.state["phi"][list(words), k].sum() for k, words in enumerate(data[1].words)] == pytest.approx(
        [1] * 3, abs=0.05
    )
    assert fit.tags.scores.min() > 0 and fit.tags.scores.sum(axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("model", ["lda-gensim", "lda-tomotopy", "lda"])
def test_alpha_is_learnt_only_on_request(data, model):
    assert here(model, *data).state["alpha"] == pytest.approx([0.1] * 3)
    assert np.ptp(here(model, *data, alpha="learn").state["alpha"]) > 0


def test_topicmodels_keeps_its_own_trace(data, there):
    fit = there("lda-topicmodels", *data, iterations=45)
    assert [sweep for sweep, _ in fit.trace] == [10, 20, 30, 40, 45]
    assert adapter_for("lda-topicmodels").objective != adapter_for("lda-guidedlda").objective


def test_btm_r_pairs_all_words_and_keeps_rows_and_words_in_order(there):
    letters = [a + b + "x" for a in "bcdfg" for b in "aeiou"]
    corpus, seeds = clean([" ".join(letters)] * 6 + feedback(40).text.tolist(), CODEBOOK, TextSettings("en"))
    all_pairs, near = (there("btm-r", corpus, seeds.for_fitting(), **window) for window in ({}, {"window": 15}))
    pairs = sum(length * (length - 1) // 2 for length in corpus.tokens.lengths)
    counts = all_pairs.state["theta"] * (pairs + 3) - 1
    assert counts == pytest.approx(counts.round(), abs=1e-6) and all_pairs.trace[0][1] < near.trace[0][1]
    assert all_pairs.tag(corpus).scores == pytest.approx(all_pairs.tags.scores, abs=1e-4), (
        "our scoring is the package's"
    )


def test_dflda_takes_general_links(data):
    linked = here("dflda", *data, must_links="money lock", eta=1e5).state["phi"]
    money, lock = (data[0].vocabulary.index(word) for word in ("money", "lock"))
    assert linked[money] == pytest.approx(linked[lock], rel=0.2)
    with pytest.raises(ValueError, match="zzz"):
        here("dflda", *data, cannot_links="money zzz")


@pytest.mark.parametrize("model", ["seededlda", "seededbtm", "semantic"])
def test_an_unseeded_theme_and_a_stray_seed_are_not_forced_into_topics(model):
    frame = pd.concat([feedback(600), pd.DataFrame({"id": ["stray"], "text": ["stock price"], "labels": ["finance"]})])
    codebook = {"price": CODEBOOK["price"], "ads": CODEBOOK["ads"], "finance": ["stock", "portfolio"]}
    topics = topicbench.compare(frame, codebook, models=model, repeats=1).assignments().topics.to_numpy()
    assert np.mean(topics[frame.labels == "login"] == "") > 0.95
    assert sum("finance" in own for own in topics) <= 3


@pytest.mark.parametrize("model", ["seededbtm", "semantic"])
def test_comments_without_a_seed_are_found(model):
    frame = feedback(600)
    seedless = (frame.labels == "ads") & ~frame.text.str.contains(r"\b(?:ad|banner)\b")
    topics = topicbench.compare(frame, CODEBOOK, models=model, repeats=1).assignments().topics
    assert np.mean(topics[seedless] == "ads") > 0.9


def test_one_word_answers_are_enough_for_seededbtm():
    frame = pd.DataFrame({"text": ["ads", "prices", "pricey", "cat"] * 3})
    found = topicbench.compare(frame, CODEBOOK, models="seededbtm", repeats=1).assignments("seededbtm")
    assert found.topics.tolist()[:4] == ["ads", "price", "price", ""]


def test_an_encoder_is_a_hub_name_or_a_folder_and_is_cached_by_content(empty_cache, monkeypatch):
    from topicbench.adapters.encoder import Encoder, _files
    from topicbench.adapters.semantic import ENGLISH

    texts = [THEMES["price"], "Far too dear", THEMES["login"], "Far too dear"]
    vectors = Encoder(ENGLISH)(texts, keep=True)
    assert (
        np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)
        and vectors[0] @ vectors[1] > vectors[2] @ vectors[1]
    )
    local = Encoder(str(_files(ENGLISH)[1].parent))
    compute = local._compute
    monkeypatch.setattr(
        local, "_compute", lambda new: pytest.fail("computed again") if set(new) & set(texts) else compute(new)
    )
    assert (local(texts[::-1]) == vectors[::-1]).all()


def test_other_languages_get_the_multilingual_encoder(monkeypatch, data):
    from topicbench.adapters import encoder, semantic

    asked, real = [], encoder.load_encoder
    monkeypatch.setattr(encoder, "load_encoder", lambda name: asked.append(name) or real(semantic.ENGLISH))
    here("semantic", replace(data[0], language="nl"), data[1])
    assert asked == [semantic.MULTILINGUAL]
