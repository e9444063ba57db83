"""Topic sizes of a stream of tagged documents: weighted, by group, and corrected where there are labels."""

import math
import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from topicbench.analysis.sizes import corrected_sizes
from topicbench.corpus.cells import as_text, natural_order
from topicbench.corpus.labels import LabelReader
from topicbench.corpus.limits import enforce
from topicbench.corpus.messages import InputError
from topicbench.findings import TopicFindings

ALL = "(all)"
FEWEST_LABELS = 30


class Tally:
    def __init__(self, topics: Sequence[str], place: str) -> None:
        self.topics, self.place = topics, place
        self._groups: dict[str, int] = {}
        self._sums = np.zeros((0, 2 + len(topics)))
        """For each group: its documents, their weight, and the weight tagged with each topic."""
        self._cells: list[str] = []
        self._labelled: list[tuple[np.ndarray, ...]] = []

    def add(
        self,
        numbers: Sequence[int],
        assigned: np.ndarray,
        groups: Sequence[str] | None,
        weights: Sequence[Any] | None,
        labels: Sequence[str] | None,
    ) -> None:
        size = len(assigned)
        of = np.array([self._groups.setdefault(group, len(self._groups)) for group in groups or [ALL] * size])
        enforce("groups", len(self._groups), self.place, "Give --by a column with fewer values, such as the month.")
        weighs = (
            np.ones(size)
            if weights is None
            else np.array([self._weight(*row) for row in zip(numbers, weights, strict=True)])
        )
        member = csr_matrix((np.ones(size), (of, np.arange(size))), (len(self._groups), size))
        self._sums = np.pad(self._sums, ((0, len(self._groups) - len(self._sums)), (0, 0)))
        self._sums += member @ np.column_stack([np.ones(size), weighs, assigned * weighs[:, None]])
        if labels:
            rows = [row for row, cell in enumerate(labels) if cell]
            self._cells += [sys.intern(labels[row]) for row in rows]
            self._labelled.append((assigned[rows], weighs[rows], of[rows]))

    def _weight(self, number: int, cell: Any) -> float:
        text = as_text(cell).strip()
        try:
            # 0,85 has a decimal comma, but 1,234 might be either.
            weight = float(text if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) else text.replace(",", "."))
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise InputError(
                f"{self.place}, row {number}: the weight {text!r} is not clearly a number of 0 or more. Write it as "
                "1.25."
            )
        return weight

    def sizes(self, reader: LabelReader | None, earlier: Sequence[TopicFindings], n_earlier: int) -> tuple[Any, str]:
        """The table of sizes, and how they were got. `earlier` are the run's own topics, from `n_earlier` labels."""
        import pandas as pd

        if not self._sums[:, 1].any():
            raise InputError(f"{self.place}: every weight is 0.")
        labels = reader.labels(self._cells) if reader else None
        own = labels is not None and len(labels) >= FEWEST_LABELS
        if labels and own:
            truth = labels.columns(self.topics)
            assigned, weights, groups = (
                np.concatenate(part)[labels.rows] for part in zip(*self._labelled, strict=True)
            )
        frames = []
        chosen = (
            [] if list(self._groups) == [ALL] else sorted(self._groups.items(), key=lambda item: natural_order(item[0]))
        )
        for name, group in [(ALL, None), *chosen]:
            sums = self._sums.sum(axis=0) if group is None else self._sums[group]
            shares = sums[2:] / sums[1] if sums[1] else np.full(len(self.topics), np.nan)
            sizes = np.full((3, len(shares)), np.nan)
            if own and (rows := (groups == group) | (group is None)).sum() >= FEWEST_LABELS:
                sizes = np.where(
                    truth.any(axis=0), corrected_sizes(shares, truth[rows], assigned[rows], weights[rows]), np.nan
                )
            elif not own and group is None and n_earlier >= FEWEST_LABELS:
                errors = np.array([np.array(topic.size or [np.nan] * 3) - topic.tagged for topic in earlier])
                sizes = (shares + errors.T).clip(0, 1)
            columns = {"group": name, "topic": self.topics, "documents": int(sums[0]), "share_tagged": shares}
            frames.append(pd.DataFrame(columns | dict(zip(("size", "low", "high"), sizes, strict=True))))
        table = pd.concat(frames, ignore_index=True)
        if table["size"].isna().all():
            return (
                table.drop(columns=["size", "low", "high"]),
                "Without labels, these are shares tagged, not true sizes: tags miss some comments and catch others "
                "wrongly.",
            )
        method = (
            f"Sizes are corrected with the {len(labels):,} labelled documents of this file, taken as a random sample "
            "of it."
            if labels and own
            else f"Sizes are corrected by the error that the run's {n_earlier:,} labelled documents show, "
            "which holds if those were a random sample and these comments are like them."
        )
        return (
            table,
            method + f" A group is corrected only if it has {FEWEST_LABELS} labels of its own." * bool(chosen),
        )
