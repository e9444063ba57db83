"""`score --topics`: topic lists that another tool made."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from topicbench.analysis.topic_scores import TopicScorer, check_search, default_search
from topicbench.corpus.cells import as_text
from topicbench.corpus.codebook import read_codebook
from topicbench.corpus.messages import InputError, unknown
from topicbench.corpus.normalise import Form, Normaliser
from topicbench.corpus.pipeline import seed_term
from topicbench.corpus.source import Source, open_text
from topicbench.corpus.table import Table, open_table
from topicbench.metrics.topic_coherence import WINDOWS
from topicbench.reference_corpus.installed import find_reference


def score_topics(
    topics: Any,
    *,
    reference: str | Path | None = None,
    measures: Sequence[str] = ("npmi",),
    top: int = 10,
    search: str | None = None,
    language: str | None = None,
    normalise: Form | None = None,
) -> Any:
    """A DataFrame with a row for each topic. Words go through the reference's normaliser first.

    `topics` is a list of word lists, `{name: words}`, a text file with a topic on each line, or a table that is laid
    out as a codebook.
    """
    import pandas as pd

    for measure in set(measures) - WINDOWS.keys():
        raise unknown("measure", measure, WINDOWS)
    if top < 2:
        raise InputError("--top must be 2 or more.")
    named = _read_topics(topics)
    normaliser = Normaliser(language or "en", normalise or "lemma")
    index = find_reference(None if reference is None else str(reference), normaliser)
    if index and (own := index.normaliser):
        normaliser = Normaliser(language or own.language, normalise or own.form)
        index.require(normaliser)
    search = search or default_search(index)
    check_search(search, index)
    if not index and search == "none":
        raise InputError(
            f"Coherence needs a --reference. To install one: topicbench reference get wikipedia-{normaliser.language}"
        )
    words = [list(dict.fromkeys(seed_term(word, normaliser) or word for word in own[:top])) for own in named.values()]
    scorer = TopicScorer(normaliser, index, search, measures=[measure for measure in measures if measure != "npmi"])
    frame = pd.DataFrame({"topic": list(named), "words": [", ".join(own) for own in words], **scorer.by_topic(words)})
    frame.attrs = {"reference": scorer.describe_reference(), "search": scorer.describe_search()}
    return frame


def _read_topics(topics: Any) -> dict[str, list[str]]:
    if isinstance(topics, str | Path) and Path(topics).suffix.lower() == ".txt" and Path(topics).is_file():
        with open_text(Source(topics)) as lines:
            topics = [line.strip() for line in lines if line.strip()]
    if isinstance(topics, list | tuple):
        topics = {str(number): words for number, words in enumerate(topics, 1)}
    if not isinstance(topics, Mapping):
        table = open_table(Source(topics), lambda keys: "topic" in keys)
        if table.like(["rank"]) and table.like(["word"]):  # as in topics.csv
            return _ranked_words(table)
        if table.like(["id"]) and table.like(["topics"]):
            raise InputError(f"{table.place} holds assignments, not topics. Name the labels to score by with --labels.")
    return read_codebook(Source(topics))


def _ranked_words(table: Table) -> dict[str, list[str]]:
    naming, word, rank = (
        table.like(["dataset", "model", "repeat", "topic"]),
        *(table.like([name])[0] for name in ("word", "rank")),
    )
    topics: dict[str, list[tuple[float, str]]] = {}
    for number, cells in table.rows:
        if not re.fullmatch(r"\d+", place := as_text(cells[rank]).strip()):
            raise InputError(f"{table.place}, row {number}: the rank {place!r} is not a whole number.")
        topics.setdefault(" ".join(as_text(cells[i]) for i in naming), []).append((int(place), as_text(cells[word])))
    return {name: [word for _, word in sorted(ranked)] for name, ranked in topics.items()}
