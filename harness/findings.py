"""All that a run found, as it is stored in `findings.json`. Tables, figures and the page need nothing else."""

from typing import Any, Literal

from pydantic import BaseModel

FINDINGS = "findings.json"


class Estimate(BaseModel):
    """A mean with its 95% interval, and the models that are reliably better."""

    mean: float
    interval: tuple[float, float] | None = None
    below: list[str] = []


class Quote(BaseModel):
    """A comment in pieces, of which every second is evidence, and its labels."""

    pieces: list[str]
    labels: list[str] = []


class TopicFindings(BaseModel):
    """A topic in the first repeat. `size` is the corrected size and the ends of its interval."""

    name: str
    words: list[str]
    tagged: float
    size: tuple[float, float, float] | None = None
    precision: float | None = None
    recall: float | None = None
    typical: list[Quote] = []
    wrongly_tagged: list[Quote] = []
    missed: list[Quote] = []


class ModelFindings(BaseModel):
    model: str
    settings: dict[str, Any] = {}
    tuned_by: str | None = None
    tuned: list[str] = []
    edges: list[str] = []
    scores: dict[str, Estimate] = {}
    topics: list[TopicFindings] = []
    objective: str | None = None
    trace: list[list[float]] = []
    late_gain: float | None = None
    geweke: float | None = None
    stability: float | None = None
    citations: list[str] = []
    read_labels: bool = False
    """A reference that was trained on labels. It cannot win."""


class SweepFindings(BaseModel):
    model: str
    setting: str
    objective: str | None
    points: list[tuple[float, dict[str, float]]]


class DatasetFindings(BaseModel):
    name: str
    note: str
    documents: int
    set_aside: int
    scored: int
    spent: int
    """Labelled documents used for tuning or calibration, and so not for scoring."""
    codebook: dict[str, list[str]]
    seed_words: dict[str, list[str]]
    label_shares: dict[str, float]
    lengths: list[int]
    """Documents by length, in steps of ten characters; the last holds all from 500 up."""
    top_words: list[tuple[str, int]]
    top_pairs: list[tuple[str, int]]
    examples: list[Quote]
    reference: str = ""
    search: str = ""
    models: dict[str, ModelFindings] = {}
    reference_points: dict[str, dict[str, float]] = {}
    sweeps: list[SweepFindings] = []


class Failure(BaseModel):
    kind: Literal["unavailable", "failed"]
    model: str
    cause: str
    dataset: str | None = None
    repeat: int | None = None

    def __str__(self) -> str:
        what = "is unavailable" if self.kind == "unavailable" else f"failed on {self.dataset}"
        return f"{self.model} {what}: {self.cause}"


class Findings(BaseModel):
    """`overall` holds means over the datasets, for the models and scores that all of them have."""

    repeats: int
    assign: str
    calibrate: int
    datasets: list[DatasetFindings]
    overall: dict[str, dict[str, Estimate]] = {}
    failures: list[Failure] = []
    notices: list[str] = []
    verdict: list[str] = []

    @property
    def model_names(self) -> list[str]:
        return list(dict.fromkeys(name for dataset in self.datasets for name in dataset.models))

    @property
    def contenders(self) -> list[str]:
        references = {name for dataset in self.datasets for name, model in dataset.models.items() if model.read_labels}
        return [name for name in self.model_names if name not in references]

    def ranking(self, dataset: DatasetFindings | None = None) -> list[tuple[str, Estimate]]:
        """The contenders by macro-F1, best first, on one dataset or over all."""
        scores = {name: model.scores for name, model in dataset.models.items()} if dataset else self.overall
        ranked = [(name, scores[name]["macro_f1"]) for name in self.contenders if "macro_f1" in scores.get(name, {})]
        return sorted(ranked, key=lambda item: -item[1].mean)
