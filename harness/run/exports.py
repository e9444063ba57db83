"""Tags as tables: the columns that `assignments/` and `apply` share, and CSV that stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.corpus.spreadsheet import guarded


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in row])
    return out.getvalue()


def topic_cells(assigned: np.ndarray, topics: Sequence[str]) -> list[str]:
    """For each document, the names of its topics joined by a vertical bar."""
    from topicbench.metrics.pairing import distinct_sets

    sets, of = distinct_sets(assigned)
    names = np.array(["|".join(topics[k] for k in row) for row in np.split(sets.indices, sets.indptr[1:-1])], object)
    return names[of].tolist()


def write_assignments(path: Path, ids: Sequence[str], topics: Sequence[str], tags: Tags) -> None:
    import pyarrow as pa
    from pyarrow.csv import write_csv

    columns = [
        guarded_column(ids),
        guarded_column(topic_cells(tags.assigned, topics)),
        *np.ascontiguousarray(tags.scores.T),
    ]
    write_csv(pa.table(columns, ["id", "topics", *map(guarded, topics)]), path)


def guarded_column(texts: Sequence[str | None]) -> Any:
    """`guarded` for a whole column, as an Arrow array."""
    import pyarrow as pa
    import pyarrow.compute as pc

    column = pa.array(texts, pa.large_string())
    suspect = pc.fill_null(pc.match_substring_regex(column, r"^[\s\pZ=+\-@]"), False)
    mended = [guarded(text) for text in column.filter(suspect).to_pylist()]
    return pc.replace_with_mask(column, suspect, pa.array(mended, pa.large_string())) if mended else column
