"""The word pairs of documents."""

import numpy as np

from topicbench.models.compiled import kernel

PAIRS_PER_DOCUMENT = 5_000
MOST_BITERMS = 400_000_000


def reaches(lengths: np.ndarray, window: int | None) -> np.ndarray:
    """How many following words each word of a document is paired with.

    All of them up to 100 words. A longer document has its window narrowed until it gives at most
    `PAIRS_PER_DOCUMENT` pairs, or only neighbours. A window of w spans w words, as in the original program.
    """
    everything = lengths * (lengths - 1) // 2 <= PAIRS_PER_DOCUMENT
    reach = np.where(everything, lengths, np.maximum(1, PAIRS_PER_DOCUMENT // np.maximum(lengths, 1)))
    return np.minimum(np.minimum(reach, window - 1) if window else reach, np.maximum(lengths - 1, 0))


def biterms(ids: np.ndarray, offsets: np.ndarray, window: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The first and the second word of every pair within reach."""
    lengths = np.diff(offsets)
    reach = reaches(lengths, window)
    total = int((reach * lengths - reach * (reach + 1) // 2).sum())
    if total > MOST_BITERMS:
        raise ValueError(f"{total:,} word pairs is past the limit of {MOST_BITERMS:,}. Set a smaller window.")
    first, second = np.empty(total, np.uint32), np.empty(total, np.uint32)
    _pair_up(ids.astype(np.int32), offsets.astype(np.int64), reach, first, second)
    return first, second


@kernel
def _pair_up(ids: np.ndarray, offsets: np.ndarray, reach: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    made = 0
    for d in range(len(reach)):
        for i in range(offsets[d], offsets[d + 1]):
            for j in range(i + 1, min(i + reach[d] + 1, offsets[d + 1])):
                first[made], second[made] = ids[i], ids[j]
                made += 1
