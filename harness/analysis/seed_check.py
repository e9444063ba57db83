"""`seeds check`: how well a codebook meets the documents."""

import difflib
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicbench.corpus.codebook import Codebook
from topicbench.corpus.documents import Documents
from topicbench.corpus.messages import InputError
from topicbench.corpus.normalise import Normaliser
from topicbench.corpus.pipeline import clean, seed_term, why_missing
from topicbench.corpus.values import Corpus, SeedSets
from topicbench.run.dataset import read_inputs, text_settings
from topicbench.studies.loading import load_study

_RARE_DOCUMENTS, _RARE_SHARE = 10, 0.002


@dataclass(frozen=True)
class SeedCheck:
    """`seeds` has a row for each seed, and `topics` one for each topic. `unreached` is a share of the comments."""

    seeds: Any
    topics: Any
    unreached: float


def cleaned_inputs(
    documents: Any, seeds: Any, **options: Any
) -> tuple[Documents, Codebook, Corpus, SeedSets, Normaliser]:
    specs = load_study(documents, seeds, models="keyword", **options).datasets
    if len(specs) > 1:
        raise InputError("Give one dataset at a time.")
    read, codebook = read_inputs(specs[0])
    settings = text_settings(specs[0])
    return read, codebook, *clean(read.texts, codebook, settings, specs[0].name), settings.normaliser


def check_seeds(documents: Any, seeds: Any = None, **options: Any) -> SeedCheck:
    """Count each seed and topic in the documents. The options are the text options of `topicbench.compare`."""
    import pandas as pd

    _, codebook, corpus, sets, normaliser = cleaned_inputs(documents, seeds, **options)
    if not codebook:
        raise InputError("Name the codebook with --seeds. For a first draft of one: topicbench seeds suggest.")
    present = corpus.tokens.presence(len(corpus.vocabulary))
    counts = dict(
        zip(corpus.vocabulary, np.bincount(present.indices, minlength=present.shape[1]).tolist(), strict=True)
    )
    terms = {topic: [seed_term(entry, normaliser) for entry in entries] for topic, entries in codebook.items()}
    others = sorted(counts.keys() - {term for own in terms.values() for term in own})
    rows = []
    for topic, entries in codebook.items():
        for entry, term in zip(entries, terms[topic], strict=True):
            found = counts.get(term, 0)
            near = difflib.get_close_matches(
                term, [word for word in others if word[0] == term[:1]], 3, 0.85 if found else 0.75
            )
            shared = [other for other, own in terms.items() if other != topic and term and term in own]
            rows.append(
                (
                    topic,
                    entry,
                    term,
                    found,
                    "" if found else why_missing(term),
                    ", ".join(f"{word} ({counts[word]})" for word in near),
                    ", ".join(shared),
                )
            )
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
