"""Filtering a study's documents: seed phrases joined; noise, stop words and rare words out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from topicbench.corpus.language import check_language, is_noise, stop_words
from topicbench.corpus.limits import enforce
from topicbench.corpus.messages import InputError, listed, notice
from topicbench.corpus.normalise import Encoder, Form, Normaliser
from topicbench.corpus.values import Corpus, SeedSets, Tokens

_REMEMBERED_CHUNKS = 500_000


@dataclass(frozen=True)
class TextSettings:
    """How documents are cleaned. No `language` means English, after a check that they are."""

    language: str | None = None
    normalise: Form = "lemma"
    stop_words: Sequence[str] = ()
    min_count: int = 2
    length_filter: bool = False

    @property
    def normaliser(self) -> Normaliser:
        return Normaliser(self.language or "en", self.normalise)


@dataclass(frozen=True, eq=False)
class Cleaner:
    """A study's pipeline, frozen, to clean new documents as the old ones were."""

    normaliser: Normaliser
    vocabulary: tuple[str, ...]
    length_filter: bool = False

    @cached_property
    def _encoder(self) -> list[Encoder]:
        return [Encoder(self.normaliser)]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary)}

    def __call__(self, texts: Sequence[str]) -> Corpus:
        if len(self._encoder[0]) > _REMEMBERED_CHUNKS:
            self._encoder[0] = Encoder(self.normaliser)
        encoder = self._encoder[0]
        tokens = _encode(texts, encoder, [word for word in self.vocabulary if " " in word], self.length_filter)
        numbers = np.fromiter((self._numbers.get(word, -1) for word in encoder.numbers), np.int32)
        return Corpus(self.vocabulary, tokens.renumbered(numbers), texts, self.normaliser.language)

    def to_json(self) -> dict[str, Any]:
        return {
            "language": self.normaliser.language,
            "normalise": self.normaliser.form,
            "libraries": self.normaliser.libraries(),
            "length_filter": self.length_filter,
            "vocabulary": self.vocabulary,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        normaliser = Normaliser(stored["language"], stored["normalise"])
        if stored["libraries"] != normaliser.libraries():
            notice(f"The fit used {stored['libraries']}; this is {normaliser.libraries()}. A few words may differ.")
        return cls(normaliser, tuple(stored["vocabulary"]), stored["length_filter"])


def clean(
    texts: Sequence[str],
    codebook: Mapping[str, Sequence[str]],
    settings: TextSettings | None = None,
    place: str = "documents",
) -> tuple[Corpus, SeedSets]:
    """Clean documents and seeds together. A seed that occurs is never filtered away."""
    settings = settings or TextSettings()
    normaliser = settings.normaliser
    check_language(texts, normaliser, named=settings.language is not None, place=place)
    terms = {entry: seed_term(entry, normaliser) for entries in codebook.values() for entry in entries}
    seeds = set(terms.values())
    encoder = Encoder(normaliser)
    tokens = _encode(texts, encoder, [term for term in seeds if " " in term], settings.length_filter)
    stops = {
        word for entry in stop_words(normaliser.language) if len(found := normaliser(entry)) == 1 for word in found
    }
    stops.update(word for entry in settings.stop_words for word in normaliser(entry))
    counts = np.bincount(tokens.ids, minlength=len(encoder.numbers)).tolist()
    vocabulary = sorted(
        word
        for word, count in zip(encoder.numbers, counts, strict=True)
        if (count > 0 if word in seeds else count >= settings.min_count and word not in stops and not is_noise(word))
    )
    if not vocabulary:
        raise InputError(f"{place}: no word is left after cleaning. Check the text column and --language.")
    enforce("distinct words", len(vocabulary), place, "Raise text.min_count.")
    number = {word: position for position, word in enumerate(vocabulary)}
    tokens = tokens.renumbered(np.fromiter((number.get(word, -1) for word in encoder.numbers), np.int32))
    words = tuple(
        tuple(dict.fromkeys(number[terms[entry]] for entry in entries if terms[entry] in number))
        for entries in codebook.values()
    )
    corpus = Corpus(tuple(vocabulary), tokens, texts, normaliser.language)
    return corpus, SeedSets(tuple(codebook), words, tuple(map(tuple, codebook.values())))


def seed_term(entry: str, normaliser: Normaliser) -> str:
    """The vocabulary word that a codebook entry stands for. A phrase keeps its spaces."""
    return " ".join(normaliser(entry))


def why_missing(term: str) -> str:
    if " " in term:
        return "it does not occur in the documents as a phrase (separate words need commas between them)"
    return "it does not occur in the documents" if term else "it has no letters or digits"


def report_seeds(corpus: Corpus, seeds: SeedSets, normaliser: Normaliser, place: str) -> None:
    """One notice for each topic that lost seeds."""
    known = set(corpus.vocabulary)
    for name, words, entries in zip(seeds.names, seeds.words, seeds.entries, strict=True):
        reasons: dict[str, list[str]] = {}
        for entry in entries:
            if (term := seed_term(entry, normaliser)) not in known:
                reasons.setdefault(why_missing(term), []).append(entry)
        if reasons:
            lost = "; ".join(f"seed {listed(gone, 30)} left out: {why}" for why, gone in reasons.items())
            absent = "" if words else " The topic is absent from the data, and has size 0."
            notice(f"{place}: topic {name!r}: {lost}.{absent}")


def _encode(texts: Sequence[str], encoder: Encoder, phrases: Sequence[str], length_filter: bool) -> Tokens:
    tokens = encoder.encode(map(_if_informative, texts) if length_filter else texts)
    return _join_phrases(tokens, encoder.numbers, phrases) if phrases else tokens


def _if_informative(text: str) -> str:
    """The thesis's filter (§3): at least four characters, three of them distinct, and two words."""
    return text if len(text) >= 4 and len(set(text)) >= 3 and len(text.split(maxsplit=1)) == 2 else ""


def _join_phrases(tokens: Tokens, numbers: dict[str, int], phrases: Sequence[str]) -> Tokens:
    """Turn each occurrence of a phrase into one token, longest phrases first. Extends `numbers`."""
    ids = tokens.ids.copy()
    spelled = {phrase: [numbers.get(word, -2) for word in phrase.split()] for phrase in phrases}
    candidates = np.flatnonzero(np.isin(ids, [words[0] for words in spelled.values()]))
    candidates = candidates[np.argsort(ids[candidates], kind="stable")]
    firsts = ids[candidates]
    room = tokens.offsets[np.searchsorted(tokens.offsets, candidates, "right")] - candidates
    for phrase, words in sorted(spelled.items(), key=lambda item: (-len(item[1]), item[0])):
        run = slice(*np.searchsorted(firsts, np.array([words[0], words[0] + 1], firsts.dtype)))
        starts = candidates[run][room[run] >= len(words)]
        for step, word in enumerate(words):
            starts = starts[ids[starts + step] == word]
        starts = starts[np.diff(starts, prepend=-len(words)) >= len(words)]
        for step in range(1, len(words)):
            ids[starts + step] = -1
        ids[starts] = numbers.setdefault(phrase, len(numbers))
    return Tokens(ids, tokens.offsets).where(ids >= 0)
