"""Streaming articles from dumps, WikiExtractor output, JSON Lines, tables and text files."""

import bz2
import gzip
import html
import io
import lzma
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

from topicbench.corpus.cells import as_text
from topicbench.corpus.documents import TEXT_NAMES, open_documents
from topicbench.corpus.messages import InputError
from topicbench.corpus.rows import json_records
from topicbench.corpus.source import Source

_OPENERS: dict[str, Any] = {".bz2": bz2.open, ".gz": gzip.open, ".xz": lzma.open}
_TABLES = (".csv", ".tsv", ".parquet")
_REDIRECT = re.compile(r"\s*#redirect", re.I)


class Article(NamedTuple):
    title: str
    text: str
    markup: bool = False


def source_files(sources: list[Path]) -> list[Path]:
    """The files named, and the visible files below the folders named."""
    files = []
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: there is no such file or folder.")
        below = (
            path for path in source.rglob("*") if not any(part[0] == "." for part in path.relative_to(source).parts)
        )
        files += sorted(filter(Path.is_file, below)) if source.is_dir() else [source]
    return files


def read_articles(path: Path, text_column: str | None = None, encoding: str | None = None) -> Iterator[Article]:
    if path.suffix.lower() in _TABLES:
        yield from _from_table(Source(path, encoding or "utf-8"), text_column)
        return
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as raw:
            stream = io.BufferedReader(raw, 1 << 20)
            start = stream.peek(100).lstrip(b"\xef\xbb\xbf \r\n")
            if start.startswith((b"<mediawiki", b"<?xml")):
                yield from _from_dump(stream)
                return
            lines = io.TextIOWrapper(stream, encoding or "utf-8-sig")
            if start.startswith(b"<doc "):
                yield from _from_extractor(lines)
            elif start.startswith(b"{") and path.suffix.lower() != ".txt":
                yield from _from_json(lines, path, text_column)
            else:
                yield Article(path.name.partition(".")[0], lines.read())
    except (OSError, EOFError, UnicodeError, LookupError, lzma.LZMAError, ElementTree.ParseError) as error:
        raise InputError(
            f"{path} cannot be read to its end: {error}. Is it whole, and UTF-8 or as --encoding says?"
        ) from error


def _from_dump(stream: IO[bytes]) -> Iterator[Article]:
    events = ElementTree.iterparse(stream, ("start", "end"))
    _, root = next(events)
    for event, page in events:
        if event == "end" and page.tag.rpartition("}")[2] == "page":
            text = next((revision.text or "" for revision in reversed(page.findall("{*}revision/{*}text"))), "")
            if (
                page.findtext("{*}ns", "0") == "0"
                and page.find("{*}redirect") is None
                and text
                and not _REDIRECT.match(text)
            ):
                yield Article(page.findtext("{*}title", ""), text, markup=True)
            root.clear()


def _from_extractor(lines: IO[str]) -> Iterator[Article]:
    title, body = "", list[str]()
    for line in lines:
        if line.startswith("<doc "):
            found = re.search(r'title="(.*)">', line)
            title, body = html.unescape(found[1]) if found else "", []
        elif line.startswith("</doc>"):
            if (text := "".join(body).strip().removeprefix(title)).strip():  # a redirect has only its title
                yield Article(title, text)
        else:
            body.append(line)


def _from_json(lines: IO[str], path: Path, text_key: str | None) -> Iterator[Article]:
    for number, record in json_records(lines, path):
        fields = {name.lower(): value for name, value in record.items()}
        name = next((name for name in ([text_key.lower()] if text_key else TEXT_NAMES) if name in fields), None)
        if name is None:
            raise InputError(f"{path}, line {number} has no key {text_key or 'text'!r}. Name it with --text-column.")
        if text := as_text(fields[name]):
            yield Article(as_text(fields.get("title")), text)


def _from_table(source: Source, text_column: str | None) -> Iterator[Article]:
    """Neighbouring rows with one title are the sections of one article."""
    table, text_at = open_documents(source, text_column)
    titles = table.like(["title", "article title", "name"])
    rows = ((as_text(cells[titles[0]]) if titles else "", as_text(cells[text_at])) for _, cells in table.rows)
    for _, group in groupby(rows, key=lambda row: row[0] or object()):
        names, texts = zip(*group, strict=True)
        yield Article(names[0], "\n".join(texts))
