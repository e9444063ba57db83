"""What the user is told: errors about their input, and notices."""

import difflib
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

log = logging.getLogger("topicbench")


class InputError(ValueError):
    """Bad input. The message names the file, the place and the mend."""


def notice(message: str) -> None:
    log.warning("%s", message)


@contextmanager
def collected_notices() -> Iterator[list[str]]:
    """Gather the notices given inside the block. They are still shown."""
    found: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if record.levelno < logging.WARNING:
            return True
        if message in found:
            return False
        found.append(message)
        return True

    log.addFilter(keep)
    try:
        yield found
    finally:
        log.removeFilter(keep)


def listed(items: Iterable[object], most: int = 8) -> str:
    """Quoted items for a message, cut short when there are many."""
    items = list(items)
    shown = ", ".join(repr(str(item)[:60]) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    known = list(known)
    near = difflib.get_close_matches(name, known, n=1)
    guess = f" Did you mean {near[0]!r}?" if near else ""
    return InputError(f"Unknown {kind} {name!r}.{guess} Choose from: {', '.join(known) or 'none'}.")
