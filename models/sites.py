"""The sweep that all samplers share.

A site is a token or a biterm. It holds one topic and counts towards two rows of one table: a word and a
document, or two words. Sites are drawn in batches whose rows are all different, so that the draws of a batch
depend on each other only through the topic totals and the processor can overlap them. Each draw uses an upper
bound on the totals' factor and is then accepted with probability true / bound, or else drawn again with the true
factor. That is rejection sampling, so every update is the exact Gibbs conditional.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from topicbench.models.compiled import inlined, kernel
from topicbench.models.draw import fresh_key, padded, pick, uniforms, weigh

BATCH = 24
_LOOK_AHEAD = 768


@dataclass
class Sites:
    """Sites in the order of sampling; `ends` marks the batches."""

    first: np.ndarray
    second: np.ndarray
    topics: np.ndarray
    ends: np.ndarray

    @classmethod
    def scheduled(cls, first: np.ndarray, second: np.ndarray, topics: np.ndarray, n_rows: int) -> Self:
        sites = first.astype(np.uint32), second.astype(np.uint32), topics.astype(np.uint16)
        ends = np.zeros(len(first), np.uint32)
        return cls(*sites, ends[: _schedule(*sites, np.full(n_rows, -1, np.int32), ends)].copy())

    def __len__(self) -> int:
        return len(self.first)


@kernel
def _schedule(first: np.ndarray, second: np.ndarray, topics: np.ndarray, used_by: np.ndarray, ends: np.ndarray) -> int:
    """Reorder the sites into batches, each filled from the next sites whose rows it does not have yet."""
    done = batch = 0
    while done < len(first):
        start = done
        for i in range(np.uint64(start), np.uint64(min(start + _LOOK_AHEAD, len(first)))):
            if used_by[first[i]] != batch and used_by[second[i]] != batch:
                used_by[first[i]] = used_by[second[i]] = batch
                first[i], first[done] = first[done], first[i]
                second[i], second[done] = second[done], second[i]
                topics[i], topics[done] = topics[done], topics[i]
                done += 1
                if done - start == BATCH:
                    break
        ends[batch] = done
        batch += 1
    return batch


class Counts:
    """The table of counts, whose row r has the prior `priors[prior_of[r]]`, and the topic totals.

    With n sites in topic k, its factor in a draw is `lead[k] / (n + mass[k])` for tokens, and
    `(n + lead[k]) / ((2n + mass[k]) (2n + mass[k] + 1))` for `pairs`. For pairs, row p + 1 of `priors` must be
    row p plus one: it serves the second word of a biterm that repeats its first.
    """

    def __init__(self, n_rows: int, n_topics: int, n_priors: int, *, pairs: bool = False, parts: int = 1) -> None:
        self.width = width = padded(n_topics)
        self.n_topics = n_topics
        self.pairs = pairs
        self.table = aligned(n_rows, width, np.int32)
        self.priors = aligned(n_priors, width, np.float32)
        self.prior_of = np.zeros(n_rows, np.uint32)
        self.totals = np.zeros(parts * width, np.int32)
        self.lead = np.zeros(parts * width, np.float32)
        self.mass = np.ones(parts * width, np.float32)

    def add(self, sites: Sites, twins: int | None = None) -> None:
        _add(self.table, self.totals, sites.first, sites.second, sites.topics, twins)

    def sweep(self, sites: Sites, rng: np.random.Generator, twins: int | None = None) -> None:
        """Draw every site again.

        With `twins`, a word can come from either of two distributions of its topic. The second has column
        `width + k` in `totals`, `lead`, `mass` and a site's topic, and counts the word w in row `twins + w`.
        """
        columns = self.width * (1 if twins is None else 2)
        bound, scale = aligned(2, columns, np.float32)
        _sweep(
            sites.first, sites.second, sites.topics, sites.ends, twins, self.table, self.priors, self.prior_of,
            self.totals, self.lead, self.mass, self.pairs, bound, scale, aligned(BATCH, columns, np.float32),
            np.zeros(columns, np.int32), np.zeros((2, BATCH), np.int32), np.zeros((3, BATCH), np.float32),
            fresh_key(rng),
        )  # fmt: skip

    def log_rising(self, rows: slice) -> float:
        """The sum of log Γ(prior + count) − log Γ(prior) over these rows."""
        return float(_log_rising(self.table[rows], self.priors, self.prior_of[rows]))

    def smoothed(self, rows: slice) -> np.ndarray:
        """Counts plus priors, without the padding."""
        return (self.table[rows] + self.priors[self.prior_of[rows]])[:, : self.n_topics]


def aligned(n_rows: int, width: int, kind: type) -> np.ndarray:
    """Zeros that begin on a cache line, so that no vector straddles two."""
    raw: np.ndarray = np.zeros(n_rows * width + 16, kind)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + n_rows * width].reshape(n_rows, width)


def distinct_rows(allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a boolean matrix, and which of them each row is."""
    packed = np.ascontiguousarray(np.packbits(allowed, axis=1))
    _, examples, kind_of = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    return allowed[examples], kind_of


@kernel
def _add(
    table: np.ndarray,
    totals: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    topics: np.ndarray,
    twins: int | None,
) -> None:
    for i in range(len(first)):
        _count(table, first[i], second[i], topics[i], twins, 1)
        totals[topics[i]] += 1


@inlined
def _factor(least: int, more: int, lead: np.float32, mass: np.float32, pairs: bool) -> np.float32:
    """The largest factor that a topic has while it holds from `least` to `least + more` sites."""
    sites = np.float32(np.int32(least))
    if pairs:
        words = sites + sites + mass
        return (sites + np.float32(more) + lead) * np.float32(lead > 0) / (words * (words + np.float32(1)))
    return lead / (sites + mass)


@inlined
def _fill_factors(
    out: np.ndarray, totals: np.ndarray, more: int, lead: np.ndarray, mass: np.ndarray, pairs: bool
) -> None:
    for k in range(len(out)):
        out[k] = _factor(totals[k], more, lead[k], mass[k], pairs)


@inlined
def _weigh_batch(
    first: np.ndarray, second: np.ndarray, twins: int | None, table: np.ndarray, priors: np.ndarray,
    prior_of: np.ndarray, scale: np.ndarray, sums: np.ndarray,
) -> None:  # fmt: skip
    for n in range(len(first)):
        a, b = first[n], second[n]
        weigh(table, a, b, priors, prior_of[a], prior_of[b] + (a == b), scale, sums, n, 0)
        if twins is not None:
            twin = np.uint64(a + twins)
            weigh(table, twin, b, priors, prior_of[twin], prior_of[b], scale, sums, n, 1)


@inlined
def _count(table: np.ndarray, a: int, b: int, column: int, twins: int | None, step: int) -> None:
    if twins is None:
        table[a, column] += step
        table[b, column] += step
    else:
        part = column >= table.shape[1]
        k = np.uint64(column - part * table.shape[1])
        table[np.uint64(a + part * twins), k] += step
        table[b, k] += step


@kernel
def _sweep(
    firsts: np.ndarray, seconds: np.ndarray, all_topics: np.ndarray, ends: np.ndarray, twins: int | None,
    table: np.ndarray, priors: np.ndarray, prior_of: np.ndarray, totals: np.ndarray, lead: np.ndarray,
    mass: np.ndarray, pairs: bool, bound: np.ndarray, scale: np.ndarray, sums: np.ndarray, least: np.ndarray,
    results: np.ndarray, randoms: np.ndarray, key: np.uint64,
) -> None:  # fmt: skip
    start = 0
    spare = len(firsts)
    quantiles, tests, retry, drawn, redrawn = randoms[0], randoms[1], randoms[2], results[0], results[1]
    for end in ends:
        first, second, topics = firsts[start:end], seconds[start:end], all_topics[start:end]
        size = len(first)
        for k in range(len(least)):
            least[k] = totals[k]
        for n in range(size):
            least[topics[n]] -= 1
            _count(table, first[n], second[n], topics[n], twins, -1)
        for n in range(size):
            quantiles[n], tests[n] = uniforms(key, start + n)
        _fill_factors(bound, least, size, lead, mass, pairs)
        _weigh_batch(first, second, twins, table, priors, prior_of, bound, sums)
        pick(sums, size, quantiles, drawn)
        # true / bound is at least 1 - doubt / least, which settles nearly every test without a division.
        doubt = np.float32(3 * size if pairs else size)
        for n in range(size):
            totals[topics[n]] -= 1
            column = np.uint64(drawn[n])
            if drawn[n] < 0 or (
                tests[n] * np.float32(least[column]) < doubt
                and (1 - tests[n]) * bound[column] > _factor(totals[column], 0, lead[column], mass[column], pairs)
            ):
                _fill_factors(scale, totals, 0, lead, mass, pairs)
                _weigh_batch(first[n : n + 1], second[n : n + 1], twins, table, priors, prior_of, scale, sums)
                redrawn[0] = -1
                while redrawn[0] < 0:
                    spare += 1
                    retry[0] = uniforms(key, spare)[0]
                    pick(sums, 1, retry, redrawn)
                column = np.uint64(redrawn[0])
            totals[column] += 1
            topics[n] = column
        for n in range(size):
            _count(table, first[n], second[n], topics[n], twins, 1)
        start = end


@kernel
def _log_rising(table: np.ndarray, priors: np.ndarray, prior_of: np.ndarray) -> float:
    total, product = 0.0, 1.0
    for row in range(table.shape[0]):
        for k in range(table.shape[1]):
            count = table[row, k]
            if count:
                prior = np.float64(priors[prior_of[row], k])
                if count > 8:
                    total += math.lgamma(prior + count) - math.lgamma(prior)
                    continue
                for step in range(count):  # most counts are tiny, and multiplying is far cheaper than lgamma
                    product *= prior + step
                if not 1e-100 < product < 1e100:
                    total, product = total + math.log(product), 1.0
    return total + math.log(product)
