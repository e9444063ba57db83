"""Writing tagged rows in chunks, as CSV, xlsx, Parquet or a DataFrame."""

import datetime
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from topicbench.corpus.cells import as_text
from topicbench.corpus.messages import InputError
from topicbench.corpus.spreadsheet import guarded
from topicbench.corpus.storage import atomic
from topicbench.run.exports import guarded_column

Write = Callable[[list[Sequence[Any]]], None]
"""Takes a chunk as a list of columns. Scores are numpy arrays; the input's columns are sequences of cells."""

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767


@contextmanager
def open_writer(out: Path, names: list[str], types: list[Any], *, raw: bool) -> Iterator[Write]:
    """`types` are the Arrow types of the input's columns where it has any. `out` appears only when complete."""
    writers = {".csv": _csv, ".tsv": _csv, ".xlsx": _xlsx, ".parquet": _parquet}
    if out.suffix.lower() not in writers:
        raise InputError(f"--out {out}: name a .csv, .xlsx or .parquet file.")
    with atomic(out) as scratch, contextmanager(writers[out.suffix.lower()])(scratch, names, types, raw) as write:
        yield write


def _texts(cells: Sequence[Any]) -> list[str]:
    return [cell if type(cell) is str else as_text(cell) for cell in cells]


def _csv(path: Path, names: list[str], types: list[Any], raw: bool) -> Iterator[Write]:
    import pyarrow as pa
    from pyarrow.csv import WriteOptions, write_csv

    def write(columns: list[Sequence[Any]]) -> None:
        text = pa.array if raw else guarded_column
        arrays = [column if isinstance(column, np.ndarray) else text(_texts(column)) for column in columns]
        options = WriteOptions(include_header=not file.tell(), delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        write_csv(pa.table(arrays, names if raw else [*map(guarded, names)]), file, options)

    with path.open("wb") as file:
        yield write


def _parquet(path: Path, names: list[str], types: list[Any], raw: bool) -> Iterator[Write]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    writers: list[Any] = []

    def array(column: Sequence[Any], kind: Any) -> Any:
        if isinstance(column, np.ndarray):
            return column
        return pa.array(column, kind) if kind else pa.array(_texts(column), pa.string())

    def write(columns: list[Sequence[Any]]) -> None:
        kinds = [*types, *[None] * (len(columns) - len(types))]
        table = pa.table([*map(array, columns, kinds)], names)
        if not writers:
            writers.append(ParquetWriter(path, table.schema))
        writers[0].write_table(table)

    try:
        yield write
    finally:
        for writer in writers:
            writer.close()


def _xlsx(path: Path, names: list[str], types: list[Any], raw: bool) -> Iterator[Write]:
    from xlsxwriter import Workbook

    book = Workbook(path, {"constant_memory": True, "remove_timezone": True, "use_zip64": True})
    sheet = book.add_worksheet()
    patterns = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}
    formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in patterns.items()}
    row = 0

    def write(columns: list[Sequence[Any]]) -> None:
        nonlocal row
        if row + len(columns[0]) > _SHEET_ROWS or len(columns) > _SHEET_COLUMNS:
            raise InputError(
                f"A sheet holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns. Write .csv or .parquet."
            )
        lists = [
            column.astype(float).round(6).tolist() if isinstance(column, np.ndarray) else column for column in columns
        ]
        for cells in zip(*lists, strict=True):
            for column, cell in enumerate(cells):
                put(row, column, cell)
            row += 1

    def put(row: int, column: int, cell: Any) -> None:
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif isinstance(cell, int | float) and math.isfinite(cell) and abs(cell) < 1e15:
            sheet.write_number(row, column, cell)
        elif isinstance(cell, datetime.date | datetime.time):
            sheet.write_datetime(row, column, cell, next(formats[kind] for kind in formats if isinstance(cell, kind)))
        elif len(text := as_text(cell)) > _CELL_CHARACTERS:
            raise InputError(
                f"Row {row} has a text longer than a cell's {_CELL_CHARACTERS:,} characters. Write .csv or .parquet."
            )
        elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        elif text:
            sheet.write_string(row, column, text)

    try:
        write([[name] for name in names])
        sheet.freeze_panes(1, 0)
        yield write
    finally:
        book.close()
