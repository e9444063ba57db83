"""A finished run, read from its folder."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from topicbench.corpus.messages import InputError, unknown
from topicbench.corpus.spreadsheet import unguarded
from topicbench.corpus.storage import read_json
from topicbench.findings import FINDINGS, DatasetFindings, Failure, Findings
from topicbench.run.folder import MANIFEST

if TYPE_CHECKING:
    from topicbench.reporting.table import Table
    from topicbench.tagging import Tagged


class Result:
    """`Result(folder)` opens an earlier run. `print(result)` gives the comparison table and the verdict."""

    scratch: Any = None
    """The temporary folder of a run that was given no `out`; it is removed with the result."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not (self.path / MANIFEST).is_file():
            raise InputError(f"{self.path} holds no finished run. Name the --out folder of `topicbench compare`.")
        self.manifest = read_json(self.path / MANIFEST)
        self.findings = Findings.model_validate(read_json(self.path / FINDINGS))

    def _frame(self, name: str, text: list[str]) -> Any:
        import pandas as pd

        frame = pd.read_csv(self.path / name, dtype=dict.fromkeys(text, str), keep_default_na=False)
        frame[text] = frame[text].map(unguarded)
        return frame.rename(columns=unguarded)

    @cached_property
    def scores(self) -> Any:
        """A DataFrame of `dataset`, `model`, `repeat`, `metric` and `value`."""
        return self._frame("scores.csv", ["dataset", "model", "metric"])

    @cached_property
    def topics(self) -> Any:
        """A DataFrame of `dataset`, `model`, `repeat`, `topic`, `rank`, `word` and `weight`."""
        return self._frame("topics.csv", ["dataset", "model", "topic", "word"])

    def assignments(self, model: str | None = None, dataset: str | None = None) -> Any:
        """A DataFrame of `id`, `topics` and a score for each topic. The model defaults to the winner."""
        found, model = self.choose(model, dataset)
        return self._frame(f"assignments/{found.name}/{model}.csv", ["id", "topics"])

    @property
    def verdict(self) -> str:
        return " ".join(self.findings.verdict)

    @property
    def winner(self) -> str | None:
        """The model with the best mean macro-F1; None without labels."""
        return next((name for name, _ in self.findings.ranking()), None)

    @property
    def failures(self) -> list[Failure]:
        return self.findings.failures

    @property
    def notices(self) -> list[str]:
        return self.findings.notices

    @cached_property
    def tables(self) -> dict[str, "Table"]:
        """Each has `markdown()`, `latex()` and `csv()`."""
        from topicbench.reporting.tables import all_tables

        return {table.name: table for table in all_tables(self.findings)}

    def choose(self, model: str | None, dataset: str | None) -> tuple[DatasetFindings, str]:
        """A dataset and one of its models: by default the only dataset, and its winner or only model."""
        datasets = {found.name: found for found in self.findings.datasets}
        if dataset is None and len(datasets) > 1:
            raise InputError(f"{self.path} has the datasets {', '.join(datasets)}. Name one with --dataset.")
        if dataset is not None and dataset not in datasets:
            raise unknown("dataset of this run:", dataset, datasets)
        found = datasets[dataset] if dataset else self.findings.datasets[0]
        fitted = [name for name in self.findings.contenders if name in found.models]
        if model is None:
            if not (ranking := self.findings.ranking(found)) and len(fitted) != 1:
                raise InputError(
                    f"{self.path} has no winner, since it has no labels. Name one of {', '.join(fitted)} with --model."
                )
            model = ranking[0][0] if ranking else fitted[0]
        if model not in fitted:
            raise unknown("model of this run:", model, fitted)
        return found, model

    def apply(self, documents: Any, **options: Any) -> "Tagged":
        """Tag new documents. See `topicbench.apply`."""
        from topicbench.tagging import apply

        return apply(self, documents, **options)

    def __str__(self) -> str:
        from topicbench.reporting.score_tables import comparison_table

        return f"{comparison_table(self.findings).text()}\n{self.verdict}"
