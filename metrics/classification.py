"""Scores that compare each topic with the label of the same name. Arrays are documents × topics."""

import numpy as np

from topicbench.metrics.pairing import replicates


def confusion(truth: np.ndarray, assigned: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Hits, labelled and tagged documents: 3 × replicates × topics."""
    cells = (np.nonzero(part) for part in (truth & assigned, truth, assigned))
    return np.array([replicates(topics, truth.shape[1], groups[rows], n_groups) for rows, topics in cells])


def classification_replicates(
    truth: np.ndarray, assigned: np.ndarray, order: np.ndarray, groups: np.ndarray, n_groups: int
) -> dict[str, np.ndarray]:
    """Each score on all documents, then without each group. Macro means cover the topics that have a label."""
    hits, labelled, tagged = confusion(truth, assigned, groups, n_groups)
    documents = replicates(np.zeros(len(truth), np.int64), 1, groups, n_groups)
    n_topics = (labelled > 0).sum(axis=1).clip(1)
    precisions = [_average_precision(truth[:, k], order[:, k], groups, n_groups) for k in np.flatnonzero(labelled[0])]
    return {
        "macro_f1": (2 * hits / (labelled + tagged).clip(1)).sum(axis=1) / n_topics,
        "micro_f1": 2 * hits.sum(axis=1) / (labelled + tagged).sum(axis=1).clip(1),
        "macro_ap": np.sum(precisions, axis=0) / n_topics,
        "size_error": (np.abs(tagged - labelled) / documents.clip(1)).mean(axis=1),
    }


def _average_precision(truth: np.ndarray, order: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """The mean precision at each labelled document's score. Tied documents enter together."""
    cuts = np.unique(-order[truth])
    bins = np.searchsorted(cuts, -order)
    hits = replicates(bins[truth], len(cuts) + 1, groups[truth], n_groups)
    tagged = replicates(bins, len(cuts) + 1, groups, n_groups)
    return (hits * hits.cumsum(axis=1) / tagged.cumsum(axis=1).clip(1)).sum(axis=1) / hits.sum(axis=1).clip(1)
