"""The one normaliser: text to tokens, for documents, seeds, reference corpora and search titles alike."""

import html
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
import regex

from topicbench.corpus.messages import InputError
from topicbench.corpus.values import Tokens, offsets_of

Form = Literal["lemma", "stem", "none"]

_PART = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*"
_WORD = regex.compile(rf"{_PART}(?:-{_PART})*")
# Links, e-mail addresses and @handles. The look-behind keeps the search linear in a long run of letters.
_NOISE = regex.compile(r"(?:https?://|\bwww\.).*|(?<![\w.+-])[\w.+-]++@[\w-]+\.[\w.-]+|(?<!\w)@\w+")
_DIGIT = regex.compile(r"\d")
_NEGATION = regex.compile(r"\b[a-z]+n't\b")
_TYPOGRAPHY = str.maketrans({"’": "'", "‐": "-", "\u00ad": None, "\u200b": " ", "\ufe0f": None})
_PUNCTUATION = '.,;:!?()"'
_LONGEST_WORD = 50
_STEMMER_CODES = {"nb": "no", "nn": "no", "hbs": "sr"}


@dataclass(frozen=True)
class Normaliser:
    """Splits text into lower-case words and reduces each to its lemma, its stem or neither."""

    language: str = "en"
    form: Form = "lemma"

    def __call__(self, text: str) -> list[str]:
        return [self.reduce(word) for chunk in text.split() for word in self.words(chunk)]

    def words(self, chunk: str) -> list[str]:
        """The unreduced words in a run of text without spaces."""
        bare = chunk.strip(_PUNCTUATION).lower()
        if chunk.isascii() and bare.isalnum() and bare != "www":
            return [bare]
        text = unicodedata.normalize("NFKC", html.unescape(chunk).translate(_TYPOGRAPHY))
        text = _NOISE.sub(" ", text.replace("İ", "i").lower())
        if self.language == "en" and "'" in text:
            text = _NEGATION.sub("not", text)
        return [part for word in _WORD.findall(text) for part in self._unhyphenated(word)]

    def _unhyphenated(self, word: str) -> list[str]:
        """`e-mail` and `pop-ups` are one word; `user-friendly` is two."""
        parts = word.split("-")
        if len(parts) != 2 or not all(part.isalpha() for part in parts):
            return parts
        joined = "".join(parts)
        return [joined] if min(map(len, parts)) <= 2 or self.knows(joined) else parts

    def reduce(self, word: str) -> str:
        return self._reducer(word) if word.isalpha() or not _DIGIT.search(word) else word

    @cached_property
    def _reducer(self) -> Callable[[str], str]:
        if self.form == "none":
            return str
        if self.form == "stem":
            if not (stemmer := stemmer_for(self.language)):
                raise InputError(f"There is no stemmer for language {self.language!r}. Use --normalise lemma or none.")
            return stemmer.stemWord
        if self.language not in lemma_languages():
            raise InputError(
                f"There are no lemmas for language {self.language!r}. Use --normalise stem or none, "
                f"or give --language one of: {', '.join(sorted(lemma_languages()))}."
            )
        from simplemma import Lemmatizer

        lemmatize = Lemmatizer(cache_max_size=0).lemmatize

        def lemma(word: str) -> str:
            if len(word) > _LONGEST_WORD:
                return word
            found = lemmatize(word, self.language).lower().replace("-", "")
            return found if found == word or _WORD.fullmatch(found) else word

        return lemma

    def knows(self, word: str) -> bool:
        """Whether the lemmatiser's dictionary has the word."""
        from simplemma import is_known

        return self.language in lemma_languages() and is_known(word, self.language)

    def libraries(self) -> dict[str, str]:
        """The library that reduces words, with its version."""
        names = {"lemma": ["simplemma"], "stem": ["pystemmer"], "none": []}[self.form]
        return {name: version(name) for name in names}

    def __reduce__(self) -> tuple[Any, ...]:
        return Normaliser, (self.language, self.form)


def stemmer_for(language: str) -> Any:
    """The language's Snowball stemmer, or None."""
    import Stemmer

    try:
        return Stemmer.Stemmer(_STEMMER_CODES.get(language, language))
    except KeyError:
        return None


def lemma_languages() -> frozenset[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return SUPPORTED_LANGUAGES


class Encoder(dict[str, bytes]):
    """Normalises many texts quickly: each distinct run between spaces is worked out once.

    As a dictionary, it maps such a run to the packed numbers of its words.
    """

    def __init__(self, normaliser: Normaliser) -> None:
        self.normaliser = normaliser
        self.numbers: dict[str, int] = {}
        self._packed: dict[str, bytes] = {}

    def __missing__(self, chunk: str) -> bytes:
        packed = self[chunk] = b"".join(map(self._pack, self.normaliser.words(chunk)))
        return packed

    def _pack(self, word: str) -> bytes:
        if word not in self._packed:
            number = self.numbers.setdefault(self.normaliser.reduce(word), len(self.numbers))
            self._packed[word] = number.to_bytes(4, "little")
        return self._packed[word]

    def encode(self, texts: Iterable[str]) -> Tokens:
        """The texts as numbers of words in `self.numbers`."""
        look_up = self.__getitem__
        packed = [b"".join(map(look_up, text.split())) for text in texts]
        lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // 4
        return Tokens(np.frombuffer(b"".join(packed), "<i4"), offsets_of(lengths))
