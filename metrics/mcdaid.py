"""Overlapping normalised mutual information (McDaid, Greene and Hurley 2011)."""

from typing import Any

import numpy as np
from scipy.special import entr

from topicbench.metrics.pairing import Pairing

_TIE = 1e-9


def overlapping_nmi(labels: Any, clusters: Any, *, all_pairs: bool = False) -> float:
    """From 0, for every trivial prediction, to 1.

    As in the author's program, a cluster and a label that share no document do not match; `all_pairs` lifts that.

    >>> overlapping_nmi([{"a"}, {"a", "b"}, {"b"}], [{0}, {0, 1}, {1}])
    1.0
    """
    return float(onmi_replicates(Pairing.of(labels, clusters), all_pairs=all_pairs)[0])


def onmi_replicates(pairing: Pairing, *, all_pairs: bool = False) -> np.ndarray:
    label_of, cluster_of, weights = pairing.combinations
    labels, clusters = pairing.label_sets[label_of].T.tocsr(), pairing.cluster_sets[cluster_of]
    scores = []
    for documents in weights:
        weighted = labels.copy()
        weighted.data = documents[labels.indices]
        both = (weighted @ clusters).toarray()
        scores.append(
            _score(both, (labels @ documents)[:, None], (documents @ clusters)[None], documents.sum(), all_pairs)
        )
    return np.array(scores)


def _score(both: np.ndarray, in_label: np.ndarray, in_cluster: np.ndarray, n: float, all_pairs: bool) -> float:
    if not in_cluster.any():
        return 0.0

    def h(count: np.ndarray) -> np.ndarray:
        return entr(count / n) * n / np.log(2)

    of_label, of_cluster = h(in_label) + h(n - in_label), h(in_cluster) + h(n - in_cluster)
    agreeing, differing = (h(both) + h(n - in_label - in_cluster + both), h(in_label - both) + h(in_cluster - both))
    matching = (agreeing - differing > _TIE) & (all_pairs | (both > 0))
    # H(X) - H*(X|Y) is the pair's mutual information where they match, and 0 where they do not.
    shared = np.where(matching, of_label + of_cluster - agreeing - differing, 0).clip(0)
    largest = max(of_label.sum(), of_cluster.sum())
    return 1.0 if largest == 0 else min(1.0, float((shared.max(axis=0).sum() + shared.max(axis=1).sum()) / 2 / largest))
