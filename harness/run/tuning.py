"""Choosing settings by grid search."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from topicbench.adapters.base import Adapter
from topicbench.adapters.fit import Fit
from topicbench.analysis.catalogue import LABEL_METRICS, METRICS
from topicbench.analysis.label_scores import LabelScorer
from topicbench.analysis.tagger import Tagger
from topicbench.analysis.topic_scores import TopicScorer
from topicbench.corpus.messages import InputError, notice
from topicbench.corpus.values import Corpus
from topicbench.run.dataset import Dataset, FitData, derived_seed
from topicbench.run.executors import Order
from topicbench.run.store import Store
from topicbench.studies.schema import Variant
from topicbench.studies.variants import overridden

_HELD_OUT = 0.1


@dataclass
class Entry:
    """One model on one dataset. `tuned` holds the settings that the search chose."""

    dataset: Dataset
    variant: Variant
    objective: str | None = None
    tuned: dict[str, Any] = field(default_factory=dict)
    edges: list[str] = field(default_factory=list)
    trials: list[tuple[dict[str, Any], float]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, Any]:
        return overridden(self.variant.settings, self.tuned)


def tune(entries: list[Entry], store: Store, scorers: dict[str, TopicScorer]) -> None:
    """Fit each point of each grid once, and keep the best in its entry."""
    searches = []
    for entry in entries:
        entry.objective = _objective(entry, store)
        if entry.objective:
            data, *halves = _held_out(entry.dataset, store.study.seed) if entry.objective == "heldout" else (None,)
            grid = entry.variant.grid or {}
            points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
            orders = [
                store.order(entry.dataset, entry.variant, overridden(entry.variant.settings, point), 0, data)
                for point in points
            ]
            searches.append((entry, points, orders, halves))
    store.fit((order for _, _, orders, _ in searches for order in orders), "Tuning")
    for entry, points, orders, halves in searches:
        _choose(entry, points, orders, halves, store, scorers[entry.dataset.name])


def _objective(entry: Entry, store: Store) -> str | None:
    dataset, variant, adapter = entry.dataset, entry.variant, entry.variant.adapter
    objective = store.study.objective_of(variant)
    if objective in LABEL_METRICS and dataset.tuning is None:
        raise InputError(f"{dataset.name} has no labels, which tuning by {objective} needs.")
    no_likelihood = objective == "heldout" and type(adapter).log_probabilities is Adapter.log_probabilities
    if no_likelihood or (objective == "objective" and not adapter.objective):
        notice(
            f"{variant.name} has no {'held-out likelihood' if no_likelihood else 'objective of its own'}, and is not "
            "tuned."
        )
        return None
    return objective


def _held_out(dataset: Dataset, seed: int) -> tuple[FitData, Corpus, Corpus]:
    """Document completion: data without a tenth of the documents, then every other word of those, and the rest."""
    data = dataset.without_text
    tokens, rng = data.corpus.tokens, np.random.default_rng(derived_seed(seed, "held out"))
    rows = rng.permutation(np.flatnonzero(tokens.lengths > 1))
    out = np.zeros(len(tokens), bool)
    out[rows[: max(1, round(len(rows) * _HELD_OUT))]] = True
    held = tokens.take(np.flatnonzero(out))
    even = held.places() % 2 == 0
    seen, hidden = (replace(data.corpus, tokens=held.where(half)) for half in (even, ~even))
    return FitData(data.corpus.take(np.flatnonzero(~out)), data.seeds), seen, hidden


def _choose(
    entry: Entry,
    points: list[dict[str, Any]],
    orders: list[Order],
    halves: list[Any],
    store: Store,
    topics: TopicScorer,
) -> None:
    dataset, objective = entry.dataset, entry.objective
    assert objective

    def value(fit: Fit) -> float:
        if objective == "objective":
            return fit.trace[-1][1] if fit.trace else np.nan
        if objective == "heldout":
            return float(np.mean(np.asarray(entry.variant.adapter.log_probabilities(fit.state, *halves))))
        if objective == "npmi":
            return topics.npmi(fit.words)
        assert dataset.tuning is not None
        tagger = Tagger.of(fit, dataset, store.study.assign)
        scorer = LabelScorer(dataset.tuning, dataset.seeds.names, store.study.seed, intervals=False, wanted=[objective])
        return float(scorer(tagger.finish(fit.tags, dataset.corpus)).get(objective, [np.nan])[0])

    for point, order in zip(points, orders, strict=True):
        if (fit := store.load(order)) is None:
            entry.failures.append(f"while tuning, at {point}: {store.failed[order.out]}")
        elif np.isfinite(score := value(fit)):
            entry.trials.append((point, score))
    place = f"{dataset.name}: {entry.variant.name}"
    if not entry.trials:
        notice(f"{place} has no value of {objective} anywhere on its grid, and is not tuned.")
        entry.objective = None
        return
    direction = METRICS[objective].direction if objective in METRICS else 1
    entry.tuned = max(entry.trials, key=lambda trial: direction * trial[1])[0]
    for key, values in (entry.variant.grid or {}).items():
        numbers = [number for number in values if isinstance(number, int | float)]
        if len(numbers) > 1 and entry.tuned[key] in (min(numbers), max(numbers)):
            entry.edges.append(key)
    if entry.edges:
        found = ", ".join(f"{key} = {entry.tuned[key]:g}" for key in entry.edges)
        notice(f"{place}: the best {found} lies on the grid's edge. A wider grid may do better.")
