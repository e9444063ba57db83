"""Seeded BTM: biterms in which each seed word is confined to its own topics. docs/models.md derives it."""

from collections.abc import Sequence

import numpy as np

from topicbench.models.btm import BTM
from topicbench.models.seededlda import seed_matrix

_SHRINKAGE = 20.0
_SHARPNESS = 1.5


class SeededBTM(BTM):
    """Topic k < len(seeds) may use its own seeds and every word that is no seed. Later topics use no seed.

    A pair of seeds with no topic in common cannot arise under the model, and is left out.
    """

    def __init__(
        self,
        first: np.ndarray,
        second: np.ndarray,
        n_words: int,
        alpha: np.ndarray,
        beta: float,
        seed: int,
        seeds: Sequence[Sequence[int]],
    ) -> None:
        n_topics, n_sets = len(alpha), len(seeds)
        member = seed_matrix(seeds, n_words, n_topics)
        self.seeded = seeded = np.asarray(member.any(axis=1))
        allowed = np.pad(member, ((0, 0), (0, n_topics - n_sets))) | ~seeded[:, None]
        # Pairs without a seed start outside the seeded topics, which must then win them by their words.
        rng = np.random.default_rng([seed, 1])
        start = rng.integers(n_sets if n_topics > n_sets else 0, n_topics, size=len(first), dtype=np.int16)
        home = member.argmax(axis=1)
        for words in (first, second):
            start = np.where(seeded[words], home.astype(np.int16)[words], start)
        clashing = np.flatnonzero(seeded[first] & seeded[second])
        for part in np.array_split(clashing, 1 + len(clashing) * n_sets // 10**7):
            common = member[first[part]] & member[second[part]]
            start[part] = np.where(common.any(axis=1), common.argmax(axis=1), -1)
        keep = start >= 0
        super().__init__(first[keep], second[keep], n_words, alpha, beta, seed, allowed=allowed, start=start[keep])

    def evidence(self, phi: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """Words × topics, from 0 to 1: how far p(topic | word) rises above that of the average word.

        A rare word is shrunk towards the average. Seeds get 0: their weight is not learnt.
        """
        counts = phi * theta * 2 * len(self.sites) * ~self.seeded[:, None]
        usual = counts.sum(axis=0) / max(counts.sum(), 1e-300)
        shares = (counts + _SHRINKAGE * usual) / (counts.sum(axis=1, keepdims=True) + _SHRINKAGE)
        return ((shares - usual) / (1 - usual).clip(1e-9)).clip(0, 1) ** _SHARPNESS
