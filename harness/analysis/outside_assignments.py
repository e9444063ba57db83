"""`score --assignments`: tags that another tool made."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.analysis.label_scores import LabelScorer
from topicbench.analysis.statistics import estimate
from topicbench.corpus.cells import as_text
from topicbench.corpus.documents import note_id
from topicbench.corpus.labels import LABEL_NAMES, LIKELY_NAMES, LabelReader
from topicbench.corpus.messages import InputError, listed
from topicbench.corpus.source import Source
from topicbench.corpus.spreadsheet import unguarded
from topicbench.corpus.table import ID_NAMES, Table, open_table

_TAG_NAMES = (*LIKELY_NAMES, "clusters", "cluster", "predicted", "prediction", "assignments", "assignment")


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
