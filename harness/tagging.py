"""`apply`: tagging new feedback with a stored fit, a chunk at a time."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from topicbench.analysis.tagger import Tagger
from topicbench.analysis.tally import Tally
from topicbench.corpus.cells import as_text
from topicbench.corpus.documents import checked_text, open_documents
from topicbench.corpus.labels import LabelReader
from topicbench.corpus.language import check_language
from topicbench.corpus.messages import InputError, listed, notice
from topicbench.corpus.progress import bar
from topicbench.corpus.source import Source
from topicbench.corpus.table import Table
from topicbench.result import Result
from topicbench.run.exports import topic_cells
from topicbench.tag_writers import open_writer

_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Tagged:
    """`sizes` has `group`, `topic`, `documents` and `share_tagged`, and with labels `size`, `low` and `high`."""

    model: str
    sizes: Any
    method: str
    """How the sizes were got."""
    documents: Any = None
    """The tagged rows as a DataFrame, unless they were written to a file."""


def apply(
    run: str | Path | Result,
    documents: Any,
    *,
    model: str | None = None,
    dataset: str | None = None,
    out: str | Path | None = None,
    by: str | None = None,
    weight: str | None = None,
    raw: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Tagged:
    """Tag a file or a DataFrame with a model of a run, by default its winner.

    The input's columns are kept, and `topics` and a score for each topic are added. `by` and `weight` name columns.
    """
    result = run if isinstance(run, Result) else Result(run)
    found, model = result.choose(model, dataset)
    tagger = Tagger.read(result.path / "models" / found.name / f"{model}.npz")
    source = Source(documents, encoding, sheet, tagger.cleaner.normaliser.language)
    if out is not None and source.path and Path(out).resolve() == source.path.resolve():
        raise InputError(f"--out {out} is the input itself. Name another file.")
    table, text_at = open_documents(source, text_column or _earlier_text_column(result, found.name, source))
    by_at, weight_at = (
        None if name is None else table.named(name, option) for name, option in ((by, "--by"), (weight, "--weight"))
    )
    # A column `topics` is more likely an earlier run's tags than labels.
    reader = LabelReader.find(
        table, tagger.codebook_topics, label_column, {text_at, by_at, weight_at, *table.like(["topics"])}
    )
    check_language(table.values(text_at), tagger.cleaner.normaliser, named=True, place=table.place)
    names = _column_names(table, tagger.topics)
    tally = Tally(tagger.topics, table.place)
    frames: list[list[Sequence[Any]]] = []
    with ExitStack() as stack:
        advance = stack.enter_context(bar("Tagging", None))
        write = (
            frames.append
            if out is None
            else stack.enter_context(open_writer(Path(out), names, _types(source), raw=raw))
        )
        while chunk := list(islice(table.rows, max(100, _CELLS_AT_ONCE // len(names)))):
            numbers, rows = zip(*chunk, strict=True)
            columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
            tags = tagger(
                [
                    checked_text(cell, table.place, number)
                    for number, cell in zip(numbers, columns[text_at], strict=True)
                ]
            )
            write([*columns, topic_cells(tags.assigned, tagger.topics), *tags.scores.T.copy()])
            tally.add(
                numbers,
                tags.assigned,
                None if by_at is None else [as_text(cell).strip() or "(empty)" for cell in columns[by_at]],
                None if weight_at is None else columns[weight_at],
                [reader.cell(*row) for row in chunk] if reader else None,
            )
            advance(len(chunk))
        sizes, method = tally.sizes(reader, found.models[model].topics, found.scored)
    return Tagged(model, sizes, method, _frame(frames, names, source) if out is None else None)


def _earlier_text_column(result: Result, dataset: str, source: Source) -> str | None:
    """The text column that the run was told of, if the new documents have it too."""
    name = next(spec.get("text_column") for spec in result.manifest["study"]["datasets"] if spec["name"] == dataset)
    try:
        return name and open_documents(source, name) and name
    except InputError:
        return None


def _column_names(table: Table, topics: list[str]) -> list[str]:
    """The input's names, then ours, which give way to any that the input already has."""
    names, renamed = list(table.names), []
    for name in ("topics", *topics):
        free = name
        while free in names or (free != name and free in topics):
            free += "_tagged" if name == "topics" else "_score"
        names.append(free)
        renamed += [free] * (free != name)
    if renamed:
        notice(f"{table.place} has columns with the names of the new ones, so those are called {listed(renamed)}.")
    return names


def _types(source: Source) -> list[Any]:
    if source.path and source.path.suffix.lower() == ".parquet":
        from pyarrow.parquet import read_schema

        return list(read_schema(source.path).types)
    if source.path is None:
        from pyarrow import from_numpy_dtype

        kinds = source.origin.dtypes
        return [
            from_numpy_dtype(kind) if isinstance(kind, np.dtype) and kind.kind in "biufM" else None for kind in kinds
        ]
    return []


def _frame(chunks: list[list[Sequence[Any]]], names: list[str], source: Source) -> Any:
    import pandas as pd

    frame = pd.concat([pd.DataFrame(dict(enumerate(columns))) for columns in chunks], ignore_index=True)
    frame.columns = names
    if source.path:
        return frame
    added = frame.iloc[:, source.origin.shape[1] :].set_axis(source.origin.index)
    return pd.concat([source.origin, added], axis=1)
