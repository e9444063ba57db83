"""Progress on standard error: live bars on a terminal, nothing elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@cache
def console() -> Any:
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


@contextmanager
def bar(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    shown = Progress(*columns, console=console(), transient=True, redirect_stdout=False)
    task = shown.add_task(title, total=total)
    if console().is_terminal:
        shown.start()
    try:
        yield lambda amount: shown.advance(task, amount)
    finally:
        shown.live.stop()
