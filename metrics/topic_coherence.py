"""Scores of lists of top words: coherence on exact counts, coverage and diversity."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from topicbench.corpus.messages import InputError, unknown

if TYPE_CHECKING:
    from topicbench.corpus.normalise import Normaliser
    from topicbench.reference_corpus.index import Index

Topics = Sequence[Sequence[str]]

WINDOWS = {"npmi": 20, "c_npmi": 10, "c_uci": 10, "c_v": 110, "u_mass": 0}
"""The measures, each with its own window."""
_EPSILON = 1e-12


def coherence(
    topics: Topics,
    index: "Index",
    measure: str = "npmi",
    window: int | None = None,
    *,
    normaliser: "Normaliser | None" = None,
) -> list[float]:
    """One value for each topic; NaN for a topic of fewer than two distinct words.

    `npmi` follows Lau et al. (2014), the others Röder et al. (2015). `window=0` is the whole document. Words are
    looked up as they are, and `_` or a space makes a phrase. Name the `normaliser` that made them to have an
    index that was made with another refused.

    >>> from topicbench.reference_corpus import Index
    >>> coherence([["a", "b"]], Index.from_tokens([["a", "b"], ["c"]]), window=0)
    [1.0]
    """
    if measure not in WINDOWS:
        raise unknown("measure", measure, WINDOWS)
    window = WINDOWS[measure] if window is None else window
    if not (isinstance(window, int | np.integer) and 0 <= window <= 10**6):
        raise InputError(f"The window is {window!r}, but must be a whole number from 0 to 1,000,000.")
    if any(isinstance(topic, str) for topic in topics):
        raise InputError("Give each topic as a list of words.")
    if normaliser:
        index.require(normaliser)
    terms: dict[str, int] = {}
    numbered = [[terms.setdefault(word, len(terms)) for word in dict.fromkeys(topic)] for topic in topics]
    pairs: dict[tuple[int, int], int] = {}
    paired = [
        [pairs.setdefault((min(pair), max(pair)), len(pairs)) for pair in combinations(topic, 2)] for topic in numbered
    ]
    # For Lau, and for gensim's u_mass, an empty document counts too.
    overhang = measure == "npmi" or (measure == "u_mass" and window == 0)
    n, singles, together = index.count(list(terms), list(pairs), int(window), overhang=overhang)
    n = max(n, 1)
    return [
        _score(measure, singles[words] / n, together[joint] / n) if joint else float("nan")
        for words, joint in zip(numbered, paired, strict=True)
    ]


def _score(measure: str, p: np.ndarray, of_pairs: np.ndarray) -> float:
    upper = _upper(len(p))
    joint = np.diag(p)
    joint[upper] = joint[upper[::-1]] = of_pairs
    apart = np.outer(p, p)
    with np.errstate(divide="ignore", invalid="ignore"):
        if measure == "npmi":
            values = np.where(joint >= 1, 1, np.where(joint > 0, np.log(joint / apart) / -np.log(joint), 0))
        elif measure == "u_mass":  # words that the reference lacks are left out
            known = np.log((joint + _EPSILON) / p[:, None])[upper][apart[upper] > 0]
            return float(known.mean()) if len(known) else 0.0
        else:
            values = np.where(apart > 0, np.log((joint + _EPSILON) / apart), 0)
            values = values if measure == "c_uci" else values / -np.log(joint + _EPSILON)
    if measure != "c_v":
        return float(values[upper].mean())
    total = values.sum(axis=0)
    return float((values @ total / (np.linalg.norm(values, axis=1) * np.linalg.norm(total)).clip(1e-300)).mean())


@cache
def _upper(size: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(size, 1)


def coverage(topics: Topics, index: "Index") -> list[float]:
    """For each topic, the share of its words that the index has."""
    terms = list(dict.fromkeys(word for topic in topics for word in topic))
    known = dict(zip(terms, index.frequencies(terms) > 0, strict=True))
    return [float(np.mean([known[word] for word in topic])) if len(topic) else float("nan") for topic in topics]


def diversity(topics: Topics) -> float:
    """The share of distinct words among the topics' words."""
    words = [word for topic in topics for word in topic]
    return len(set(words)) / len(words) if words else float("nan")
