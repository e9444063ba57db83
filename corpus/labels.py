"""Labels: several in a cell or one 0/1 column per topic, matched to the codebook's topic names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from topicbench.corpus.cells import as_text, key
from topicbench.corpus.limits import enforce
from topicbench.corpus.messages import InputError, listed, notice
from topicbench.corpus.table import Table
from topicbench.corpus.values import Labels

NONE = "(none)"
"""The label of a document that was read and has no topic."""

LABEL_NAMES = ("labels", "label")
LIKELY_NAMES = ("topics", "topic", "categories", "category", "codes", "code", "tags", "themes", "theme")
_YES = {"1", "1.0", "1,0", "x", "y", "yes", "true"}
_NO = {"0", "0.0", "0,0", "n", "no", "false"}


@dataclass
class LabelReader:
    """Reads each row's labels as one cell of text, and turns the cells into `Labels`."""

    place: str
    topics: Sequence[str]
    column: int | None = None
    flags: dict[int, str] = field(default_factory=dict)

    @classmethod
    def find(
        cls, table: Table, topics: Sequence[str], name: str | None, taken: set[int | None]
    ) -> "LabelReader | None":
        """The reader for this table's labels, if it has any. Columns in `taken` hold something else."""
        reader = cls(table.place, topics)
        if name is not None:
            reader.column = table.named(name, "--label-column")
            return reader
        reader.column = table.one_of([i for i in table.like(LABEL_NAMES) if i not in taken], "labels", "--label-column")
        if reader.column is None and not reader._find_flags(table, taken):
            reader._find_likely(table, taken)
        return reader if reader.column is not None or reader.flags else None

    @cached_property
    def _known(self) -> dict[str, str]:
        return {key(topic): topic for topic in self.topics}

    def _find_flags(self, table: Table, taken: set[int | None]) -> bool:
        known = self._known
        binary = [
            i
            for i, name in enumerate(table.names)
            if i not in taken and name and {value.lower() for value in table.values(i)} <= _YES | _NO | {""}
        ]
        flags = {i: known[key(table.names[i])] for i in binary if key(table.names[i]) in known}
        if len(flags) < min(2, max(1, len(known))):
            return False
        self.flags = flags
        notice(f"{self.place}: labels were read from the 0/1 columns {listed(flags.values())}.")
        if others := [table.names[i] for i in binary if i not in flags and any(table.values(i))]:
            notice(f"{self.place}: the 0/1 columns {listed(others)} name no topic, and were not read as labels.")
        if missing := [topic for topic in self.topics if topic not in flags.values()]:
            notice(f"{self.place}: there is no 0/1 column for {listed(missing)}.")
        return True

    def _find_likely(self, table: Table, taken: set[int | None]) -> None:
        """A column called `category` or the like counts only if its values are topics of the codebook.

        Under any other name, they might be another tool's tags, so the column is only pointed out.
        """
        named, likely = table.like(LIKELY_NAMES), []
        for i in sorted(set(range(len(table.names))) - taken):
            found = [name for value in table.values(i) for name in self._split(value)]
            holds_topics = sum(name in self.topics for name in found) * 2 > len(found)
            if i in named and holds_topics:
                likely.append(i)
            elif i in named or holds_topics:
                notice(f"{self.place}: if the column {table.names[i]!r} holds labels, give --label-column.")
        self.column = table.one_of(likely, "labels", "--label-column")
        if self.column is not None:
            notice(f"{self.place}: labels were read from the column {table.names[self.column]!r}.")

    def cell(self, number: int, cells: Sequence[Any]) -> str:
        if self.column is not None:
            return as_text(cells[self.column])
        marks = {topic: as_text(cells[i]).strip().lower() for i, topic in self.flags.items()}
        for topic, mark in marks.items():
            if mark and mark not in _YES and mark not in _NO:
                raise InputError(f"{self.place}, row {number}: the column {topic!r} holds {mark!r}. Use 0 or 1.")
        return "|".join(topic for topic, mark in marks.items() if mark in _YES) or (NONE if any(marks.values()) else "")

    def _split(self, cell: str) -> list[str]:
        known = self._known
        names = []
        for part in re.split(r"[|\r\n]", cell):
            pieces = [part] if key(part) in known else re.split(r"[;,]", part)
            for piece in pieces:
                bare = key(piece) if key(piece) in known else key(piece.strip("[]'\" ").rstrip("."))
                if bare:
                    names.append(known.get(bare, bare))
        return names

    def labels(self, cells: Sequence[str]) -> Labels | None:
        """The labels of documents whose label cells these are; None if none was read."""
        kinds: dict[str, int] = {}
        kind_of = np.fromiter((kinds.setdefault(cell, len(kinds)) for cell in cells), np.int64, len(cells))
        parsed = [self._split(cell) for cell in kinds]
        if "none" not in self._known and any("none" in names for names in parsed):
            notice(f"{self.place}: the label 'none' was read as {NONE}. If a row was not read, leave its cell empty.")
            parsed = [[NONE if name == "none" else name for name in names] for names in parsed]
        used = {name for names in parsed for name in names} - {NONE}
        enforce("distinct labels", len(used), self.place, "Is --label-column right?")
        rows = np.flatnonzero(np.array([bool(names) for names in parsed], bool)[kind_of])
        if not len(rows):
            return None
        names = sorted(used)
        matrix = np.zeros((len(kinds), len(names)), bool)
        position = {name: j for j, name in enumerate(names)}
        for kind, own in enumerate(parsed):
            matrix[kind, [position[name] for name in own if name != NONE]] = True
        if self.topics and (strangers := sorted(used - set(self.topics))):
            notice(
                f"{self.place}: the labels {listed(strangers)} have no seed set. They count only in the clustering "
                "scores."
            )
        return Labels(tuple(names), rows, matrix[kind_of[rows]])
