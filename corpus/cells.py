"""Cells as text, and text as a key to compare or to sort by."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, time
from typing import Any


def key(name: object) -> str:
    """A header or label with case, Unicode form, spaces and joining marks made irrelevant."""
    return re.sub(r"[\s_\-\ufeff]+", " ", unicodedata.normalize("NFKC", as_text(name))).strip().casefold()


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and cell != cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    if isinstance(cell, list | tuple | set | frozenset) or (hasattr(cell, "ndim") and cell.ndim):
        return "|".join(sorted(map(as_text, cell)))
    return str(cell)


def filled(cells: Iterable[Any]) -> int:
    return sum(1 for cell in cells if cell is not None and (not isinstance(cell, str) or cell.strip()))


def natural_order(name: str) -> str:
    """A sort key that puts `page 2` before `Page 10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())
