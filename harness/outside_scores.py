"""`score`: topic lists and assignments that another tool made."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.analysis.label_scores import LabelScorer
from topicbench.analysis.statistics import estimate
from topicbench.analysis.topic_scores import TopicScorer, default_search
from topicbench.corpus.codebook import read_codebook
from topicbench.corpus.documents import note_id
from topicbench.corpus.labels import LABEL_NAMES, LIKELY_NAMES, LabelReader
from topicbench.corpus.messages import InputError, listed, unknown
from topicbench.corpus.normalise import Form, Normaliser
from topicbench.corpus.pipeline import seed_term
from topicbench.corpus.rows import Source, as_text, open_text
from topicbench.corpus.spreadsheet import unguarded
from topicbench.corpus.table import ID_NAMES, Table, open_table
from topicbench.metrics.topic_coherence import WINDOWS
from topicbench.reference_corpus.installed import find_reference
from topicbench.run.planning import check_search

_TAG_NAMES = (*LIKELY_NAMES, "clusters", "cluster", "predicted", "prediction", "assignments", "assignment")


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


def score_assignments(
    assignments: Any, labels: Any = None, *, column: str | None = None, label_column: str | None = None, seed: int = 0
) -> Any:
    """A DataFrame with a row for each score: its value, its 95% interval and the reference points.

    Both are files or DataFrames. They are joined by id where both have one, and else row by row. Without `labels`,
    they are a column of `assignments`. F1 needs the two to use the same names.
    """
    import pandas as pd

    label_table, label_ids, label_cells, reader = _read_column(
        assignments if labels is None else labels, label_column, LABEL_NAMES, "--label-column"
    )
    table, ids, cells, _ = _read_column(assignments, column, _TAG_NAMES, "--column")
    truth = reader.labels(label_cells)
    if truth is None or not truth.names:
        raise InputError(f"{label_table.place} has no labelled document.")
    if ids and label_ids:
        by_id = dict(zip(ids, cells, strict=True))
        if missing := [label_ids[row] for row in truth.rows if label_ids[row] not in by_id]:
            raise InputError(
                f"{table.place} has no row for the ids {listed(missing)}. Give unassigned documents an empty cell."
            )
        cells = [by_id.get(name, "") for name in label_ids]
    elif len(cells) != len(label_cells):
        raise InputError(
            f"{table.place} has {len(cells):,} rows and {label_table.place} {len(label_cells):,}. Give both an id "
            "column."
        )
    tagged = replace(reader, place=table.place).labels([cells[row] for row in truth.rows])
    clusters = tagged.names if tagged else ()
    topics = list(truth.names) if set(clusters) & set(truth.names) or not clusters else []
    names = [*topics, *(name for name in clusters if name not in topics)]
    assigned = np.zeros((len(truth), len(names)), bool)
    if tagged:
        assigned[tagged.rows] = tagged.columns(names)
    scorer = LabelScorer(truth, topics, seed)
    points = scorer.reference_points()
    rows = []
    for metric, values in scorer.of_labelled(Tags(assigned.astype(np.float32), assigned)).items():
        if metric != "macro_ap":  # it needs scores
            low, high = estimate([values[None]]).interval() or (np.nan, np.nan)
            rows.append(
                {"metric": metric, "value": values[0], "low": low, "high": high}
                | {name: own[metric] for name, own in points.items()}
            )
    return pd.DataFrame([*rows, {"metric": "assigned", "value": assigned.any(axis=1).mean()}])


def _read_column(
    origin: Any, name: str | None, usual: Sequence[str], option: str
) -> tuple[Table, list[str], list[str], LabelReader]:
    table = open_table(Source(origin), lambda keys: any(key in (*ID_NAMES, *usual) for key in keys))
    id_at = table.id_column(None)
    others = [i for i in range(len(table.names)) if i != id_at]
    at = table.named(name, option) if name else table.one_of(table.like(usual) or others, "topics", option)
    lines: dict[str, int] = {}
    cells = []
    for number, row in table.rows:
        if id_at is not None:
            note_id(lines, unguarded(as_text(row[id_at])), number, table.place)
        cells.append("" if at is None else unguarded(as_text(row[at])))
    return table, list(lines), cells, LabelReader(table.place, (), at)
