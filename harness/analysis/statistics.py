"""Intervals and paired tests that cover both the randomness of fits and the sampling of labelled documents."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.05

Sample = Sequence[np.ndarray]
"""One score of one model: for each dataset, repeats × (all documents, then without each group)."""


class Uncertain(NamedTuple):
    """A mean, with the independent parts of its variance and their degrees of freedom."""

    mean: float
    parts: list[tuple[float, int]]

    @property
    def error(self) -> float:
        return float(np.sqrt(sum(variance for variance, _ in self.parts)))

    @property
    def freedom(self) -> float:
        """By Welch and Satterthwaite."""
        return self.error**4 / sum(variance**2 / freedom for variance, freedom in self.parts)

    def interval(self) -> tuple[float, float] | None:
        if not self.parts:
            return None
        half = float(stdtrit(self.freedom, 1 - LEVEL / 2)) * self.error if self.error > 1e-12 else 0.0
        return self.mean - half, self.mean + half

    def p_value(self) -> float:
        """Two-sided, against a true mean of 0. With no way to know the variance, nothing is shown."""
        if not self.parts or abs(self.mean) < 1e-12:
            return 1.0
        return float(2 * stdtr(self.freedom, -abs(self.mean) / self.error)) if self.error > 1e-12 else 0.0


def estimate(first: Sample, second: Sample | None = None) -> Uncertain:
    """The mean over datasets of a score, or of its difference from another model's on the same documents."""
    means, parts = [], []
    for sides in zip(first, *([second] if second is not None else []), strict=True):
        replicates = sides[0].mean(axis=0) - (sides[1].mean(axis=0) if len(sides) > 1 else 0)
        means.append(replicates[0])
        parts += [(side[:, 0].var(ddof=1) / len(side), len(side) - 1) for side in sides if len(side) > 1]
        if (groups := len(replicates) - 1) > 1:
            parts.append(((groups - 1) * replicates[1:].var(), groups - 1))
    return Uncertain(float(np.mean(means)), [(variance / len(means) ** 2, freedom) for variance, freedom in parts])


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's adjustment, which bounds the chance of any false finding in the family."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def reliably_below(samples: Mapping[str, Sample], direction: int) -> dict[str, list[str]]:
    """For each model, the others that are reliably better.

    The family is all pairs, since which model comes out best is itself a matter of chance.
    """
    pairs = list(combinations(samples, 2))
    differences = [estimate(samples[first], samples[second]) for first, second in pairs]
    better: dict[str, list[str]] = {name: [] for name in samples}
    for pair, difference, p in zip(pairs, differences, holm([each.p_value() for each in differences]), strict=True):
        if p < LEVEL:
            winner, loser = pair if difference.mean * direction > 0 else pair[::-1]
            better[loser].append(winner)
    return better
