"""Whether fits have converged, and whether repeats find the same topics."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from topicbench.models.driver import late_gain

_FEWEST_POINTS = 8
PLATEAU = 0.005


def worst_gain(traces: Sequence[Sequence[Sequence[float]]]) -> float | None:
    """The largest `late_gain` among the traces that are long enough to have one."""
    return max((late_gain(trace) for trace in traces if len(trace) >= _FEWEST_POINTS), default=None)


def geweke(trace: Sequence[Sequence[float]]) -> float | None:
    """Geweke's (1992) z on the trace's second half: its first tenth against its last half.

    The variance of a mean is that of an AR(1) process fitted to the last half.
    """
    values = np.array([value for _, value in trace[len(trace) // 2 :]])
    if len(values) < _FEWEST_POINTS:
        return None
    early, late = values[: max(1, len(values) // 10)], values[len(values) // 2 :]
    centred = late - late.mean()
    if not centred.any():
        return None
    memory = np.clip(centred[1:] @ centred[:-1] / (centred @ centred), 0, 0.95)
    variance = late.var(ddof=1) * sum(min(1, (1 + memory) / (1 - memory) / len(part)) for part in (early, late))
    return float((early.mean() - late.mean()) / np.sqrt(variance))


def stability(repeats: Sequence[Sequence[Sequence[str]]]) -> float | None:
    """The mean Jaccard overlap of top ten words between repeats, with topics matched one to one."""
    from scipy.optimize import linear_sum_assignment

    tops = [[set(words[:10]) for words in topics if words] for topics in repeats]
    overlaps = []
    for first, second in combinations(filter(None, tops[:10]), 2):
        overlap = np.array([[len(a & b) / len(a | b) for b in second] for a in first])
        overlaps.append(overlap[linear_sum_assignment(overlap, maximize=True)].mean())
    return float(np.mean(overlaps)) if overlaps else None
