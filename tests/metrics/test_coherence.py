import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import DATA, needs_data
from topicbench import InputError
from topicbench.corpus.normalise import Normaliser
from topicbench.metrics import coherence, coverage, diversity, titles_match
from topicbench.metrics.topic_coherence import WINDOWS
from topicbench.reference_corpus import Index

SMALL = [text.split() for text in ("a b c a", "a x a b y", "c d", "", "b d d a c")]


@needs_data
def test_golden_vectors():
    checked = set()
    for case in json.loads((DATA / "golden" / "coherence.json").read_text())["cases"]:
        index = Index.from_tokens([text.split() for text in case["docs"]])
        for expected in case["expected"]:
            if expected["oracle"] != "gensim" or expected.get("agrees_with_palmetto", expected["measure"] == "u_mass"):
                found = coherence(case["topics"], index, expected["measure"], expected["window"])
                for value, wanted in zip(found, expected["per_topic"] or [None] * len(found), strict=True):
                    assert wanted is None or value == pytest.approx(wanted, abs=expected["tol"]), (case["id"], expected)
                checked.add((expected["oracle"], expected["measure"]))
    assert {("lau", "npmi"), ("palmetto", "c_v"), ("gensim", "u_mass")} <= checked


def windows_of(words, size, overhang):
    if not size:
        return [words] if words or overhang else []
    if overhang:
        return [words[max(0, end - size) : end] for end in range(1, len(words) + size)]
    return [words[start : start + size] for start in range(max(1, len(words) - size + 1))] if words else []


@given(
    st.lists(st.lists(st.sampled_from("aaabbcd"), max_size=70), min_size=1, max_size=6),
    st.integers(0, 12),
    st.booleans(),
)
def test_counts_agree_with_brute_force(documents, size, overhang):
    terms = ["a", "b", "c", "z", "a b", "b a a"]
    pairs = [(i, j) for i in range(6) for j in range(i)]
    windows = [" ".join(window) for words in documents for window in windows_of(words, size, overhang)]
    n, singles, together = Index.from_tokens(documents).count(terms, pairs, size, overhang=overhang)
    assert n == len(windows)
    assert singles.tolist() == [sum(term in window for window in windows) for term in terms]
    assert together.tolist() == [sum(terms[i] in window and terms[j] in window for window in windows) for i, j in pairs]


def test_the_measures_agree_with_gensim_on_short_documents():
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    texts, topics = [words for words in SMALL if words], [["a", "b", "c"], ["d", "a", "y"]]
    for measure in ("c_npmi", "c_uci", "c_v", "u_mass"):
        peer = CoherenceModel(topics=topics, texts=texts, dictionary=Dictionary(texts), coherence=measure, processes=1)
        assert coherence(topics, Index.from_tokens(texts), measure) == pytest.approx(
            peer.get_coherence_per_topic(), abs=1e-6
        )


@pytest.mark.parametrize("measure", WINDOWS)
def test_a_topic_scores_the_same_alone_and_an_absent_word_is_finite(measure):
    index, topics = Index.from_tokens(SMALL), [["a", "b", "c"], ["d", "zzz", "a"], ["y", "c"]]
    together = coherence(topics, index, measure)
    assert together == [coherence([topic], index, measure)[0] for topic in topics]
    assert all(map(math.isfinite, together))
    assert coverage(topics, index) == [1, 2 / 3, 1]


def test_rules_at_the_edges():
    index = Index.from_tokens([["a", "b"], ["a", "b", "c"]])
    assert coherence([["a", "b"], ["a", "zzz"]], index, window=0) == [1, 0]
    assert math.isnan(coherence([["a", "a"]], index)[0])
    assert coherence([["a_b", "c"]], index) == coherence([["a b", "c"]], index) != [0]
    assert diversity([["a", "b"], ["a", "c"]]) == 0.75
    with pytest.raises(InputError, match="Did you mean 'c_v'"):
        coherence([["a", "b"]], index, "cv")


def test_titles_match_counts_normalised_tokens_in_the_first_hundred_titles():
    titles = ["Ads, ads and Customer Services", "service for a customer"] + ["x"] * 98 + ["ad"]
    assert titles_match(["ad", "customer service"], titles, Normaliser()) == 3
