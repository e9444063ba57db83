"""The study file's keys, and their validation."""

import re
from collections.abc import Iterable
from math import prod
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from topicbench.adapters.base import Adapter
from topicbench.adapters.registry import adapter_for
from topicbench.analysis.catalogue import LABEL_METRICS
from topicbench.corpus.limits import LIMITS, enforce
from topicbench.corpus.messages import InputError, unknown
from topicbench.corpus.storage import FORMAT

OBJECTIVES = ("objective", "heldout", "npmi", *LABEL_METRICS, "none")
_PLAINER = {
    "extra_forbidden": "there is no such key",
    "string_pattern_mismatch": "this cannot name a file; use letters, digits, - and _",
    "model_type": "give a table, such as { key = value }",
    "dict_type": "give a table, such as { key = value }",
    "list_type": "give a list, or one [[table]] for each item",
}
Count = Annotated[int, Field(ge=1, strict=True)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @field_validator("tune", check_fields=False)
    @classmethod
    def _known_objective(cls, name: str | None) -> str | None:
        if name is not None and name not in OBJECTIVES:
            raise unknown("objective", name, OBJECTIVES)
        return name

    @classmethod
    def parsed(cls, content: Any, place: object) -> Self:
        """The section, or an error that names each key at fault."""
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            problems = []
            for problem in error.errors()[:5]:
                key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
                said = _PLAINER.get(problem["type"], problem["msg"])
                problems.append(f"{key[1:]}: " * bool(key) + said.removeprefix("Value error, ").rstrip("."))
            raise InputError(f"{place}: {'; '.join(problems)}.") from None


class Text(Section):
    """How documents are read and cleaned. A dataset's own keys go before the study's."""

    language: str | None = None
    normalise: Literal["lemma", "stem", "none"] = "lemma"
    stop_words: list[str] = []
    min_count: Count = 2
    length_filter: bool = False
    text_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @field_validator("language")
    @classmethod
    def _code(cls, language: str | None) -> str | None:
        """`en-GB` is `en`."""
        if language is None:
            return None
        if not (found := re.fullmatch(r"([a-z]{2,3})([-_].*)?", language.lower())):
            raise ValueError(f"{language!r} is no language code. Give one such as en, de or nl")
        return found[1]


class DatasetSpec(Text):
    """`documents` is a file, or in Python a DataFrame. `builtin` is `example` or a public dataset."""

    name: str = Field(pattern=r"^[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,119}$")
    documents: Any = None
    seeds: Any = None
    labels: Any = None
    builtin: str | None = None
    reference: str | None = None
    note: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.documents is None) == (self.builtin is None):
            raise ValueError("give one of documents, folder and builtin")
        return self


class Variant(Section):
    """A model under a name, with settings that are fixed and perhaps a grid of others."""

    name: str = Field(pattern=r"^\w[\w.+=-]{0,79}$")
    model: str
    settings: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None
    tune: str | None = None

    @model_validator(mode="after")
    def _valid_settings(self) -> Self:
        enforce("settings in one grid", prod(map(len, (self.grid or {}).values())), self.name, "Use fewer values.")
        self.adapter.resolved(self.name, self.settings)
        for key, values in (self.grid or {}).items():
            for value in values:
                self.adapter.resolved(f"{self.name}.grid", {key: value})
        return self

    @property
    def adapter(self) -> Adapter:
        return adapter_for(self.model)

    @property
    def prior_from_labels(self) -> bool:
        return "labels" in [self.settings.get("alpha"), *(self.grid or {}).get("alpha", [])]


class Sweep(Section):
    """One setting of one model, scored at each of some values. It chooses nothing."""

    model: str
    setting: str
    values: list[float] = Field(min_length=2, max_length=LIMITS["settings in one grid"])


class Study(Section):
    format: int = Field(FORMAT, le=FORMAT)
    repeats: Count = Field(3, le=1000)
    seed: int = Field(0, ge=0, lt=2**63)
    iterations: Count | None = Field(None, le=10**7)
    topics: Count | None = Field(None, le=LIMITS["topics"])
    assign: Literal["own", "thesis"] = "own"
    tune: str | None = None
    tuning_share: float = Field(0.3, gt=0, lt=1)
    calibrate: int = Field(0, ge=0)
    supervised: bool = False
    scores: list[Literal["c_npmi", "c_uci", "c_v", "u_mass"]] = []
    reference: str | None = None
    search: str | None = None
    time_limit: float = Field(3600, gt=0, le=10**6)
    jobs: Count | None = None
    scheduler: str | None = None
    text: Text = Text()
    datasets: list[DatasetSpec] = Field(min_length=1)
    models: list[Variant] = Field(min_length=1)
    sweeps: list[Sweep] = []
    models_by_default: bool = Field(False, exclude=True)
    """Nobody asked for the models by name, so one that is unavailable is no failure."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for kind, items in (("datasets", self.datasets), ("models", self.models)):
            names = [item.name.casefold() for item in items]
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"{kind}: two are called {twice[0]!r}; give one another name")
        for variant in self.models:
            if variant.grid and not (variant.tune or self.tune):
                raise ValueError(f"models: {variant.name} has a grid, so the key tune must name an objective")
        for sweep in self.sweeps:
            variant = self.variant(sweep.model)
            for value in sweep.values:
                variant.adapter.resolved(f"sweeps: {sweep.model}", {sweep.setting: value})
        return self

    def variant(self, name: str) -> Variant:
        for variant in self.models:
            if variant.name == name:
                return variant
        raise unknown("model of this study:", name, [variant.name for variant in self.models])

    def objective_of(self, variant: Variant) -> str | None:
        objective = variant.tune or self.tune
        return objective if objective != "none" and variant.grid else None

    @property
    def reads_labels(self) -> bool:
        """Whether some setting is chosen from labels, which then need a tuning split."""
        return any(self.objective_of(variant) in LABEL_METRICS or variant.prior_from_labels for variant in self.models)


class _ModelOutline(BaseModel):
    name: str = ""
    model: str = ""
    settings: dict[str, Any] = {}
    grid: dict[str, list[Any]] | None = None


class _DatasetOutline(BaseModel):
    name: str = ""
    builtin: str | None = None


class Outline(Section):
    """The shape that a study must have before options and defaults can be merged into it."""

    model_config = ConfigDict(extra="ignore")

    datasets: list[_DatasetOutline] = []
    models: list[_ModelOutline] = []
    sweeps: list[dict[str, Any]] = []


def split_names(value: str | Iterable[str]) -> list[str]:
    """The names in text, or in a list of texts, that commas join."""
    items = [value] if isinstance(value, str) else value
    return [name.strip() for item in items for name in item.split(",") if name.strip()]
