"""The frozen values that flow from input files to models. They need only numpy and scipy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np


def offsets_of(lengths: Any) -> np.ndarray:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def largest(values: np.ndarray, most: int, above: float = -np.inf) -> np.ndarray:
    """The positions of the `most` largest values `above` a floor: largest first, and of equal ones the first."""
    cut = np.partition(values, -most)[-most] if 0 < most < len(values) else above
    near = np.flatnonzero((values >= cut) & (values > above))
    return near[np.argsort(-values[near], kind="stable")[:most]]


@dataclass(frozen=True, eq=False)
class Tokens:
    """Documents as word numbers: document d is `ids[offsets[d]:offsets[d + 1]]`."""

    ids: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, documents: Sequence[Sequence[int]]) -> Self:
        ids = np.fromiter(chain.from_iterable(documents), np.int32)
        return cls(ids, offsets_of([len(document) for document in documents]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def owners(self) -> np.ndarray:
        """The document of each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def places(self) -> np.ndarray:
        """The place of each token in its document, from 0."""
        return np.arange(len(self.ids)) - np.repeat(self.offsets[:-1], self.lengths)

    def lists(self) -> list[list[int]]:
        ids = self.ids.tolist()
        return [ids[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take(self, rows: np.ndarray) -> "Tokens":
        """The documents with these row numbers, in this order."""
        lengths = self.lengths[rows]
        offsets = offsets_of(lengths)
        return Tokens(self.ids[np.repeat(self.offsets[rows] - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets)

    def where(self, keep: np.ndarray) -> "Tokens":
        """The same documents with only the tokens marked in `keep`."""
        return Tokens(self.ids[keep], offsets_of(keep)[self.offsets])

    def renumbered(self, numbers: np.ndarray) -> "Tokens":
        """Each word w as `numbers[w]`; a negative number drops it."""
        ids = numbers.astype(np.int32)[self.ids]
        return Tokens(ids, self.offsets).where(ids >= 0)

    def counts(self, n_words: int) -> Any:
        """The document-word count matrix, as a `csr_matrix` of int64."""
        from scipy.sparse import csr_matrix

        ones = np.ones(len(self.ids), np.int64)
        matrix = csr_matrix((ones, self.ids, self.offsets), (len(self), n_words), copy=True)
        matrix.sum_duplicates()
        return matrix

    def presence(self, n_words: int) -> Any:
        """As `counts`, with 1.0 for any count."""
        matrix = self.counts(n_words).astype(np.float32)
        matrix.data[:] = 1
        return matrix


@dataclass(frozen=True, eq=False)
class Corpus:
    """Cleaned documents, one for each input row. A row with no usable word has no tokens."""

    vocabulary: tuple[str, ...]
    tokens: Tokens
    texts: Sequence[str] = ()
    language: str = "en"

    def take(self, rows: np.ndarray) -> "Corpus":
        texts = [self.texts[row] for row in rows.tolist()] if self.texts else ()
        return Corpus(self.vocabulary, self.tokens.take(rows), texts, self.language)

    @cached_property
    def usable(self) -> np.ndarray:
        """The rows that have a word."""
        return np.flatnonzero(self.tokens.lengths)

    @cached_property
    def frequencies(self) -> np.ndarray:
        return np.bincount(self.tokens.ids, minlength=len(self.vocabulary))


@dataclass(frozen=True)
class SeedSets:
    """Named sets of seed words: `words` as numbers in a vocabulary, `entries` as they were typed."""

    names: tuple[str, ...] = ()
    words: tuple[tuple[int, ...], ...] = ()
    entries: tuple[tuple[str, ...], ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def for_fitting(self) -> "SeedSets":
        """The sets that occur in the data, sorted by name so that the codebook's order changes nothing."""
        order = sorted((k for k in range(len(self)) if self.words[k]), key=self.names.__getitem__)
        return SeedSets(
            tuple(self.names[k] for k in order),
            tuple(tuple(sorted(self.words[k])) for k in order),
            tuple(tuple(sorted(self.entries[k])) for k in order),
        )

    def matrix(self, n_words: int) -> np.ndarray:
        """Words × sets, true where the word seeds the set."""
        member = np.zeros((n_words, len(self)), bool)
        for k, words in enumerate(self.words):
            member[list(words), k] = True
        return member

    def unshared(self) -> list[list[int]]:
        """Each set without the words that it shares with another."""
        uses = np.bincount(np.fromiter(chain.from_iterable(self.words), np.int64))
        return [[word for word in words if uses[word] == 1] for words in self.words]


@dataclass(frozen=True, eq=False)
class Labels:
    """`matrix[i, j]` says whether input row `rows[i]` has label `names[j]`. Other rows were not read."""

    names: tuple[str, ...]
    rows: np.ndarray
    matrix: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray) -> "Labels":
        return Labels(self.names, self.rows[positions], self.matrix[positions])

    def columns(self, topics: Sequence[str]) -> np.ndarray:
        """The matrix with one column for each of `topics`; a topic that nobody used is all false."""
        padded = np.pad(self.matrix, ((0, 0), (0, 1)))
        return padded[:, [self.names.index(topic) if topic in self.names else -1 for topic in topics]]
