import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicbench import InputError
from topicbench.corpus.example import example_documents
from topicbench.corpus.normalise import Encoder, Normaliser
from topicbench.corpus.pipeline import Cleaner, TextSettings, clean
from topicbench.corpus.values import largest

DUTCH = """Het eten was heerlijk en de bediening erg vriendelijk. Wij komen hier zeker nog eens terug met onze vrienden.
Lange wachttijd voor een koude soep, jammer genoeg. De wijnkaart is uitgebreid maar veel te duur voor deze kwaliteit.
Gezellig terras aan het water,
waar je rustig kunt zitten. Niemand bracht ons de rekening, dus liepen we zelf naar binnen."""


def words_of(corpus):
    return [[corpus.vocabulary[word] for word in words] for words in corpus.tokens.lists()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("E-mails, ADS & Wi-Fi!", ["email", "ad", "wifi"]),
        ("e-mail ad wifi", ["email", "ad", "wifi"]),
        ("user-friendly", ["user", "friendly"]),
        ("won’t load 👍 https://x.example/a me@x.example @handle", ["not", "load"]),
        ("fish &amp; chips", ["fish", "chip"]),
    ],
)
def test_normalising(text, words):
    assert Normaliser()(text) == words


@pytest.mark.parametrize("word", ["हिन्दी", "இருக்கிறது", "café"])
def test_words_keep_their_marks_in_either_unicode_form(word):
    normaliser = Normaliser("xx", "none")
    assert normaliser(unicodedata.normalize("NFD", word)) == normaliser(unicodedata.normalize("NFC", word)) == [word]


def test_lemmas_stems_or_neither():
    assert [Normaliser("en", form)("Batteries died") for form in ("lemma", "stem", "none")] == [
        ["battery", "die"],
        ["batteri", "die"],
        ["batteries", "died"],
    ]
    assert Normaliser("de")("Häuser") == ["haus"]
    with pytest.raises(InputError, match="--normalise stem or none"):
        Normaliser("ta")("x")


@given(st.lists(st.text() | st.text("ab -'@.é\u0301&;#1\u00a0"), max_size=5))
def test_the_quick_encoder_agrees_with_the_normaliser(texts):
    encoder = Encoder(Normaliser())
    tokens = encoder.encode(texts)
    assert [[list(encoder.numbers)[word] for word in words] for words in tokens.lists()] == list(
        map(Normaliser(), texts)
    )


def test_filtering():
    texts = ["The Acme apps crash 10 times", "acme app crashed once, x 10", "", "the", "unique"]
    corpus, _ = clean(texts, {}, TextSettings(stop_words=["ACME"]))
    assert words_of(corpus) == [["app", "crash"], ["app", "crash"], [], [], []]


def test_a_seed_is_never_filtered_away():
    corpus, seeds = clean(
        ["come again", "go back", "rare 5g"],
        {"a": ["again", "back"], "b": ["rare", "5G", "zzz"]},
        TextSettings(stop_words=["back"]),
    )
    assert [[corpus.vocabulary[word] for word in words] for words in seeds.words] == [["again", "back"], ["rare", "5g"]]


def test_a_phrase_matches_as_a_phrase_and_a_word_as_a_word():
    texts = ["Customer services", "service customer", "customer", "service", "out of stock", "very very very"]
    corpus, _ = clean(texts, {"a": ["customer service", "out of stock", "very very"], "b": ["service"]})
    expected = [
        ["customer service"],
        ["service", "customer"],
        ["customer"],
        ["service"],
        ["out of stock"],
        ["very very"],
    ]
    assert words_of(corpus) == expected == words_of(Cleaner(Normaliser(), corpus.vocabulary)(texts))


def test_the_length_filter_of_the_thesis_is_a_setting():
    texts = ["ads", "ads ads", "a a a"]
    assert [clean(texts, {}, TextSettings(length_filter=on))[0].usable.tolist() for on in (False, True)] == [
        [0, 1],
        [1],
    ]


def test_dutch_is_not_cleaned_as_english():
    with pytest.raises(InputError, match=r"--language.*'nl'"):
        clean(DUTCH.splitlines() * 2, {})
    assert "vriend" in clean(DUTCH.splitlines() * 2, {}, TextSettings("nl"))[0].vocabulary


def test_text_without_spaces_gets_a_clear_message():
    for settings in (TextSettings(), TextSettings("zh", "none")):
        with pytest.raises(InputError, match="without spaces"):
            clean(["价格太贵了"] * 3, {}, settings)
    assert "价格" in clean(["价格 太 贵 了"] * 3, {}, TextSettings("zh", "none"))[0].vocabulary


def test_the_example_is_seeded_and_awkward():
    frame = example_documents()
    assert frame.equals(example_documents()) and len(frame) == 3000
    labels = frame.labels[frame.labels != ""].str.split("|")
    sizes = labels.explode().value_counts()
    assert sizes["usability"] > 8 * sizes["support"] and sizes["recommend"] > 100 and sizes.get("finance", 0) < 10
    assert 0.25 < np.mean(labels.str.len() > 1) < 0.5


@given(st.text('.,;:!?()"'), st.sampled_from(["Word", "www", "a1", "http"]), st.text('.,;:!?()"'))
def test_the_shortcut_for_plain_words_changes_nothing(before, word, after):
    chunk = before + word + after
    assert Normaliser().words(chunk) == Normaliser().words("\u00ad" + chunk)  # a soft hyphen takes the long way


@given(st.lists(st.integers(-2, 3), max_size=12), st.integers(0, 14))
def test_largest_agrees_with_sorting(values, most):
    ranked = sorted((at for at, value in enumerate(values) if value > 0), key=lambda at: -values[at])
    assert largest(np.array(values, float), most, 0).tolist() == ranked[:most]
