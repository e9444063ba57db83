"""Reading documents: which column is the text, and each row's id and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from topicbench.corpus.cells import as_text, key
from topicbench.corpus.labels import LABEL_NAMES, LabelReader
from topicbench.corpus.limits import LIMITS, enforce
from topicbench.corpus.messages import InputError, listed, notice
from topicbench.corpus.source import Source
from topicbench.corpus.table import ID_NAMES, Table, open_table
from topicbench.corpus.values import Labels

TEXT_NAMES = (
    "text", "texts", "comment", "comments", "feedback", "review", "review text", "response", "answer",
    "message", "verbatim", "body", "content", "document", "sentence",
)  # fmt: skip


@dataclass(frozen=True)
class Columns:
    """Columns named by the user. Others are found by their headers."""

    text: str | None = None
    labels: str | None = None
    id: str | None = None


@dataclass(frozen=True, eq=False)
class Documents:
    ids: list[str]
    texts: list[str]
    labels: Labels | None


def open_documents(source: Source, text_column: str | None) -> tuple[Table, int]:
    """The table and the number of its text column."""
    wanted = {*TEXT_NAMES} if text_column is None else {key(text_column)}
    table = open_table(source, lambda keys: not wanted.isdisjoint(keys) or ("id" in keys and len(keys) > 1))
    if not table.sample:
        raise InputError(f"{table.place} has a header but no documents.")
    if text_column is not None:
        return table, table.named(text_column, "--text-column")
    column = table.one_of(table.like(TEXT_NAMES), "text", "--text-column")
    if column is None:
        column = _guess_text(table)
        notice(
            f"{table.place}: the text was read from the column {table.names[column]!r}. For another, give "
            "--text-column."
        )
    return table, column


def _guess_text(table: Table) -> int:
    if len(table.names) == 1:
        return 0
    prose = []
    for column in set(range(len(table.names))) - set(table.like([*ID_NAMES, *LABEL_NAMES])):
        values = [value for value in table.values(column) if value]
        words = sum(word[0].isalpha() for value in values for word in value.split())
        if values and words >= 3 * len(values) and 2 * len(set(values)) > len(values):
            prose.append(column)
    found = table.one_of(sorted(prose), "text", "--text-column")
    if found is None:
        raise InputError(
            f"{table.place}: no column is called 'text'. Name one of {listed(table.names, 20)} with --text-column."
        )
    return found


def checked_text(cell: object, place: str, number: int) -> str:
    text = as_text(cell)
    if len(text) > LIMITS["characters in one document"]:
        enforce("characters in one document", len(text), f"{place}, row {number}", "Split or shorten it.")
    return text


def read_documents(
    source: Source, topics: Sequence[str] = (), columns: Columns | None = None, label_file: object = None
) -> Documents:
    """Every row in order. Without an id column, rows are numbered from 1."""
    columns = columns or Columns()
    table, text_at = open_documents(source, columns.text)
    id_at = table.id_column(columns.id)
    reader = None if label_file is not None else LabelReader.find(table, topics, columns.labels, {text_at, id_at})
    texts: list[str] = []
    cells_of_labels: list[str] = []
    lines: dict[str, int] = {}
    for number, cells in table.rows:
        texts.append(checked_text(cells[text_at], table.place, number))
        if len(texts) > LIMITS["documents"]:
            enforce("documents", len(texts), table.place, "Compare on a sample, then tag the rest with `apply`.")
        if id_at is not None:
            note_id(lines, cells[id_at], number, table.place)
        if reader:
            cells_of_labels.append(reader.cell(number, cells))
    ids = list(lines) if id_at is not None else [str(row) for row in range(1, len(texts) + 1)]
    if label_file is not None:
        if id_at is None:
            raise InputError(f"{table.place} has no id column to join the labels by. Name one with --id-column.")
        return Documents(ids, texts, read_labels(replace(source, origin=label_file, beside=True), ids, topics, columns))
    return Documents(ids, texts, reader.labels(cells_of_labels) if reader else None)


def note_id(lines: dict[str, int], cell: object, number: int, place: str) -> None:
    """Record the row on which an id stands, refusing an empty or repeated one."""
    name = as_text(cell).strip()
    if not name:
        raise InputError(f"{place}, row {number}: the id is empty. Fill it in, or remove the id column.")
    if name in lines:
        raise InputError(
            f"{place}, row {number}: the id {name!r} is repeated from row {lines[name]}. "
            "Make the ids unique, or name another column with --id-column."
        )
    lines[name] = number


def read_labels(source: Source, ids: Sequence[str], topics: Sequence[str], columns: Columns) -> Labels | None:
    """Labels from a file of their own, joined by id. An id may have one row for each of its labels."""
    table = open_table(source, lambda keys: any(name in ID_NAMES or name == key(columns.id or "id") for name in keys))
    id_at = table.id_column(columns.id if columns.id and table.like([key(columns.id)]) else None)
    reader = LabelReader.find(table, topics, columns.labels, {id_at})
    if id_at is None or reader is None:
        raise InputError(
            f"{table.place} needs an id column, and a 'labels' column or one 0/1 column per topic. "
            f"It has {listed(table.names, 20)}; see --id-column and --label-column."
        )
    joined = dict.fromkeys(ids, "")
    for number, cells in table.rows:
        name = as_text(cells[id_at]).strip()
        if name not in joined:
            raise InputError(f"{table.place}, row {number}: no document has the id {name!r}. Mend or remove the row.")
        joined[name] += "|" + reader.cell(number, cells)
    return reader.labels(list(joined.values()))
