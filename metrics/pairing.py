"""Labels beside clusters, reduced to the distinct combinations that documents have."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, issparse

from topicbench.corpus.messages import InputError
from topicbench.corpus.values import Tokens


@dataclass(frozen=True, eq=False)
class Pairing:
    """Document i has the labels `label_sets[label_of[i]]`, and likewise its clusters.

    With `groups`, each score comes as several replicates: on all documents, then without each group in turn.
    """

    label_sets: Any
    cluster_sets: Any
    label_of: np.ndarray
    cluster_of: np.ndarray
    groups: np.ndarray
    n_groups: int

    @classmethod
    def of(cls, labels: Any, clusters: Any, groups: np.ndarray | None = None) -> Self:
        """Each side is a list of sets or a 0/1 array. Documents without a label are dropped."""
        (label_sets, label_of), (cluster_sets, cluster_of) = distinct_sets(labels), distinct_sets(clusters)
        if len(label_of) != len(cluster_of):
            raise InputError(f"There are labels for {len(label_of)} documents but clusters for {len(cluster_of)}.")
        keep = np.diff(label_sets.indptr)[label_of] > 0
        if not keep.any():
            raise InputError("No document has a label.")
        n_groups = 0 if groups is None else int(groups.max()) + 1
        groups = np.zeros(len(keep), np.int64) if groups is None else groups
        return cls(label_sets, cluster_sets, label_of[keep], cluster_of[keep], groups[keep], n_groups)

    @cached_property
    def combinations(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each combination's label set and cluster set, and replicates × combinations of document counts."""
        codes, combination_of = np.unique(
            self.label_of * self.cluster_sets.shape[0] + self.cluster_of, return_inverse=True
        )
        weights = replicates(combination_of, len(codes), self.groups, self.n_groups)
        return *np.divmod(codes, self.cluster_sets.shape[0]), weights


def replicates(bins: np.ndarray, n_bins: int, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """How many items each bin has in all, then without each group in turn."""
    total = np.bincount(bins, minlength=n_bins)[None].astype(float)
    if not n_groups:
        return total
    return np.vstack(
        [total, total - np.bincount(groups * n_bins + bins, minlength=n_groups * n_bins).reshape(n_groups, -1)]
    )


def distinct_sets(side: Any) -> tuple[Any, np.ndarray]:
    """The distinct sets as the rows of a sparse matrix, and which of them each document has."""
    side = side.toarray() if issparse(side) else side
    if getattr(side, "ndim", 1) == 2 or _is_nested_array(side):
        array = np.asarray(side)
        member = array.astype(bool)
        if array.dtype != bool and (array != member).any():
            raise InputError("An array of labels or clusters may hold only 0 and 1.")
        packed = np.packbits(member, axis=1)
        packed = np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8 or 8 * (not packed.shape[1])))))
        rows = packed.view(np.uint64 if packed.shape[1] == 8 else f"V{packed.shape[1]}")[:, 0]
        _, examples, of = np.unique(rows, return_index=True, return_inverse=True)
        return csr_matrix(member[examples], dtype=float), of
    if any(isinstance(item, str) or not hasattr(item, "__iter__") for item in side):
        raise InputError("Give each document a set of ids, such as {'ads'}, or give a 0/1 array.")
    kinds: dict[frozenset[Any], int] = {}
    of = np.array([kinds.setdefault(frozenset(items), len(kinds)) for items in side], np.int64)
    # Sorted, so that a seeded draw does not depend on the order in which Python keeps a set.
    names = sorted(
        frozenset().union(*kinds),
        key=lambda name: (0, name, "") if isinstance(name, int | np.integer) else (1, 0, str(name)),
    )
    numbers = {name: number for number, name in enumerate(names)}
    members = Tokens.of([[numbers[name] for name in kind] for kind in kinds])
    return members.counts(max(1, len(names))).astype(float), of


def _is_nested_array(side: Any) -> bool:
    """Lists of 0 and 1, all equally long, in which a value repeats, cannot be lists of ids."""
    if not len(side) or not all(isinstance(row, list | tuple) for row in side):
        return False
    width = len(next(iter(side)))
    return all(len(row) == width and set(row) <= {0, 1} for row in side) and any(len(set(row)) < width for row in side)
