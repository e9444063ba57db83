"""A fit with the study's decision rule and the codebook's order: what `apply` stores and uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.adapters.fit import Fit, spread_tags
from topicbench.adapters.registry import adapter_for
from topicbench.analysis.calibration import Calibration, Seen
from topicbench.corpus.messages import InputError
from topicbench.corpus.pipeline import Cleaner
from topicbench.corpus.storage import read_arrays, write_arrays
from topicbench.corpus.values import Corpus

if TYPE_CHECKING:
    from topicbench.run.dataset import Dataset

_AT_ONCE = 100_000


def thesis_rule(tags: Tags, texts: Sequence[str]) -> np.ndarray:
    """Of the top two topics, or three from 500 characters up, those above 5% (§5.3)."""
    long = np.fromiter(map(len, texts), np.int64, len(texts)) >= 500
    top = np.argsort(-tags.order, axis=1, kind="stable")[:, :3]
    chosen = np.zeros(tags.scores.shape, bool)
    np.put_along_axis(chosen, top, np.arange(top.shape[1]) < 2 + long[:, None], axis=1)
    return chosen & (tags.scores > np.float32(0.05))


@dataclass(frozen=True, eq=False)
class Tagger:
    fit: Fit
    cleaner: Cleaner
    codebook_topics: tuple[str, ...]
    assign: str
    calibration: Calibration | None = None

    @classmethod
    def of(cls, fit: Fit, dataset: "Dataset", assign: str) -> Self:
        return cls(fit, dataset.cleaner, dataset.seeds.names, assign)

    def calibrated(self, dataset: "Dataset") -> Self:
        """With a correction learnt from the dataset's calibration labels, if it has any."""
        if dataset.calibration is None or not self._seeded:
            return self
        usable = dataset.corpus.usable
        labels = dataset.calibration.take(np.flatnonzero(np.isin(dataset.calibration.rows, usable)))
        truth = labels.columns(self.fit.topics[: self._seeded])
        if truth.all() or not truth.any():
            raise InputError(f"{dataset.name}: the labels that --calibrate drew are all alike. Give it more.")
        sample = usable[:: 1 + len(usable) // _AT_ONCE]
        labelled, seen = (self._seen(self.fit.tags, dataset.corpus, rows) for rows in (labels.rows, sample))
        return replace(self, calibration=Calibration.learnt(labelled, truth, seen))

    def _seen(self, tags: Tags, corpus: Corpus, rows: np.ndarray) -> Seen:
        return Seen(tags[rows, : self._seeded], adapter_for(self.fit.model).features(self.fit.state, corpus.take(rows)))

    @property
    def _seeded(self) -> int:
        return sum(topic in self.codebook_topics for topic in self.fit.topics)

    @cached_property
    def topics(self) -> list[str]:
        """The codebook's topics, the absent ones included, then the free ones."""
        return [*self.codebook_topics, *self.fit.topics[self._seeded :]]

    @cached_property
    def positions(self) -> list[int]:
        """Where each topic is in the fit; -1 if it is absent from the data."""
        return [self.fit.topics.index(topic) if topic in self.fit.topics else -1 for topic in self.topics]

    def finish(self, tags: Tags, corpus: Corpus) -> Tags:
        """The fit's tags for `corpus` after the decision rule, with a column for each of `topics`."""
        if self.calibration:
            tags, seeded = Tags(tags.scores.copy(), tags.assigned.copy()), slice(self._seeded)
            for start in range(0, len(corpus.usable), _AT_ONCE):
                rows = corpus.usable[start : start + _AT_ONCE]
                corrected = self.calibration(self._seen(tags, corpus, rows))
                tags.scores[rows, seeded], tags.assigned[rows, seeded] = corrected.scores, corrected.assigned
        elif self.assign == "thesis":
            tags = replace(tags, assigned=thesis_rule(tags, corpus.texts))
        return spread_tags(tags, len(tags.scores), slice(None), self.positions)

    def __call__(self, texts: Sequence[str]) -> Tags:
        corpus = self.cleaner(texts)
        return self.finish(self.fit.tag(corpus), corpus)

    def write(self, file: IO[bytes]) -> None:
        facts, arrays = replace(self.fit, tags=self.fit.tags[:0], vocabulary=()).parts()
        arrays |= (
            {f"calibration.{name}": array for name, array in vars(self.calibration).items()} if self.calibration else {}
        )
        own = {"fit": facts, "cleaner": self.cleaner.to_json(), "topics": self.codebook_topics, "assign": self.assign}
        write_arrays(file, own, arrays)

    @classmethod
    def read(cls, path: Path) -> Self:
        facts, arrays = read_arrays(path)
        cleaner = Cleaner.from_json(facts["cleaner"])
        fit = Fit.from_parts(facts["fit"] | {"vocabulary": cleaner.vocabulary}, arrays)
        parts = {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith("calibration.")}
        return cls(fit, cleaner, tuple(facts["topics"]), facts["assign"], Calibration(**parts) if parts else None)
