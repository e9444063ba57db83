"""Where input comes from, and opening it as text."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topicbench.corpus.messages import InputError, notice

_CODE_PAGES = {
    "cp1250": "cs hbs hu pl ro sk sl sq",
    "cp1251": "bg mk ru uk",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar fa",
    "cp1257": "et lt lv",
}
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
DELIMITED = {".csv", ".tsv", ".tab"}


@dataclass(frozen=True)
class Source:
    """A path or a DataFrame, and what the user said about reading it."""

    origin: Any
    encoding: str | None = None
    sheet: str | None = None
    language: str | None = None
    name: str = "the DataFrame"
    """What messages call a source that is no file."""
    beside: bool = False
    """It goes with a file of documents, of which `--sheet` speaks, and was perhaps saved by another program."""

    @property
    def path(self) -> Path | None:
        return Path(self.origin) if isinstance(self.origin, str | Path) else None

    @property
    def place(self) -> str:
        return str(self.path or self.name)

    @property
    def typed_by_hand(self) -> bool:
        """Whether titles and empty rows may surround the table."""
        return self.path is not None and self.path.suffix.lower() in WORKBOOKS | DELIMITED | {".txt"}


def choose_encoding(source: Source) -> str:
    """UTF-8, UTF-16 or the Windows code page of the language, whichever first fits.

    A named encoding overrules that. In a file `beside` the documents, it stands in only for the code page.
    """
    if source.encoding and not source.beside:
        return source.encoding
    from charset_normalizer import from_path

    windows = next((page for page, codes in _CODE_PAGES.items() if source.language in codes.split()), "cp1252")
    likely = ["utf_8", "utf_16", windows]
    matches = from_path(source.origin, cp_isolation=likely, threshold=100.0, preemptive_behaviour=False)
    fitting = [name for name in likely if any(name in match.could_be_from_charset for match in matches)]
    if source.encoding and fitting[:1] in ([], [windows]):
        return source.encoding
    if not fitting:
        raise InputError(f"{source.place} is not text in UTF-8, UTF-16 or {windows}. Name its --encoding.")
    if fitting[0] != "utf_8":
        notice(f"{source.place}: read as {fitting[0].replace('_', '-')}. If that is wrong, give --encoding.")
    return fitting[0]


@contextmanager
def open_text(source: Source) -> Iterator[Iterator[str]]:
    """The lines of a text file, with their ends and without a byte-order mark."""
    encoding = choose_encoding(source)
    try:
        with Path(source.origin).open(encoding=encoding, newline="") as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
    except UnicodeError as error:
        raise InputError(f"{source.place} is not in the encoding {encoding}: {error}. Give --encoding.") from error
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise InputError(f"--encoding: {error}.") from error


def read_toml(source: Source) -> dict[str, Any]:
    if source.path is None or not source.path.is_file():
        raise InputError(f"{source.place}: there is no such file.")
    with open_text(source) as lines:
        try:
            return tomllib.loads("".join(lines))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{source.place} is not valid TOML: {error}") from error
