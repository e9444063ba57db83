"""Showing tables on standard output."""

import shutil
import sys
from typing import Any


def show(table: Any) -> None:
    terminal = sys.stdout.isatty()
    print(table.text(shutil.get_terminal_size().columns if terminal else 250, colour=terminal))


def show_frame(frame: Any, title: str, caption: str = "", keys: int = 1, decimals: int = 3) -> None:
    """A DataFrame whose first columns name the rows."""
    from topicbench.reporting.table import Cell, Column, Table, text

    kinds = [frame[name].dtype.kind if i >= keys else "key" for i, name in enumerate(frame.columns)]
    columns = [
        Column(
            name, "key" if kind == "key" else "number" if kind in "if" else "prose", decimals=decimals * (kind == "f")
        )
        for name, kind in zip(frame.columns, kinds, strict=True)
    ]
    rows = [
        [
            Cell(value=value if value == value else None) if column.kind == "number" else text(str(value))
            for column, value in zip(columns, row, strict=True)
        ]
        for row in frame.itertuples(index=False)
    ]
    if rows:
        show(Table("", title, caption, columns, rows))
