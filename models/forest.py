"""Must-links and cannot-links as the parts of a Dirichlet forest (Andrzejewski, Zhu and Craven 2009)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

MOST_CLIQUES = 5_000


@dataclass(frozen=True)
class Forest:
    """A unit is a must-link closure or a lone word; `unit_of` is -1 for a word without constraints.

    A closure with no cannot-link is a component of its own with one clique, which gives the same tree.
    `cliques` is cliques × units, ordered by component.
    """

    unit_of: np.ndarray
    component_of: np.ndarray
    cliques: Any
    clique_components: np.ndarray

    @classmethod
    def of(cls, n_words: int, must: Sequence[Sequence[int]], cannot: Sequence[Sequence[int]]) -> Self:
        """The words of each `must` group belong together; no two words of a `cannot` group do."""
        words = np.unique(np.array([word for group in (*must, *cannot) for word in group], np.int64))
        joined = _components(n_words, [(group[0], word) for group in must for word in group[1:]])
        unit_of = np.full(n_words, -1)
        unit_of[words] = np.unique(joined[words], return_inverse=True)[1]
        n_units = int(unit_of.max()) + 1
        apart = {pair for group in cannot for pair in combinations(unit_of[list(group)].tolist(), 2)}
        if any(u == v for u, v in apart):
            raise ValueError("Two words have a cannot-link but are also joined by must-links.")
        component_of = _components(n_units, list(apart))
        hostile: list[set[int]] = [set() for _ in range(n_units)]
        for u, v in apart:
            hostile[u].add(v)
            hostile[v].add(u)
        members = [set(np.flatnonzero(component_of == c).tolist()) for c in np.unique(component_of)]
        found = ((c, clique) for c, units in enumerate(members) for clique in _maximal_cliques(units, hostile))
        cliques = list(islice(found, MOST_CLIQUES + 1))
        if len(cliques) > MOST_CLIQUES:
            raise ValueError(f"The cannot-links give more than {MOST_CLIQUES:,} cliques. Use fewer, or seed sets.")
        pairs = [(q, unit) for q, (_, units) in enumerate(cliques) for unit in units]
        return cls(
            unit_of,
            component_of,
            _incidence(pairs, len(cliques), n_units),
            np.array([c for c, _ in cliques], int),
        )


def _incidence(pairs: list[tuple[int, int]], n_rows: int, n_columns: int) -> Any:
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    return csr_matrix((np.ones(len(pairs), np.int32), (rows, columns)), (n_rows, n_columns))


def _components(n_nodes: int, edges: list[tuple[int, int]]) -> np.ndarray:
    return connected_components(_incidence(edges, n_nodes, n_nodes), directed=False)[1].astype(np.int64)


def _maximal_cliques(units: set[int], hostile: list[set[int]]) -> Iterator[list[int]]:
    """The largest sets of units with no cannot-link among them: Bron–Kerbosch with a pivot."""
    stack: list[tuple[list[int], set[int], set[int]]] = [([], set(units), set())]
    while stack:
        chosen, candidates, excluded = stack.pop()
        if not candidates and not excluded:
            yield chosen
        elif candidates:
            pivot = min(sorted(candidates | excluded), key=lambda u: len(candidates & hostile[u]) + (u in candidates))
            for u in sorted(candidates & (hostile[pivot] | {pivot})):
                candidates.remove(u)
                stack.append(([*chosen, u], candidates - hostile[u], excluded - hostile[u]))
                excluded.add(u)
