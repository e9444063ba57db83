"""Ranked full-text search over an index: BM25 (Robertson and Zaragoza 2009) on any of a query's words."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix, hstack

from topicbench.corpus.values import Tokens, largest, offsets_of
from topicbench.reference_corpus.index import Index

_K1, _B = 1.2, 0.75


def top_titles(index: Index, queries: Sequence[Sequence[str]], most: int = 100) -> list[list[str]]:
    """For each query, the titles of its best documents. Ties go to the earlier document."""
    terms: dict[str, int] = {}
    asked = Tokens.of([[terms.setdefault(word, len(terms)) for word in query] for query in queries])
    if not terms:
        return [[] for _ in queries]
    parts = []
    for segment, found, _ in index.postings(list(terms)):
        lengths = np.diff(segment.offsets)
        owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        holders = Tokens(owners[np.concatenate(found)], offsets_of([len(positions) for positions in found]))
        part = holders.counts(len(lengths))
        damping = _K1 * (1 - _B + _B * lengths[part.indices] * index.facts["documents"] / index.facts["tokens"])
        parts.append(csr_matrix((part.data * (_K1 + 1) / (part.data + damping), part.indices, part.indptr), part.shape))
    weights = hstack(parts, "csr")
    holding = np.diff(weights.indptr)
    weights.data *= np.repeat(np.log(1 + (weights.shape[1] - holding + 0.5) / (holding + 0.5)), holding)
    firsts = offsets_of([part.shape[1] for part in parts])
    titles = []
    for words in asked.lists():
        rows = weights[sorted(set(words))]
        best = largest(np.bincount(rows.indices, rows.data, weights.shape[1]), most, 0)
        places = np.searchsorted(firsts, best, "right") - 1
        titles.append(
            [index.segments[s].title(d) for s, d in zip(places.tolist(), (best - firsts[places]).tolist(), strict=True)]
        )
    return titles
