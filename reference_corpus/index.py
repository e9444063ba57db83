"""The positional index of a reference corpus: memory-mapped, and good for any window and any codebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from topicbench.corpus.messages import InputError, notice
from topicbench.corpus.storage import read_json
from topicbench.corpus.values import Tokens
from topicbench.reference_corpus.segment import DTYPES, Segment, word_hashes

if TYPE_CHECKING:
    from topicbench.corpus.normalise import Normaliser

MANIFEST = "index.json"


@dataclass(frozen=True, eq=False)
class Index:
    """`facts` has `documents`, `tokens` and `titled`; an index on disk adds its name, normaliser and sources."""

    segments: Sequence[Segment]
    facts: dict[str, Any]

    @classmethod
    def from_tokens(cls, documents: Sequence[Sequence[str]]) -> Self:
        """An index in memory of documents that are lists of words."""
        if any(isinstance(document, str) for document in documents):
            raise InputError("Give each document as a list of words.")
        numbers: dict[str, int] = {}
        tokens = Tokens.of([[numbers.setdefault(word, len(numbers)) for word in document] for document in documents])
        return cls.from_numbers(tokens, list(numbers))

    @classmethod
    def from_numbers(cls, tokens: Tokens, vocabulary: Sequence[str]) -> Self:
        facts = {"documents": len(tokens), "tokens": len(tokens.ids), "titled": 0}
        return cls([Segment.of(tokens, word_hashes(vocabulary))], facts)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Map an index that `topicbench reference build` made. Nothing is read until it is needed."""
        folder = Path(path)
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a finished reference index. Make one with `topicbench reference build`.")
        facts = read_json(folder / MANIFEST)
        sizes = np.array(facts.pop("segments"))
        columns = []
        for (name, kind), own in zip(DTYPES.items(), sizes.T, strict=True):
            file = folder / f"{name}.bin"
            if not file.is_file() or file.stat().st_size != own.sum() * np.dtype(kind).itemsize:
                raise InputError(f"{file} is missing or cut short. Build the index again.")
            whole = np.asarray(np.memmap(file, kind, "r")) if own.sum() else np.zeros(0, kind)
            columns.append(np.split(whole, own.cumsum()[:-1]))
        return cls([Segment(*arrays) for arrays in zip(*columns, strict=True)], facts)

    @property
    def normaliser(self) -> "Normaliser | None":
        from topicbench.corpus.normalise import Normaliser

        return Normaliser(self.facts["language"], self.facts["normalise"]) if "language" in self.facts else None

    def require(self, normaliser: "Normaliser") -> None:
        """Refuse topics that were made with another normaliser."""
        own = self.normaliser
        if own and own != normaliser:
            raise InputError(
                f"The reference {self.facts['name']} was built with language {own.language!r} and normaliser "
                f"{own.form!r}, but the topics with {normaliser.language!r} and {normaliser.form!r}. "
                f"Build one with --language {normaliser.language} --normalise {normaliser.form}."
            )
        if own and self.facts["libraries"] != own.libraries():
            notice(
                f"The reference {self.facts['name']} was built with {self.facts['libraries']}; this is "
                f"{own.libraries()}."
            )

    def postings(self, terms: Sequence[str]) -> Iterator[tuple[Segment, list[np.ndarray], np.ndarray]]:
        """For each segment, where each term begins and how many tokens it spans.

        `_` or a space makes a phrase, unless the segment has the term as one token.
        """
        hashes = word_hashes(terms)
        phrases = {
            i: word_hashes(words) for i, term in enumerate(terms) if len(words := term.replace("_", " ").split()) > 1
        }
        for segment in self.segments:
            found, spans = segment.find(hashes), np.ones(len(terms), np.int64)
            for i, parts in phrases.items():
                if not len(found[i]):
                    found[i], spans[i] = segment.find_phrase(parts), len(parts)
            yield segment, found, spans

    def frequencies(self, terms: Sequence[str]) -> np.ndarray:
        return np.sum([[len(positions) for positions in found] for _, found, _ in self.postings(terms)], axis=0)

    def count(
        self, terms: Sequence[str], pairs: Sequence[tuple[int, int]], window: int, *, overhang: bool
    ) -> tuple[int, np.ndarray, np.ndarray]:
        """The number of windows, of those with each term, and of those with each pair. See `count_windows`."""
        from topicbench.reference_corpus.windows import count_windows

        numbered = np.array(pairs, np.int64).reshape(-1, 2)
        n, singles, together = 0, np.zeros(len(terms), np.int64), np.zeros(len(pairs), np.int64)
        for segment, found, spans in self.postings(terms):
            more = count_windows(segment.offsets, found, spans, numbered, window, overhang)
            n, singles, together = n + more[0], singles + more[1], together + more[2]
        return n, singles, together
