"""A baseline: what a fixed study gave, in a form that can be read, diffed and committed."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ValidationError
from threadpoolctl import threadpool_limits

from topicbench.adapters.isolation.runtime import Runtime
from topicbench.analysis.label_scores import LabelScorer
from topicbench.corpus.messages import InputError, collected_notices
from topicbench.corpus.storage import digest, json_bytes, read_json, write_bytes
from topicbench.run.comparison import fit_entries
from topicbench.run.evaluation import Evaluation, repeat_orders
from topicbench.run.executors import Local
from topicbench.run.planning import planned, topic_scorer
from topicbench.run.store import Store
from topicbench.run.tuning import Entry
from topicbench.studies.schema import Study

WATCHED = ("macro_f1", "onmi", "npmi_corpus")
"""The scores in which a regression is looked for."""
_OWN_CODE = "topicbench code"


class Record(BaseModel):
    """One model on one dataset. `data` and `settings` say what it can be compared with."""

    dataset: str
    name: str
    library: str | None
    data: str
    settings: dict[str, Any]
    versions: dict[str, str] = {}
    unavailable: str | None = None
    failure: str | None = None
    scores: dict[str, list[float]] = {}
    seconds: list[float] = []
    fingerprints: list[str] = []
    top_words: dict[str, str] = {}


class Baseline(BaseModel):
    study: dict[str, Any]
    records: list[Record]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(read_json(path))
        except ValidationError:
            raise InputError(f"{path} is not a baseline. Make one with `topicbench regress record`.") from None

    def write(self, path: Path) -> None:
        text = json_bytes(self.model_dump(exclude_defaults=True)).decode()
        # A list of numbers or fingerprints reads better on one line.
        flat = re.sub(
            r'\[\n(?: *(?:-?[\d.e-]+|"[0-9a-f]{8}"),?\n)+ *\]', lambda found: json.dumps(json.loads(found[0])), text
        )
        write_bytes(path, flat.encode())


def measure(study: Study, runtimes: Mapping[str, Runtime] | None = None) -> list[Record]:
    """Fit the study afresh, in a store that is thrown away."""
    with (
        collected_notices(),
        threadpool_limits(1),
        tempfile.TemporaryDirectory(prefix="topicbench-") as folder,
        closing(Local(study.jobs, runtimes)) as executor,
    ):
        datasets, entries = planned(study)
        store = Store(Path(folder), executor, study)
        store.provide(entry.variant.model for entry in entries)
        scorers = {dataset.name: topic_scorer(dataset, study, None, None) for dataset in datasets}
        fit_entries([entry for entry in entries if entry.variant.model in store.versions], store, scorers)
        return [_record(entry, Evaluation(entry.dataset, store, scorers[entry.dataset.name])) for entry in entries]


def _record(entry: Entry, evaluation: Evaluation) -> Record:
    dataset, variant, store = entry.dataset, entry.variant, evaluation.store
    study, labels = store.study, dataset.documents.labels
    reading = dataset.spec.model_dump(include={"language", "normalise", "stop_words", "min_count", "length_filter"})
    record = Record(
        dataset=dataset.name,
        name=variant.name,
        library=variant.adapter.library,
        data=digest(
            dataset.documents.texts, dataset.codebook, *([labels.names, labels.rows, labels.matrix] if labels else [])
        ),
        settings=reading
        | study.model_dump(include={"topics", "assign", "calibrate", "tune"})
        | variant.model_dump(exclude={"name"}),
        unavailable=store.unavailable.get(variant.model),
    )
    record.settings = {key: value for key, value in record.settings.items() if value}
    if record.unavailable:
        return record
    record.versions = {
        name: version for name, version in store.versions[variant.model].items() if name != _OWN_CODE
    } | dataset.normaliser.libraries()
    if dataset.scored:
        evaluation.label_scorer = LabelScorer(
            dataset.scored, dataset.seeds.names, study.seed, intervals=False, wanted=WATCHED
        )
    repeats = []
    for order in repeat_orders(entry, store):
        if result := evaluation.scored(order, variant.name):
            tagger, tags, scores = result
            repeats.append(scores)
            record.fingerprints.append(digest(np.packbits(tags.assigned))[:8])
            record.top_words = record.top_words or {
                topic: ", ".join(words[:10]) for topic, words in zip(tagger.fit.topics, tagger.fit.words, strict=True)
            }
    evaluation.score_words()
    record.failure = next(iter([*entry.failures, *(failure.cause for failure in evaluation.failures)]), None)
    record.scores = {metric: values for metric in WATCHED if (values := _column(repeats, metric, 6))}
    record.seconds = _column(repeats, "fit_seconds", 3)
    return record


def _column(repeats: Sequence[Mapping[str, np.ndarray]], metric: str, decimals: int) -> list[float]:
    return [round(float(scores[metric][0]), decimals) for scores in repeats if metric in scores]
