"""The one driver: sweeps, trace, stopping, averaging and progress.

It runs in Python and calls a kernel once per sweep, so Ctrl-C takes effect between sweeps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

_EVERY = 10
_LEAST_BURN_IN = 100
_MOST_BURN_IN = 2000
_PLATEAU = 1e-3
_MOST_SAMPLES = 100


class Chain(Protocol):
    def sweep(self) -> None: ...

    def learn_alpha(self) -> None: ...

    def log_likelihood(self) -> float: ...

    def estimates(self) -> dict[str, np.ndarray]: ...


@dataclass(frozen=True)
class Sampled:
    """Estimates averaged over late sweeps, and a trace whose rows are (sweep, log-likelihood)."""

    estimates: dict[str, np.ndarray]
    trace: np.ndarray


def sample(
    chain: Chain,
    iterations: int | None = None,
    *,
    learn_alpha: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Sampled:
    """Run exactly `iterations` sweeps and average the second half.

    Without `iterations`, burn in until the log-likelihood has levelled off, then average over half as many
    sweeps again. Alpha is learnt during burn-in only, so the averaged sweeps are one Markov chain.
    """
    burn_in = _MOST_BURN_IN if iterations is None else iterations // 2
    total = iterations or burn_in * 3 // 2
    trace: list[tuple[int, float]] = []
    sums: dict[str, np.ndarray] = {}
    sweep = samples = 0
    while sweep < total:
        chain.sweep()
        sweep += 1
        if sweep % _EVERY == 0 or sweep == total:
            trace.append((sweep, chain.log_likelihood()))
            progress(sweep / total)
            if learn_alpha and sweep <= burn_in:
                chain.learn_alpha()
            if iterations is None and _LEAST_BURN_IN <= sweep < burn_in and late_gain(trace) <= _PLATEAU:
                burn_in, total = sweep, sweep * 3 // 2
        if sweep > burn_in and (total - sweep) % max(_EVERY // 2, (total - burn_in) // _MOST_SAMPLES) == 0:
            samples += 1
            for name, value in chain.estimates().items():
                sums[name] = sums.get(name, 0) + value.astype(np.float64)
    return Sampled({name: value / samples for name, value in sums.items()}, np.array(trace))


def late_gain(trace: Sequence[Sequence[float]]) -> float:
    """The rise of the objective from the third quarter of the trace to the last, as a share of its size."""
    quarter = len(trace) // 4
    earlier, later = np.array(trace)[-2 * quarter :, 1].reshape(2, quarter).mean(axis=1)
    return float((later - earlier) / max(abs(later), 1e-12))
