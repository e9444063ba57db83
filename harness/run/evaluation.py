"""Scoring one dataset's fits, one in memory at a time."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.analysis import supervised
from topicbench.analysis.catalogue import METRICS
from topicbench.analysis.description import describe_dataset, describe_topics
from topicbench.analysis.diagnostics import geweke, stability, worst_gain
from topicbench.analysis.label_scores import LabelScorer
from topicbench.analysis.statistics import Sample, estimate, reliably_below
from topicbench.analysis.tagger import Tagger
from topicbench.analysis.topic_scores import TopicScorer, Words
from topicbench.findings import DatasetFindings, Estimate, Failure, ModelFindings, SweepFindings
from topicbench.run.dataset import Dataset, derived_seed
from topicbench.run.executors import Order
from topicbench.run.exports import write_assignments
from topicbench.run.folder import Folder
from topicbench.run.store import Store
from topicbench.run.tuning import Entry
from topicbench.studies.schema import Sweep
from topicbench.studies.variants import overridden

Scores = dict[str, np.ndarray]
"""Each score of one fit: on all labelled documents, then without each group of them."""


def repeat_orders(entry: Entry, store: Store) -> list[Order]:
    return [
        store.order(entry.dataset, entry.variant, entry.settings, repeat + 1) for repeat in range(store.study.repeats)
    ]


def sweep_orders(entry: Entry, store: Store) -> Iterator[tuple[Sweep, list[Order]]]:
    for sweep in store.study.sweeps:
        if sweep.model == entry.variant.name:
            points = (overridden(entry.settings, {sweep.setting: value}) for value in sweep.values)
            yield sweep, [store.order(entry.dataset, entry.variant, settings, 1) for settings in points]


@dataclass
class Evaluation:
    """`scores` is by model, then by repeat. `topic_rows` are those of topics.csv."""

    dataset: Dataset
    store: Store
    topic_scorer: TopicScorer
    scores: dict[str, dict[int, Scores]] = field(default_factory=dict)
    topic_rows: list[tuple[Any, ...]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    def __post_init__(self) -> None:
        labels = self.dataset.scored
        self.label_scorer = LabelScorer(labels, self.dataset.seeds.names, self.store.study.seed) if labels else None
        self._waiting: list[tuple[Words, Scores]] = []

    def scored(self, order: Order, name: str, repeat: int | None = None) -> tuple[Tagger, Tags, Scores] | None:
        """A fit's tags and scores, or None if it failed. Those of its words are added by `score_words`."""
        dataset = self.dataset
        if (fit := self.store.load(order)) is None:
            self.failures.append(
                Failure(
                    kind="failed", model=name, dataset=dataset.name, repeat=repeat, cause=self.store.failed[order.out]
                )
            )
            return None
        tagger = Tagger.of(fit, dataset, self.store.study.assign).calibrated(dataset)
        tags = tagger.finish(fit.tags, dataset.corpus)
        scores = self.label_scorer(tags) if self.label_scorer else {}
        scores |= {"assigned": np.array([tags.assigned.any(axis=1).mean()]), "fit_seconds": np.array([fit.seconds])}
        self._waiting.append((fit.words, scores))
        return tagger, tags, scores

    def score_words(self) -> None:
        """All fits at once, so that no pair of words is counted twice and queries are announced together."""
        for (_, scores), more in zip(
            self._waiting, self.topic_scorer([words for words, _ in self._waiting]), strict=True
        ):
            scores |= {name: np.array([value]) for name, value in more.items()}
        self._waiting = []

    def run(self, entries: list[Entry], folder: Folder) -> DatasetFindings:
        found = describe_dataset(self.dataset)
        swept = []
        for entry in entries:
            if model := self._model(entry, folder):
                found.models[entry.variant.name] = model
            for sweep, orders in sweep_orders(entry, self.store):
                points = [(value, self._swept(order, sweep)) for value, order in zip(sweep.values, orders, strict=True)]
                swept.append((sweep, entry.variant.adapter.objective, points))
        self.score_words()
        for sweep, objective, points in swept:
            plain = [
                (value, {name: float(values[0]) for name, values in scores.items()})
                for value, scores in points
                if scores
            ]
            found.sweeps.append(
                SweepFindings(model=sweep.model, setting=sweep.setting, objective=objective, points=plain)
            )
        if self.label_scorer:
            found.reference_points = self.label_scorer.reference_points()
            if self.store.study.supervised and self.label_scorer.truth.any():
                found.models[supervised.NAME] = self._supervised(self.label_scorer)
        for name, estimates in summarise([self]).items():
            found.models[name].scores = estimates
        found.reference, found.search = (self.topic_scorer.describe_reference(), self.topic_scorer.describe_search())
        return found

    def _model(self, entry: Entry, folder: Folder) -> ModelFindings | None:
        dataset, name, adapter = self.dataset, entry.variant.name, entry.variant.adapter
        self.failures += [
            Failure(kind="failed", model=name, dataset=dataset.name, cause=cause) for cause in entry.failures
        ]
        model, words, traces = None, [], []
        for repeat, order in enumerate(repeat_orders(entry, self.store), 1):
            if not (result := self.scored(order, name, repeat)):
                continue
            tagger, tags, self.scores.setdefault(name, {})[repeat] = result
            fit = tagger.fit
            words.append(fit.words)
            traces.append(fit.trace)
            for topic, at in zip(tagger.topics, tagger.positions, strict=True):
                ranked = zip(fit.words[at], fit.weights[at], strict=True) if at >= 0 else ()
                self.topic_rows += [
                    (dataset.name, name, repeat, topic, rank, *pair) for rank, pair in enumerate(ranked, 1)
                ]
            if model is None:
                with folder.writing(f"assignments/{dataset.name}/{name}.csv") as path:
                    write_assignments(path, dataset.documents.ids, tagger.topics, tags)
                with folder.writing(f"models/{dataset.name}/{name}.npz") as path, path.open("wb") as file:
                    tagger.write(file)
                model = ModelFindings(
                    model=entry.variant.model,
                    settings=entry.settings,
                    tuned_by=entry.objective,
                    tuned=list(entry.tuned),
                    edges=entry.edges,
                    topics=describe_topics(dataset, tagger, tags),
                    objective=adapter.objective,
                    trace=fit.trace[:: max(1, len(fit.trace) // 200)],
                    geweke=geweke(fit.trace) if "iterations" in adapter.settings else None,
                    citations=list(adapter.citations),
                )
        if model:
            model.stability = stability(words)
            model.late_gain = worst_gain(traces)
        return model

    def _swept(self, order: Order, sweep: Sweep) -> Scores:
        if not (result := self.scored(order, sweep.model)):
            return {}
        tagger, _, scores = result
        if tagger.fit.trace:
            scores["objective"] = np.array(tagger.fit.trace[-1][1:])
        return scores

    def _supervised(self, scorer: LabelScorer) -> ModelFindings:
        study = self.store.study
        for repeat in range(1, study.repeats + 1):
            start = time.perf_counter()
            tags = supervised.cross_validated(
                self.dataset.corpus, scorer.labels.rows, scorer.truth, derived_seed(study.seed, supervised.NAME, repeat)
            )
            seconds = {"fit_seconds": np.array([time.perf_counter() - start])}
            self.scores.setdefault(supervised.NAME, {})[repeat] = scorer.of_labelled(tags) | seconds
        return ModelFindings(model=supervised.NAME, read_labels=True)

    def sample(self, name: str, metric: str) -> np.ndarray | None:
        rows = [scores[metric] for scores in self.scores.get(name, {}).values() if metric in scores]
        return np.array(rows) if rows else None


def summarise(evaluations: list[Evaluation]) -> dict[str, dict[str, Estimate]]:
    """Each model's scores as means over these datasets, where it has them on all."""
    found: dict[str, dict[str, Estimate]] = {}
    for metric, about in METRICS.items():
        arrays = {
            name: [evaluation.sample(name, metric) for evaluation in evaluations] for name in evaluations[0].scores
        }
        samples: Mapping[str, Sample] = {
            name: kept
            for name, own in arrays.items()
            if len(kept := [array for array in own if array is not None]) == len(own)
        }
        below = reliably_below({name: own for name, own in samples.items() if name != supervised.NAME}, about.direction)
        for name, sample in samples.items():
            mean = estimate(sample)
            found.setdefault(name, {})[metric] = Estimate(
                mean=mean.mean, interval=mean.interval(), below=below.get(name, []) * abs(about.direction)
            )
    return found
