"""A dataset made ready: read, cleaned, and its labels split by what they may be used for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from topicbench.corpus.codebook import Codebook, read_codebook
from topicbench.corpus.documents import Columns, Documents, read_documents
from topicbench.corpus.example import example_codebook, example_documents
from topicbench.corpus.limits import enforce
from topicbench.corpus.messages import InputError, notice
from topicbench.corpus.normalise import Normaliser
from topicbench.corpus.pipeline import Cleaner, TextSettings, clean, report_seeds
from topicbench.corpus.public import PUBLIC, public_codebook, public_documents
from topicbench.corpus.source import Source
from topicbench.corpus.storage import digest, file_hash
from topicbench.corpus.values import Corpus, Labels, SeedSets
from topicbench.studies.inputs import FILE_KEYS
from topicbench.studies.schema import DatasetSpec, Study

_FEWEST_SCORED = 20


def derived_seed(*identity: Any) -> int:
    """A seed from 1 to 2**31 - 2**16 that depends on nothing but `identity`."""
    return 1 + int(digest(identity), 16) % (2**31 - 2**16)


def text_settings(spec: DatasetSpec) -> TextSettings:
    return TextSettings(spec.language, spec.normalise, spec.stop_words, spec.min_count, spec.length_filter)


def read_inputs(spec: DatasetSpec) -> tuple[Documents, Codebook]:
    seeds = spec.seeds
    if seeds is None and spec.builtin:
        seeds = example_codebook() if spec.builtin == "example" else public_codebook(spec.builtin)
    origin = spec.documents
    if spec.builtin:
        origin = example_documents() if spec.builtin == "example" else public_documents(spec.builtin)
    source = Source(origin, spec.encoding, spec.sheet, spec.language, spec.name)
    codebook = {} if seeds is None else read_codebook(replace(source, origin=seeds, beside=True))
    columns = Columns(spec.text_column, spec.label_column, spec.id_column)
    return read_documents(source, list(codebook), columns, spec.labels), codebook


@dataclass(frozen=True, eq=False)
class FitData:
    """All that a model sees."""

    corpus: Corpus
    seeds: SeedSets

    @cached_property
    def digest(self) -> str:
        tokens = self.corpus.tokens
        return digest(
            tokens.ids,
            tokens.offsets,
            self.corpus.vocabulary,
            self.corpus.texts,
            self.corpus.language,
            vars(self.seeds),
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    spec: DatasetSpec
    documents: Documents
    codebook: Codebook
    corpus: Corpus
    seeds: SeedSets
    n_free: int
    tuning: Labels | None
    calibration: Labels | None
    scored: Labels | None

    @classmethod
    def prepared(cls, spec: DatasetSpec, study: Study) -> Self:
        documents, codebook = read_inputs(spec)
        name = spec.name
        if not codebook and not study.topics:
            raise InputError(f"{name}: give a codebook with --seeds, or --topics K for the unsupervised models.")
        n_topics = study.topics or len(codebook)
        if n_topics < len(codebook):
            raise InputError(f"{name}: --topics {n_topics} is fewer than the codebook's {len(codebook)}.")
        enforce("documents × topics", len(documents.ids) * n_topics, name, "Compare on a sample, then use `apply`.")
        settings = text_settings(spec)
        corpus, seeds = clean(documents.texts, codebook, settings, name)
        enforce("distinct words × topics", len(corpus.vocabulary) * n_topics, name, "Raise text.min_count.")
        if codebook and not any(seeds.words):
            raise InputError(
                f"{name}: no seed word occurs in the documents. The first is {next(iter(codebook.values()))[0]!r}. "
                "Check the codebook, the text column and --language."
            )
        report_seeds(corpus, seeds, settings.normaliser, name)
        if aside := len(documents.ids) - len(corpus.usable):
            notice(f"{name}: {aside:,} of {len(documents.ids):,} documents have no usable word, and stay unassigned.")
        return cls(
            spec, documents, codebook, corpus, seeds, n_topics - len(codebook), *_split(documents.labels, study, name)
        )

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def note(self) -> str:
        if self.spec.builtin == "example":
            return "Synthetic comments from a small generator: they show the tool, not which model is best."
        return self.spec.note or (PUBLIC[self.spec.builtin].credit if self.spec.builtin else "")

    @cached_property
    def normaliser(self) -> Normaliser:
        return text_settings(self.spec).normaliser

    @cached_property
    def cleaner(self) -> Cleaner:
        return Cleaner(self.normaliser, self.corpus.vocabulary, self.spec.length_filter)

    @cached_property
    def with_text(self) -> FitData:
        return FitData(self.corpus, self.seeds.for_fitting())

    @cached_property
    def without_text(self) -> FitData:
        return FitData(replace(self.corpus, texts=()), self.seeds.for_fitting())

    def settings_for(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Settings with an alpha per topic as a table by topic name. `labels` takes the tuning split's shares."""
        alpha, topics = settings.get("alpha"), self.seeds.names
        if alpha == "labels":
            assert self.tuning is not None
            counts = self.tuning.columns(topics).sum(axis=0) + 0.5
            alpha = (0.1 * counts / counts.mean()).tolist()
        if isinstance(alpha, list):
            topics = topics or tuple(f"free {k + 1}" for k in range(self.n_free))
            if len(alpha) != len(topics):
                raise InputError(f"{name}.alpha has {len(alpha)} values, but {self.name} has {len(topics)} topics.")
            alpha = dict(zip(topics, alpha, strict=True))
        elif isinstance(alpha, dict) and alpha.keys() != set(topics):
            raise InputError(f"{name}.alpha must name exactly the topics of {self.name}: {', '.join(topics)}.")
        return dict(settings) | ({"alpha": alpha} if isinstance(alpha, dict) else {})


def _split(labels: Labels | None, study: Study, name: str) -> list[Labels | None]:
    """The labels for tuning, for calibration and for scoring. No document is in two of them."""
    if labels is None or not labels.matrix.any():
        if study.calibrate:
            raise InputError(f"{name} has no labels, which --calibrate needs.")
        return [None, None, None]
    tuning = max(1, round(len(labels) * study.tuning_share)) if study.reads_labels else 0
    spent = tuning + study.calibrate
    if spent and len(labels) - spent < _FEWEST_SCORED:
        raise InputError(
            f"{name}: tuning and --calibrate would spend {spent:,} of {len(labels):,} labelled documents. "
            f"Leave at least {_FEWEST_SCORED} for scoring."
        )
    order = np.random.default_rng(derived_seed(study.seed, "split")).permutation(len(labels))
    return [labels.take(np.sort(part)) if len(part) else None for part in np.split(order, [tuning, spent])]


def input_hashes(spec: DatasetSpec) -> dict[str, str]:
    """What identifies each input: a file's SHA-256, or a hash of a value's content."""
    hashes = {"builtin": spec.builtin} if spec.builtin else {}
    for key in FILE_KEYS:
        value = getattr(spec, key)
        if isinstance(value, str):
            if not Path(value).is_file():
                raise InputError(f"{value}: there is no such file.")
            hashes[key] = file_hash(Path(value))
        elif isinstance(value, Mapping):
            hashes[key] = digest(list(read_codebook(Source(value)).items()))
        elif value is not None:
            if not hasattr(value, "to_csv"):
                raise InputError(f"Give the {key} as a path or a DataFrame, not a {type(value).__name__}.")
            hashes[key] = digest(value.to_csv(index=False))
    return hashes
