"""Finding the table in a file: its header below any titles, and its rows without survey headers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from topicbench.corpus.cells import as_text, filled, key
from topicbench.corpus.messages import InputError, listed, notice
from topicbench.corpus.rows import HEAD, Row, read_rows
from topicbench.corpus.source import Source

ID_NAMES = ("id", "response id", "responseid", "respondent id", "document id", "doc id", "comment id", "review id")
_SURVEY_MARKS = re.compile(r'\{"ImportId"|Open-Ended Response$')


@dataclass(frozen=True)
class Table:
    """`rows` can be read once; `sample` holds its first rows. Every row is as long as `names`."""

    place: str
    names: list[str]
    sample: list[Sequence[Any]]
    rows: Iterator[Row]

    def named(self, name: str, option: str) -> int:
        """The column that the user named with `option`."""
        found = [i for i, own in enumerate(self.names) if own == name] or self.like([key(name)])
        if len(found) != 1:
            problem = "several columns are" if found else "no column is"
            raise InputError(f"{self.place}: {problem} called {name!r} ({option}). It has {listed(self.names, 20)}.")
        return found[0]

    def like(self, keys: Sequence[str]) -> list[int]:
        return [i for i, name in enumerate(self.names) if key(name) in keys]

    def one_of(self, columns: list[int], what: str, option: str) -> int | None:
        if len(columns) > 1:
            names = listed(self.names[i] for i in columns)
            raise InputError(f"{self.place}: the columns {names} could each hold the {what}. Name one with {option}.")
        return columns[0] if columns else None

    def id_column(self, name: str | None) -> int | None:
        if name is not None:
            return self.named(name, "--id-column")
        return self.one_of(self.like(["id"]) or self.like(ID_NAMES), "ids", "--id-column")

    def values(self, column: int) -> list[str]:
        return [as_text(cells[column]).strip() for cells in self.sample]


def split_header(source: Source, is_header: Callable[[list[str]], bool]) -> tuple[list[str], Iterator[Row]]:
    """The header and the rows below it, which may differ from it in length."""
    rows = read_rows(source, is_header)
    if source.typed_by_hand:
        rows = (row for row in rows if _holds_something(row[1]))
    head = list(islice(rows, 4 * HEAD))
    if not head:
        raise InputError(f"{source.place} is empty.")
    at = 0 if head[0][0] == 0 else _header_position(head, is_header)
    if at:
        notice(f"{source.place}: the header is on row {head[at][0]}; the rows above it were skipped.")
    return [as_text(cell).strip() for cell in head[at][1]], chain(head[at + 1 :], rows)


def _holds_something(cells: Sequence[Any]) -> bool:
    """A lone empty cell is an empty answer, as tools write it; a row of them is only spacing."""
    return (cells and type(cells[0]) is str and cells[0].strip() != "") or filled(cells) > 0 or list(cells) == [""]


def _header_position(head: list[Row], is_header: Callable[[list[str]], bool]) -> int:
    widths = [filled(cells) for _, cells in head]
    usual = Counter(widths).most_common(1)[0][0]
    wide = [at for at, width in enumerate(widths[:HEAD]) if width >= min(usual, 2)]
    named = [at for at in wide if is_header([key(cell) for cell in head[at][1]])]
    # A row of answers can look like a header too, but has a full row above it.
    if named and ((usual == 1 and named[0] < 5) or all(width < widths[named[0]] for width in widths[: named[0]])):
        return named[0]
    full = next((at for at, width in enumerate(widths[:HEAD]) if width >= usual), 0)
    return next((at for at in named if at <= full + 3 and widths[at] >= usual), full)


def open_table(source: Source, is_header: Callable[[list[str]], bool]) -> Table:
    names, rows = split_header(source, is_header)
    rows = _rectangular(rows, len(names), source.place)
    head = list(islice(rows, 4 * HEAD))
    if source.typed_by_hand and (extra := _survey_headers(names, head)):
        notice(f"{source.place}: skipped row {', '.join(str(row[0]) for row in head[:extra])}: further survey headers.")
        head = head[extra:]
    return Table(source.place, names, [cells for _, cells in head], chain(head, rows))


def _rectangular(rows: Iterator[Row], width: int, place: str) -> Iterator[Row]:
    for number, cells in rows:
        if len(cells) != width:
            if not filled(cells):
                continue
            if filled(cells[width:]):
                raise InputError(
                    f"{place}, line {number}: {len(cells)} cells, but the header has {width}. "
                    "Put text that holds the separator in quotation marks."
                )
            cells = [*cells[:width], *[""] * (width - len(cells))]
        yield number, cells


def _survey_headers(names: list[str], head: list[Row]) -> int:
    """How many rows below the header are headers too, as Qualtrics and SurveyMonkey write them."""
    texts = [[as_text(cell).strip() for cell in cells] for _, cells in head]
    for at in (1, 0):
        if at < len(texts) and any(_SURVEY_MARKS.match(cell) for cell in texts[at]):
            return at + 1
    if len(texts) < 4 or len(names) < 2:
        return 0
    squeezed = [[key(cell).replace(" ", "") for cell in cells] for cells in (names, texts[0])]
    repeats = [bool(name) and name == cell for name, cell in zip(*squeezed, strict=True)]
    # Words where every other row has digits: a question above a column of ids, dates or ratings.
    wordy = [
        len(first) > 1 and not re.search(r"\d|^n/?a$", first, re.I) and all(re.search(r"\d", cell) for cell in rest)
        for first, *rest in zip(*texts, strict=True)
    ]
    in_ids = any(odd and key(name) in ID_NAMES for name, odd in zip(names, wordy, strict=True))
    return int(in_ids or sum(a or b for a, b in zip(repeats, wordy, strict=True)) > 1)
