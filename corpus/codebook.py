"""Reading and writing codebooks: topic names, each with its seed words and phrases."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from typing import Any

from topicbench.corpus.cells import as_text, key
from topicbench.corpus.labels import NONE
from topicbench.corpus.limits import LIMITS, enforce
from topicbench.corpus.messages import InputError, listed, notice
from topicbench.corpus.rows import Row
from topicbench.corpus.source import Source, read_toml
from topicbench.corpus.spreadsheet import guarded, unguarded
from topicbench.corpus.table import split_header

Codebook = dict[str, list[str]]

_TOPIC = re.compile(r"(topic|theme|category|code|label)s?( name)?|name")
_WORDS = re.compile(r"(seed ?words?|key ?words?|words?|seeds?|terms?|phrases?) ?\d*")
_LIST_MARKS = re.compile(r"[,;|]")
_RESERVED = ("id", "topics", NONE)


def read_codebook(source: Source) -> Codebook:
    """A codebook from a mapping, a TOML file, or a table by row, by word or by column."""
    place = "the codebook" if source.path is None else source.place
    if isinstance(source.origin, Mapping):
        codebook = _from_mapping(source.origin, place)
    elif source.path and source.path.suffix.lower() == ".toml":
        content = read_toml(source)
        inner = content.get("topics")
        codebook = _from_mapping(inner if isinstance(inner, dict) else content, place)
    else:
        codebook = _from_table(source)
    return _checked(codebook, place)


def _entries(cell: str, *, phrases: bool) -> list[str]:
    parts = re.split(r"[,;|\r\n]", cell) if phrases else cell.split()
    return [" ".join(part.split()) for part in parts if part.strip()]


def _from_mapping(mapping: Mapping[Any, Any], place: str) -> list[tuple[str, list[str]]]:
    phrases = any(isinstance(words, str) and _LIST_MARKS.search(words) for words in mapping.values())
    found = []
    for topic, words in mapping.items():
        if isinstance(words, str):
            found.append((str(topic), _entries(words, phrases=phrases)))
        elif isinstance(words, list | tuple | set | frozenset):
            ordered = words if isinstance(words, list | tuple) else sorted(words)
            found.append((str(topic), [entry for word in ordered for entry in _entries(as_text(word), phrases=True)]))
        else:
            raise InputError(f"{place}: give the topic {topic!r} a list of words.")
    return found


def _is_header(keys: list[str]) -> bool:
    return any(map(_TOPIC.fullmatch, keys)) and any(map(_WORDS.fullmatch, keys))


def _from_table(source: Source) -> list[tuple[str, list[str]]]:
    header, stream = split_header(source, _is_header)
    names = [*map(unguarded, header)]
    rows = [
        (number, [unguarded(as_text(cell)) for cell in cells])
        for number, cells in islice(stream, LIMITS["seed words"] + 1)
    ]
    enforce("seed words", len(rows), source.place, "Is this the codebook?")
    if source.path and source.path.suffix.lower() == ".txt" and names == ["text"]:
        raise InputError(f"{source.place}: save the codebook as .csv or .xlsx, with the columns topic and words.")
    keys = [key(name) for name in names]
    if _is_header(keys):
        return _by_row(keys, rows, source.place)
    columns = [column for column in zip_longest(names, *(cells for _, cells in rows), fillvalue="") if any(column)]
    cells = [cell for column in columns for cell in column[1:] if cell.strip()]
    last = [cell for cell in columns[-1] if cell.strip()] if columns else []
    lists = sum(len(re.split(r"[\s,;|]+", cell.strip())) > 1 for cell in last)
    repeating = len(columns) == 2 and 2 * len(set(columns[0][1:]) - {""}) <= sum(map(bool, columns[0][1:]))
    misnamed = any(_TOPIC.fullmatch(name) or _WORDS.fullmatch(name) for name in keys[:1] + keys[1:2] * (len(keys) == 2))
    sentences = any(len(cell.split()) > 8 and not _LIST_MARKS.search(cell) for cell in cells)
    if not cells or misnamed or repeating or sentences or (len(columns) <= 2 and lists * 2 > len(last)):
        raise InputError(
            f"{source.place}: the header {listed(names)} was not understood. Call the columns 'topic' and 'words', "
            "or give each topic a column with its name on top and one word or phrase in each cell."
        )
    notice(f"{source.place}: read as one column per topic: {listed(column[0] for column in columns)}.")
    return [(column[0], [entry for cell in column[1:] for entry in _entries(cell, phrases=True)]) for column in columns]


def _by_row(keys: list[str], rows: Sequence[Row], place: str) -> list[tuple[str, list[str]]]:
    named = [i for i, name in enumerate(keys) if _TOPIC.fullmatch(name)]
    topic_at = next((i for i in named if keys[i].startswith("topic")), named[0])
    if len(named) > 1 and not keys[topic_at].startswith("topic"):
        raise InputError(f"{place}: {listed(keys[i] for i in named)} could each name the topics. Call one 'topic'.")
    first = next(i for i, name in enumerate(keys) if _WORDS.fullmatch(name))
    found: dict[str, list[str]] = {}
    spelling: dict[str, str] = {}
    topic = ""
    for number, cells in rows:
        words = [
            cell
            for i, cell in enumerate(cells)
            if cell.strip() and i >= first and (i >= len(keys) or not keys[i] or _WORDS.fullmatch(keys[i]))
        ]
        own = cells[topic_at].strip() if topic_at < len(cells) else ""
        if not (own or words):
            continue
        topic = spelling.setdefault(key(own), own) if own else topic  # a merged cell names the rows below it too
        if not topic:
            raise InputError(f"{place}, row {number}: these words have no topic. Fill it in.")
        found.setdefault(topic, []).extend(words)
    every = [cell for words in found.values() for cell in words]
    cell_each = len(every) > len(found) and 2 * sum(" " in cell.strip() for cell in every) <= len(every)
    phrases = cell_each or any(map(_LIST_MARKS.search, every))
    return [
        (topic, [entry for cell in words for entry in _entries(cell, phrases=phrases)])
        for topic, words in found.items()
    ]


def _checked(found: list[tuple[str, list[str]]], place: str) -> Codebook:
    enforce("topics", len(found), place, "Is this the codebook?")
    enforce("seed words", sum(len(words) for _, words in found), place, "Is this the codebook?")
    if not found:
        raise InputError(f"{place} has no topics.")
    codebook: Codebook = {}
    seen = set()
    for typed, words in found:
        name = " ".join(typed.split())
        if not key(name) or "|" in name or name in _RESERVED:
            raise InputError(
                f"{place}: {name!r} cannot name a topic. A name has no '|' and is not {listed(_RESERVED)}."
            )
        if key(name) in seen:
            raise InputError(f"{place}: there are two topics called {name!r}. Merge or rename them.")
        if not words:
            raise InputError(f"{place}: the topic {name!r} has no words. Add some, or remove it.")
        seen.add(key(name))
        codebook[name] = list(dict.fromkeys(words))
    return codebook


def codebook_csv(codebook: Mapping[str, Sequence[str]]) -> bytes:
    """CSV that `read_codebook` reads back as the same codebook."""
    rows = [[topic, ", ".join(words)] for topic, words in codebook.items()]
    if rows and not any("," in words for _, words in rows) and any(" " in words for _, words in rows):
        rows[0][1] += ","  # without any comma, a phrase would be read as words
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([["topic", "words"], *([*map(guarded, row)] for row in rows)])
    return out.getvalue().encode()
