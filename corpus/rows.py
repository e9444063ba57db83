"""Any supported file or a DataFrame as a stream of numbered rows of cells."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from topicbench.corpus.cells import key
from topicbench.corpus.messages import InputError, listed, notice, unknown
from topicbench.corpus.source import DELIMITED, WORKBOOKS, Source, open_text

Row = tuple[int, Sequence[Any]]
"""A line or row number as the user's editor shows it, and the cells."""

HEAD = 50
"""A header is looked for within this many rows."""

_JSON_LINES = {".jsonl", ".ndjson"}


def read_rows(source: Source, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The rows of the table. `is_header`, given a row's keys, helps to choose a sheet or a separator."""
    path = source.path
    if path is None:
        yield from _frame_rows(source.origin)
        return
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        yield from _sheet_rows(source, is_header)
    elif suffix == ".parquet":
        yield from _parquet_rows(path)
    elif suffix in _JSON_LINES:
        yield from _json_rows(source)
    elif suffix in DELIMITED | {".txt"}:
        yield from _text_rows(source, is_header, plain=suffix == ".txt")
    else:
        raise InputError(f"{path}: cannot read this type of file. Use .csv, .tsv, .xlsx, .jsonl, .parquet or .txt.")


def _text_rows(source: Source, is_header: Callable[[list[str]], bool], *, plain: bool) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    with open_text(source) as file:
        head = list(islice(file, 4 * HEAD))
        if any("\0" in line for line in head):
            raise InputError(f"{source.place} holds zero bytes. Save it as CSV, or give --encoding utf-16-le.")
        if head and re.fullmatch(r"sep=.\s*", head[0]):  # Excel's hint
            head[0] = "\n"
        lines = chain(head, file)
        if plain and not _header_width(head[:1], "\t", is_header) > 1:
            yield 0, ["text"]
            yield from ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
            return
        separator = max("\t;,|", key=lambda mark: _fit(head, mark, is_header))
        if _fit(head, separator, is_header)[0] == 1 and not any(line.rstrip().endswith(separator) for line in head[:3]):
            separator = "\x1f"  # one column, whose commas are text
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{source.place}, line {start}: a quotation mark is not closed properly ({error}). "
                'Put the cell in quotation marks, and double those inside it: "".'
            ) from error


def _header_width(lines: list[str], separator: str, is_header: Callable[[list[str]], bool]) -> int:
    """How many cells the first header has when `lines` are split this way; 0 without a header."""
    rows = [[key(cell) for cell in cells] for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    usual = Counter(len(cells) for cells in rows if any(cells)).most_common(1)
    widths = [len(cells) for cells in rows[:HEAD] if is_header(cells)]
    return usual[0][0] if widths and usual[0][0] in widths else next(iter(widths), 0)


def _fit(lines: list[str], separator: str, is_header: Callable[[list[str]], bool]) -> tuple[int, int, bool]:
    """How well a separator explains the lines: the header's width, then how many rows agree on theirs."""
    widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator) if len(cells) > 1)
    return _header_width(lines, separator, is_header), max(widths.values(), default=0), separator == ","


def _sheet_rows(source: Source, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    path, wanted = Path(source.origin), None if source.beside else source.sheet
    try:
        book = CalamineWorkbook.from_path(path)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            names = [name for name in book.sheet_names if key(name) == key(wanted)]
            if not names:
                raise unknown(f"sheet of {path}:", wanted, book.sheet_names)
        sheets = {
            name: sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height
        }
    except (CalamineError, OSError) as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx.") from error
    headed = [
        name
        for name, sheet in sheets.items()
        if any(is_header([key(cell) for cell in cells]) for cells in islice(sheet.iter_rows(), HEAD))
    ]
    choices = headed or list(sheets)
    if len(choices) > 1:
        mend = "Save the right one as a file of its own." if source.beside else "Name one with --sheet."
        raise InputError(f"{path}: the sheets {listed(choices)} could each be meant. {mend}")
    for name in choices:
        if len(sheets) > 1:
            notice(f"{path}: read the sheet {name!r}." + " For another, give --sheet." * (not source.beside))
        yield from enumerate(sheets[name].iter_rows(), 1)


def _parquet_rows(path: Path) -> Iterator[Row]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(path)
        yield 0, file.schema_arrow.names
        batches = (zip(*(column.to_pylist() for column in batch), strict=True) for batch in file.iter_batches())
        yield from enumerate((cells for batch in batches for cells in batch), 1)
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error


def _frame_rows(frame: Any) -> Iterator[Row]:
    if not hasattr(frame, "columns"):
        raise InputError(f"Give a path or a DataFrame, not a {type(frame).__name__}.")
    yield 0, list(frame.columns)
    columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
    yield from enumerate(zip(*columns, strict=True), 1)


def json_records(lines: Iterable[str], place: object) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}, line {number} is not JSON: {error}") from error
        if not isinstance(record, dict):
            raise InputError(f'{place}, line {number}: each line must be an object, such as {{"text": "..."}}.')
        if "\\ud" in line or "\\uD" in line:  # half of an emoji, cut by an export, cannot be written out again
            record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
        yield number, record


def _json_rows(source: Source) -> Iterator[Row]:
    with open_text(source) as file:  # a key may first appear on the last line
        names = list(dict.fromkeys(name for _, record in json_records(file, source.place) for name in record))
    yield 0, names
    with open_text(source) as file:
        for number, record in json_records(file, source.place):
            yield number, [record.get(name) for name in names]
