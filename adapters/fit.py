"""A fitted model, and the one way from an adapter's output to it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from topicbench.adapters.base import Adapter, Job, Output, State, Tags
from topicbench.adapters.registry import adapter_for
from topicbench.corpus.values import Corpus, SeedSets, largest

TOP_WORDS = 20
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Fit:
    """Topic j is called `topics[j]` and is column `columns[j]` of what the adapter gives.

    `tags` has a row for every input row. `words` and `weights` are each topic's top words.
    """

    model: str
    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    seconds: float
    vocabulary: tuple[str, ...]
    topics: list[str]
    columns: list[int]
    words: list[list[str]]
    weights: list[list[float]]
    trace: list[list[float]]
    state: State
    tags: Tags

    def tag(self, corpus: Corpus) -> Tags:
        """Score documents that were cleaned to this fit's vocabulary, without refitting."""
        usable = corpus.take(corpus.usable)
        return _placed(_tag(adapter_for(self.model), self.state, usable, len(self.topics)), corpus, self.columns)

    def parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fit as JSON values and arrays."""
        facts = {name: value for name, value in vars(self).items() if name not in ("state", "tags")}
        tags = {name: array for name, array in vars(self.tags).items() if array is not None}
        return facts, tags | {f"state.{name}": array for name, array in self.state.items()}

    @classmethod
    def from_parts(cls, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        state = {name.removeprefix("state."): array for name, array in arrays.items() if name.startswith("state.")}
        tags = Tags(arrays["scores"], arrays["assigned"], arrays.get("unclipped"))
        facts = facts | {"vocabulary": tuple(facts["vocabulary"])}
        return cls(**facts, state=state, tags=tags)


def fit_model(
    adapter: Adapter,
    model: str,
    corpus: Corpus,
    seeds: SeedSets,
    *,
    n_free: int = 0,
    settings: Mapping[str, Any],
    seed: int = 1,
    versions: Mapping[str, str] | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Fit:
    """Fit on the usable documents, check what comes back, and name the topics. `seeds` must all occur."""
    job = Job(corpus.take(corpus.usable), seeds, len(seeds) + n_free, settings, seed, progress)
    adapter.warm_up()
    start = time.perf_counter()
    output = adapter.fit(job)
    tags = output.tags or _tag(adapter, output.state, job.corpus, job.n_topics)
    seconds = time.perf_counter() - start
    _validate(output, tags, job)
    columns = list(range(job.n_topics)) if adapter.ordered else _matched(output.word_weights, seeds)
    words, weights = [], []
    for column in output.word_weights.T[columns]:
        top = largest(column, TOP_WORDS, 0)
        words.append([corpus.vocabulary[word] for word in top])
        weights.append(column[top].tolist())
    names = (f"free {number}" for number in range(1, 2 * job.n_topics + 1))
    topics = [*seeds.names, *(name for name in names if name not in seeds.names)][: job.n_topics]
    trace = np.asarray(output.trace, float).tolist()
    tags = _placed(tags, corpus, columns)
    return Fit(
        model,
        settings,
        versions or {},
        seconds,
        corpus.vocabulary,
        topics,
        columns,
        words,
        weights,
        trace,
        output.state,
        tags,
    )


def _tag(adapter: Adapter, state: State, corpus: Corpus, n_topics: int) -> Tags:
    size, step = len(corpus.tokens), max(1, _CELLS_AT_ONCE // n_topics)
    if not size:
        return Tags(np.zeros((0, n_topics), np.float32), np.zeros((0, n_topics), bool))
    parts = [
        adapter.tag(state, corpus.take(np.arange(start, min(start + step, size)))) for start in range(0, size, step)
    ]
    unclipped = None if parts[0].unclipped is None else np.concatenate([part.order for part in parts])
    return Tags(
        np.concatenate([part.scores for part in parts]), np.concatenate([part.assigned for part in parts]), unclipped
    )


def _placed(tags: Tags, corpus: Corpus, columns: list[int]) -> Tags:
    return spread_tags(tags, len(corpus.tokens), corpus.usable, columns)


def spread_tags(tags: Tags, n_rows: int, rows: Any, columns: list[int]) -> Tags:
    """These columns of `tags`, at these rows of a longer table. All else, and column -1, is unassigned."""

    def spread(values: np.ndarray, kind: type, nothing: Any) -> np.ndarray:
        out: np.ndarray = np.full((n_rows, len(columns)), nothing, kind)
        if len(values):
            out[rows] = np.take(values, columns, axis=1)
        out[:, np.array(columns) < 0] = nothing
        return out

    unclipped = None if tags.unclipped is None else spread(tags.unclipped, np.float32, np.finfo(np.float32).min)
    return Tags(spread(tags.scores, np.float32, 0), spread(tags.assigned, bool, False), unclipped)


def _validate(output: Output, tags: Tags, job: Job) -> None:
    by_document = (len(job.corpus.tokens), job.n_topics)
    for what, values, shape in (
        ("word weights", output.word_weights, (job.n_words, job.n_topics)),
        ("document scores", tags.scores, by_document),
        ("document ranks", tags.order, by_document),
        ("assignments", tags.assigned, by_document),
    ):
        if values.shape != shape:
            raise ValueError(f"The model's {what} have shape {values.shape}, not {shape}.")
        if not np.isfinite(values).all():
            raise ValueError(f"The model's {what} are not all finite.")
    if tags.scores.min() < 0 or tags.scores.max() > 1.0001:
        raise ValueError("The model's document scores are not all between 0 and 1.")
    if not all(
        np.isfinite(array).all()
        for array in (np.asarray(output.trace), *output.state.values())
        if array.dtype.kind == "f"
    ):
        raise ValueError("The model's parameters or objective are not all finite.")


def _matched(word_weights: np.ndarray, seeds: SeedSets) -> list[int]:
    """For each seed set a topic, one to one, with the most seed-word mass in all; then the other topics."""
    from scipy.optimize import linear_sum_assignment

    shares = word_weights / word_weights.sum(axis=0).clip(1e-300)
    mass = np.array([shares[list(words)].sum(axis=0) for words in seeds.words]).reshape(len(seeds), shares.shape[1])
    matched = linear_sum_assignment(mass, maximize=True)[1].tolist()
    return matched + [k for k in range(shares.shape[1]) if k not in matched]
