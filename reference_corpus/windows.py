"""Exact counts of the sliding windows that hold a term, or two."""

import numpy as np
from numba import njit

from topicbench.corpus.values import offsets_of

_STRIDE_BITS = 5
_WHOLE = 2**40


def count_windows(
    offsets: np.ndarray, postings: list[np.ndarray], spans: np.ndarray, pairs: np.ndarray, window: int, overhang: bool
) -> tuple[int, np.ndarray, np.ndarray]:
    """The number of windows, of those with each term, and of those with each pair of terms.

    A document of L tokens has L + w - 1 windows with `overhang`, else max(1, L - w + 1) and none if it is empty.
    Window 0 is the whole document. A term that `spans` several tokens must lie wholly in a window.
    """
    offsets = offsets.astype(np.int64)
    lengths = np.diff(offsets)
    if window == 0:
        windows = np.ones_like(lengths) if overhang else np.sign(lengths)
    else:
        windows = lengths + window - 1 if overhang else np.maximum(np.sign(lengths), lengths - window + 1)
    width = window or _WHOLE
    shift = 0 if overhang and window else width - 1
    firsts = offsets_of(windows)
    # The document of every 32nd position, from which that of any other is a step or two away.
    near = np.repeat(np.arange(len(lengths), dtype=np.uint32), np.diff(-(-offsets >> _STRIDE_BITS)))
    starts = offsets_of([len(positions) for positions in postings])
    positions = np.concatenate([np.zeros(0, np.uint32), *postings])
    singles, together = _count(positions, starts, spans, pairs, offsets, near, firsts, width, shift)
    return int(firsts[-1]), singles, together


@njit(cache=True, nogil=True)
def _count(
    positions: np.ndarray, starts: np.ndarray, spans: np.ndarray, pairs: np.ndarray, offsets: np.ndarray,
    near: np.ndarray, firsts: np.ndarray, width: int, shift: int,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """Windows are numbered through the segment, and a term's windows are a sorted list of runs [low, high)."""
    one = np.uint64(1)
    low = np.empty(len(positions) + 5 * len(spans), np.int64)
    high, before = np.empty_like(low), np.empty_like(low)
    runs = np.zeros((len(spans), 2), np.uint64)
    singles = np.zeros(len(spans), np.int64)
    run = np.uint64(0)
    for term in range(len(spans)):
        runs[term, 0] = run
        covered = reached = 0
        for position in positions[starts[term] : starts[term + 1]]:
            d = np.uint64(near[position >> _STRIDE_BITS])
            while offsets[d + one] <= position:
                d += one
            at = position - offsets[d]
            begin = max(firsts[d] + max(0, at + spans[term] - 1 - shift), reached)
            end = min(firsts[d] + at + width - shift, firsts[d + one])
            if begin < end:
                low[run], high[run], before[run] = begin, end, covered
                covered, reached = covered + end - begin, end
                run += one
        runs[term, 1], singles[term] = run, covered
        for _ in range(5):  # sentinels, so that a search needs no bounds
            low[run], high[run], before[run] = 2**62, 2**62, covered
            run += one
    together = np.zeros(len(pairs), np.int64)
    for pair in range(len(pairs)):
        rare, common = pairs[pair, 0], pairs[pair, 1]
        if runs[rare, 1] - runs[rare, 0] > runs[common, 1] - runs[common, 0]:
            rare, common = common, rare
        j, total = runs[common, 0], 0
        for i in range(runs[rare, 0], runs[rare, 1]):
            begin, end = low[np.uint64(i)], high[np.uint64(i)]
            while high[j + np.uint64(3)] <= begin:
                j += np.uint64(4)
            j += np.uint64((high[j] <= begin) + (high[j + one] <= begin) + (high[j + one + one] <= begin))
            total -= before[j] + max(0, begin - low[j])
            while high[j] <= end:
                j += one
            total += before[j] + max(0, end - low[j])
        together[pair] = total
    return singles, together
