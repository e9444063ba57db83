"""The one table model, and its Markdown, CSV and terminal forms."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal

from topicbench.run.exports import csv_text

TIE = "†"
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Cell:
    """A number or text. `pieces` alternate between plain and emphasised text."""

    pieces: Sequence[str] = ()
    value: float | None = None
    interval: tuple[float, float] | None = None
    best: bool = False
    tied: bool = False

    @property
    def text(self) -> str:
        return printable("".join(self.pieces))


def text(content: str) -> Cell:
    return Cell((content,))


def printable(content: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", content)


def markdown_text(content: str) -> str:
    return _MARKDOWN.sub(lambda mark: "\\" + mark[0], printable(content))


@dataclass(frozen=True)
class Column:
    """A `key` names its row; `prose` may wrap. Neighbours with one `group` share a heading above their own."""

    heading: str
    kind: Literal["key", "number", "prose"] = "number"
    group: str = ""
    decimals: int = 3
    ends: bool = False
    """Show an interval by its ends, because it is lopsided, rather than as ±."""

    @property
    def full_heading(self) -> str:
        return f"{self.group}: {self.heading}" if self.group else self.heading

    def number(self, cell: Cell) -> tuple[str, str]:
        """The value and its interval as they are shown."""
        if cell.value is None:
            return "–", ""
        value = f"{cell.value:z.{self.decimals}f}"
        if cell.interval is None:
            return value, ""
        low, high = cell.interval
        return (
            value,
            f"[{low:.{self.decimals}f}, {high:.{self.decimals}f}]"
            if self.ends
            else f"±{(high - low) / 2:.{self.decimals}f}",
        )


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    quotes: bool = False
    """Whether it holds users' comments."""

    @property
    def n_keys(self) -> int:
        return sum(column.kind == "key" for column in self.columns)

    def sections(self) -> Iterator[list[Sequence[Cell]]]:
        """Runs of rows with the same keys but the last."""
        for _, rows in groupby(self.rows, key=lambda row: [cell.text for cell in row[: self.n_keys - 1]]):
            yield list(rows)

    def width(self, i: int, *, intervals: bool = True) -> int:
        """The characters that a column needs, with its heading wrapped."""
        column = self.columns[i]
        if column.kind == "number":
            values, spreads = zip(*(column.number(row[i]) for row in self.rows), strict=True)
            cells = max(map(len, values)) + 1 + max(map(len, spreads)) * intervals
        else:
            cells = min(max(len(row[i].text) for row in self.rows), 26)
        return max(cells, *map(len, [*column.heading.split(), ""]))

    def interval_widths(self) -> list[int]:
        return [max(len(column.number(row[i])[1]) for row in self.rows) for i, column in enumerate(self.columns)]

    def split(self, room: float, width: Callable[[int], float]) -> list["Table"]:
        """As few parts as fit side by side in `room`, each with the keys. A group stays whole if it can."""
        keys = list(range(self.n_keys))
        room -= sum(map(width, keys))
        parts: list[list[int]] = [[]]
        for _, members in groupby(range(self.n_keys, len(self.columns)), key=lambda i: self.columns[i].group or i):
            group = list(members)
            for block in [group] if sum(map(width, group)) <= room else [[i] for i in group]:
                if parts[-1] and sum(map(width, parts[-1] + block)) > room:
                    parts.append([])
                parts[-1] += block
        first, *others = (self.only(keys + part) for part in parts)
        return [first, *(replace(part, rows=part._filled_rows() or part.rows) for part in others)]

    def _filled_rows(self) -> list[Sequence[Cell]]:
        return [row for row in self.rows if any(cell.pieces or cell.value is not None for cell in row[self.n_keys :])]

    def only(self, columns: Sequence[int]) -> "Table":
        return replace(
            self, columns=[self.columns[i] for i in columns], rows=[[row[i] for i in columns] for row in self.rows]
        )

    def markdown(self) -> str:
        def shown(column: Column, cell: Cell) -> str:
            if column.kind != "number":
                return "".join(
                    f"**{markdown_text(piece)}**" if i % 2 else markdown_text(piece)
                    for i, piece in enumerate(cell.pieces)
                )
            value, interval = column.number(cell)
            return f"{f'**{value}**' if cell.best else value}{TIE * cell.tied} {interval}".rstrip()

        lines = [
            [markdown_text(column.full_heading) for column in self.columns],
            ["---:" if column.kind == "number" else "---" for column in self.columns],
            *([shown(*pair) for pair in zip(self.columns, row, strict=True)] for row in self.rows),
        ]
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"**{markdown_text(self.title)}.** {markdown_text(self.caption)}\n\n{body}\n"

    def csv(self) -> str:
        """Unrounded, with columns of their own for intervals and marks."""
        columns: list[list[Any]] = []
        for column, *cells in zip(self.columns, *self.rows, strict=True):
            name = column.full_heading
            columns.append([name, *(cell.value if column.kind == "number" else "".join(cell.pieces) for cell in cells)])
            if any(cell.interval for cell in cells):
                columns += [
                    [f"{name} {end}", *(cell.interval and cell.interval[i] for cell in cells)]
                    for i, end in enumerate(("low", "high"))
                ]
            if any(cell.best for cell in cells):
                columns.append([f"{name} mark", *("best" if cell.best else "tied" * cell.tied for cell in cells)])
        header, *rows = zip(*columns, strict=True)
        return csv_text(header, rows)

    def latex(self) -> str:
        from topicbench.reporting.latex import latex_table

        return latex_table(self)

    def text(self, room: int = 200, *, colour: bool = False) -> str:
        """For a terminal `room` characters wide. `*` marks the best."""
        from rich.console import Console

        console = Console(
            file=(out := io.StringIO()),
            width=max(room, 60),
            force_terminal=colour,
            markup=False,
            highlight=False,
            emoji=False,
        )
        console.print(printable(self.title), style="bold")
        outer = range(self.n_keys - 1)  # these keys become lines of their own
        for part in self.split(console.width, lambda i: 0 if i in outer else self.width(i) + 2):
            console.print(part._for_terminal())
        console.print(printable(self.caption.replace("Bold marks", "* marks")), style="dim", width=min(room, 110))
        return "\n".join(line.replace("\u00a0", " ").rstrip() for line in out.getvalue().splitlines()) + "\n"

    def _for_terminal(self) -> Any:
        from rich import box
        from rich.table import Table as RichTable
        from rich.text import Text

        first = self.n_keys - 1
        shown = RichTable(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False, show_edge=False)
        for column in self.columns[first:]:
            heading = "\n".join(
                filter(None, [column.group, *(column.heading.split() if column.kind == "number" else [column.heading])])
            )
            shown.add_column(Text(heading), justify="right" if column.kind == "number" else "left", overflow="fold")
        tails = self.interval_widths()
        for number, section in enumerate(self.sections()):
            if first:
                if number:
                    shown.add_row()
                shown.add_row(Text(" / ".join(cell.text for cell in section[0][:first]), "underline"))
            for row in section:
                cells = []
                for column, cell, tail in list(zip(self.columns, row, tails, strict=True))[first:]:
                    value, interval = column.number(cell)
                    mark = "*" if cell.best else TIE if cell.tied else " "
                    figure = f"{value}{mark}{interval:>{tail}}".replace(" ", "\u00a0")
                    prose = ((printable(piece), "bold" * (i % 2)) for i, piece in enumerate(cell.pieces))
                    cells.append(Text(figure, "bold" * cell.best) if column.kind == "number" else Text.assemble(*prose))
                shown.add_row(*cells)
        return shown
