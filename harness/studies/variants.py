"""A study's models, from their names and the settings that overrule them."""

from collections.abc import Mapping, Sequence
from typing import Any

from topicbench.corpus.messages import InputError, unknown
from topicbench.studies.schema import Study, Variant, split_names

DEFAULT_MODELS = ("keyword", "lda-guidedlda", "btm", "seededlda-guidedlda", "dflda", "corex", "seededlda", "seededbtm")
THESIS_MODELS: dict[str, dict[str, Any]] = {  # Table 4, Email column
    "lda-guidedlda": {"alpha_sum": 50, "beta": 0.001},
    "btm-r": {"alpha_sum": 10, "beta": 0.01},
    "seededlda-guidedlda": {"alpha_sum": 50, "beta": 0.01, "pi": 0.5},
    "dflda": {"alpha_sum": 50, "beta": 0.001, "eta": 2000, "start": "random"},
    "corex": {"strength": 10},
}


def choose_models(content: dict[str, Any], wanted: str | Sequence[str] | None) -> None:
    """Turn `content["models"]` into tables. A name that is `wanted` keeps what the study says of it."""
    declared = [{"name": item.get("model"), "model": item.get("name")} | item for item in content.get("models", [])]
    if wanted is not None:
        own = {item["name"]: item for item in declared}
        declared = [own.get(name, {"name": name, "model": name}) for name in dict.fromkeys(split_names(wanted))]
        content["sweeps"] = [sweep for sweep in content.get("sweeps", []) if sweep.get("model") in split_names(wanted)]
    elif not declared:
        declared = [{"name": name, "model": name} for name in DEFAULT_MODELS]
        content["models_by_default"] = True
    content["models"] = []
    for item in declared:
        if item["model"] == "supervised":
            content["supervised"] = True
        elif item["model"] == "thesis":
            content.setdefault("assign", "thesis")
            for name, priors in THESIS_MODELS.items():  # tuning is asked to find the priors itself
                content["models"].append(
                    {"name": name, "model": name, "settings": {} if content.get("tune") else dict(priors)}
                )
        else:
            content["models"].append({"settings": {}} | item)


def apply_settings(variants: list[dict[str, Any]], settings: Mapping[str, Any]) -> None:
    """`settings` is `{"MODEL.SETTING": value}` or `{"MODEL": {"SETTING": value}}`."""
    by_name = {variant["name"]: variant for variant in variants}
    for key, value in settings.items():
        name, _, setting = (key, "", "") if key in by_name else key.rpartition(".")
        if not ((setting and name) or isinstance(value, Mapping)):
            raise InputError(f"--set {key}: write MODEL.SETTING=VALUE.")
        if name not in by_name:
            raise unknown("model of this study:", name or key, by_name)
        changes = {setting: value} if setting else value
        variant = by_name[name]
        variant["settings"] = overridden(variant["settings"], changes)
        if variant.get("grid"):
            variant["grid"] = _without(variant["grid"], changes)


def overridden(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Settings after changes. A number for alpha would have no effect beside an earlier alpha_sum."""
    dropped = ("alpha_sum",) if isinstance(changes.get("alpha"), int | float) else ()
    return {key: value for key, value in settings.items() if key not in dropped} | dict(changes)


def _without(grid: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any]) -> dict[str, list[Any]]:
    size_fixed = "alpha_sum" in fixed or isinstance(fixed.get("alpha"), int | float)
    return {
        key: list(values)
        for key, values in grid.items()
        if key not in fixed and not (size_fixed and key.startswith("alpha"))
    }


def with_defaults(variant: Variant, study: Study) -> Variant:
    adapter = variant.adapter
    sweeps = {"iterations": study.iterations} if study.iterations and "iterations" in adapter.settings else {}
    settings = adapter.resolved(variant.name, sweeps | variant.settings)
    grid = variant.grid
    if grid is None and (variant.tune or study.tune or "none") != "none":
        grid = _without(adapter.grid, variant.settings)
    kept = {key: value for key, value in settings.items() if value is not None}
    return variant.model_copy(update={"settings": kept, "grid": grid})
