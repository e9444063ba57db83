"""`seeds check`: how well a codebook meets the documents."""

import difflib
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicbench.corpus.codebook import Codebook
from topicbench.corpus.messages import InputError
from topicbench.corpus.normalise import Normaliser
from topicbench.corpus.pipeline import clean, seed_term, why_missing
from topicbench.corpus.values import Corpus, SeedSets
from topicbench.run.dataset import read_inputs, text_settings
from topicbench.studies.loading import load_study
from topicbench.studies.schema import DatasetSpec

_RARE_DOCUMENTS, _RARE_SHARE = 10, 0.002


@dataclass(frozen=True)
class SeedCheck:
    """`seeds` has a row for each seed, and `topics` one for each topic. `unreached` is a share of the comments."""

    seeds: Any
    topics: Any
    unreached: float


def one_dataset(documents: Any, seeds: Any, **options: Any) -> DatasetSpec:
    specs = load_study(documents, seeds, models="keyword", **options).datasets
    if len(specs) > 1:
        raise InputError("Give one dataset at a time.")
    return specs[0]


def cleaned(spec: DatasetSpec) -> tuple[Codebook, Corpus, SeedSets, Normaliser]:
    documents, codebook = read_inputs(spec)
    settings = text_settings(spec)
    return codebook, *clean(documents.texts, codebook, settings, spec.name), settings.normaliser


def check_seeds(documents: Any, seeds: Any = None, **options: Any) -> SeedCheck:
    """Count each seed and topic in the documents. The options are the text options of `topicbench.compare`."""
    import pandas as pd

    codebook, corpus, sets, normaliser = cleaned(one_dataset(documents, seeds, **options))
    if not codebook:
        raise InputError("Name the codebook with --seeds. For a first draft of one: topicbench seeds suggest.")
    present = corpus.tokens.presence(len(corpus.vocabulary))
    counts = np.bincount(present.indices, minlength=present.shape[1]).tolist()
    rows = _seed_rows(codebook, normaliser, dict(zip(corpus.vocabulary, counts, strict=True)))
    reached = present @ sets.matrix(present.shape[1]) > 0
    sizes = reached.sum(axis=0)
    topics = {
        "topic": sets.names,
        "documents": sizes,
        "share": sizes / len(reached),
        "rare": sizes < max(_RARE_DOCUMENTS, _RARE_SHARE * len(reached)),
    }
    columns = ["topic", "seed", "matches", "documents", "problem", "near_spellings", "shared_with"]
    return SeedCheck(pd.DataFrame(rows, columns=columns), pd.DataFrame(topics), float(1 - reached.any(axis=1).mean()))


def _seed_rows(codebook: Codebook, normaliser: Normaliser, counts: dict[str, int]) -> list[tuple[Any, ...]]:
    """`counts` says how many documents have each word."""
    seeds = [(topic, entry, seed_term(entry, normaliser)) for topic, entries in codebook.items() for entry in entries]
    topics_of: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for topic, _, term in seeds:
        topics_of[term][topic] = None
    by_initial = defaultdict(list)
    for word in counts.keys() - topics_of.keys():
        by_initial[word[0]].append(word)
    rows = []
    for topic, entry, term in seeds:
        found = counts.get(term, 0)
        near = difflib.get_close_matches(term, by_initial[term[:1]], 3, 0.85 if found else 0.75)
        spellings = ", ".join(f"{word} ({counts[word]})" for word in near)
        shared = ", ".join(other for other in topics_of[term] if term and other != topic)
        rows.append((topic, entry, term, found, "" if found else why_missing(term), spellings, shared))
    return rows
