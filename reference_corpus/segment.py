"""A segment: the complete positional index of a few million tokens. Counts add up over segments."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from topicbench.corpus.values import Tokens, offsets_of

DTYPES = {"words": "<u8", "starts": "<u4", "positions": "<u4", "offsets": "<u4", "titles": "u1", "title_offsets": "<u4"}


def word_hashes(words: Iterable[str]) -> np.ndarray:
    """64 bits stand for a word: among ten million words, two collide once in 370,000 indexes."""
    return np.frombuffer(
        b"".join(blake2b(word.encode(errors="replace"), digest_size=8).digest() for word in words), "<u8"
    )


class Segment(NamedTuple):
    """The word with the i-th of the sorted hashes `words` stands at `positions[starts[i]:starts[i + 1]]`.

    Document d has the positions from `offsets[d]` up to `offsets[d + 1]`.
    """

    words: np.ndarray
    starts: np.ndarray
    positions: np.ndarray
    offsets: np.ndarray
    titles: np.ndarray
    title_offsets: np.ndarray

    @classmethod
    def of(cls, tokens: Tokens, hashes: np.ndarray, titles: Sequence[str] = ()) -> "Segment":
        """Index tokens whose word w has the hash `hashes[w]`."""
        counts = np.bincount(tokens.ids, minlength=len(hashes))
        used = np.flatnonzero(counts)
        used = used[np.argsort(hashes[used])]
        rank = np.zeros(len(hashes), np.uint64)
        rank[used] = np.arange(len(used), dtype=np.uint64) << np.uint64(32)
        keys = rank[tokens.ids] | np.arange(len(tokens.ids), dtype=np.uint64)
        keys.sort()
        encoded = [title.encode(errors="replace") for title in titles]
        text = np.frombuffer(b"".join(encoded), np.uint8)
        arrays = (
            hashes[used],
            offsets_of(counts[used]),
            keys,
            tokens.offsets,
            text,
            offsets_of([len(title) for title in encoded]),
        )
        return cls(*(array.astype(kind) for array, kind in zip(arrays, DTYPES.values(), strict=True)))

    def title(self, document: int) -> str:
        return self.titles[self.title_offsets[document] : self.title_offsets[document + 1]].tobytes().decode()

    def find(self, hashes: np.ndarray) -> list[np.ndarray]:
        """The positions of each word."""
        starts, ends = (self.starts[np.searchsorted(self.words, hashes, side)].tolist() for side in ("left", "right"))
        return [self.positions[start:end] for start, end in zip(starts, ends, strict=True)]

    def find_phrase(self, hashes: np.ndarray) -> np.ndarray:
        """The positions at which these words begin to follow each other within one document."""
        starts, *others = self.find(hashes)
        for step, positions in enumerate(others, 1):
            starts = starts[np.isin(starts + step, positions, assume_unique=True)]
        return starts[starts + len(hashes) <= self.offsets[np.searchsorted(self.offsets, starts, "right")]]
