"""Dirichlet-multinomial arithmetic that the samplers share."""

from typing import Any

import numpy as np
from scipy.special import digamma, gammaln

SMALLEST = 1e-10
"""The floor of a sampled or learnt prior, which keeps float32 weights clear of underflow."""


def log_rising(prior: Any, count: Any) -> Any:
    """log Γ(prior + count) − log Γ(prior)."""
    return gammaln(prior + count) - gammaln(prior)


def refit_alpha(alpha: np.ndarray, counts: np.ndarray, steps: int = 5) -> np.ndarray:
    """Minka's (2000) fixed-point steps for the prior of the rows of `counts`, under a Gamma(1.001, 1) prior."""

    def histogram(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        times = np.bincount(values)
        return np.flatnonzero(times), times[times > 0]

    def gain(prior: float, values: np.ndarray, times: np.ndarray) -> float:
        return float((times * (digamma(prior + values) - digamma(prior))).sum())

    columns = [histogram(counts[:, k]) for k in range(len(alpha))]
    lengths = histogram(counts.sum(axis=1))
    for _ in range(steps):
        gains = np.array([gain(prior, *column) for prior, column in zip(alpha, columns, strict=True)])
        alpha = (alpha * gains + 0.001) / (gain(alpha.sum(), *lengths) + 1)
    return alpha
