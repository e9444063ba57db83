"""The clustering scores beside the package `bcubed`, and on a million documents."""

import bcubed as peer
import numpy as np

from benchmarks.common import header, row, seconds
from topicbench import metrics


def _sets(size: int, rng: np.random.Generator, more: float) -> np.ndarray:
    """32 topics of Zipf sizes: one for each document, and on average `more` further draws."""
    shares = 1 / np.arange(1, 33) / (1 / np.arange(1, 33)).sum()
    return np.eye(32, dtype=bool)[rng.choice(32, size, p=shares)] | (rng.random((size, 32), np.float32) < more * shares)


def _as_lists(array: np.ndarray) -> list[set[int]]:
    return [set(np.flatnonzero(own).tolist()) for own in array]


def main() -> None:
    rng = np.random.default_rng(0)
    labels, clusters = (_as_lists(_sets(3000, rng, 0.5)) for _ in range(2))
    by_number = dict(enumerate(clusters)), dict(enumerate(labels))
    ours = seconds(lambda: metrics.bcubed(labels, clusters), 7)
    theirs = seconds(lambda: (peer.precision(*by_number), peer.recall(*by_number)))
    header("BCubed", "Ours (s)", "Package bcubed (s)", "Ratio")
    row("3,000 documents", ours, theirs, f"{theirs / ours:,.0f}×")
    scores = (metrics.bcubed, metrics.overlapping_nmi, metrics.stochastic_nmi)
    metrics.stochastic_nmi(labels, clusters)  # compiles
    header("A million documents, 32 topics", *(f"{score.__name__} (s)" for score in scores))
    for more in (0.5, 1.5):
        sides = _sets(10**6, rng, more), _sets(10**6, rng, more)
        row(
            f"{sides[0].sum(axis=1).mean():.1f} topics each",
            *(seconds(lambda score=score, sides=sides: score(*sides)) for score in scores),
        )
