"""From files, folders and options to a study with every default filled in."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from topicbench.corpus.codebook import read_toml
from topicbench.corpus.example import NAME as EXAMPLE
from topicbench.corpus.messages import InputError, listed, unknown
from topicbench.corpus.rows import Source
from topicbench.reference_corpus.installed import SAMPLE
from topicbench.studies.schema import Study, Text, Variant

DEFAULT_MODELS = ("keyword", "lda-guidedlda", "btm", "seededlda-guidedlda", "dflda", "corex", "seededlda", "seededbtm")
THESIS_MODELS: dict[str, dict[str, Any]] = {  # Table 4, Email column
    "lda-guidedlda": {"alpha_sum": 50, "beta": 0.001},
    "btm-r": {"alpha_sum": 10, "beta": 0.01},
    "seededlda-guidedlda": {"alpha_sum": 50, "beta": 0.01, "pi": 0.5},
    "dflda": {"alpha_sum": 50, "beta": 0.001, "eta": 2000, "start": "random"},
    "corex": {"strength": 10},
}
_FILE_KEYS = ("documents", "seeds", "labels")
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".txt", ".toml")


def load_study(
    documents: Any = None,
    seeds: Any = None,
    *,
    study: str | Path | Mapping[str, Any] | None = None,
    labels: Any = None,
    dataset: str | Sequence[str] | None = None,
    models: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Study:
    """Arguments go before the study file. `options` are keys of the study or of its `text`; None is unset."""
    sources = [] if documents is None else list(documents) if isinstance(documents, list | tuple) else [documents]
    files = [source for source in sources if isinstance(source, str | Path) and Path(source).suffix.lower() == ".toml"]
    if len(files) + (study is not None) > 1:
        raise InputError("Give one study file at a time.")
    study = files[0] if files else study
    content = _read_study(study)
    place = "options" if study is None or isinstance(study, Mapping) else study
    options = {key: value for key, value in options.items() if value is not None}
    text = {key: options.pop(key) for key in Text.model_fields if key in options}
    if "stop_words" in text:
        text["stop_words"] = split_names(text["stop_words"])
    if "scores" in options:
        options["scores"] = split_names(options["scores"])
    if "reference" in options:
        options["reference"] = _located(options["reference"], Path())

    given = [_dataset({"documents": source}, Path()) for source in sources if not any(source is file for file in files)]
    given += [_dataset({"builtin": name}, Path()) for name in split_names(dataset or ())]
    if given or not content.get("datasets"):
        if not given and (seeds is not None or labels is not None):
            raise InputError("Name the documents too: topicbench compare FILE --seeds CODEBOOK.")
        content["datasets"] = _distinctly_named(given or [_dataset({"builtin": "example"}, Path())])
    overrides = text | {
        key: _path(value, Path()) for key, value in (("seeds", seeds), ("labels", labels)) if value is not None
    }
    overrides |= {"reference": options["reference"]} if "reference" in options else {}
    shared = Text.parsed(content.pop("text", {}), f"{place}: text").model_dump(exclude_unset=True)
    shared |= {"reference": content["reference"]} if "reference" in content else {}
    content["datasets"] = [shared | spec | overrides for spec in content["datasets"]]
    for spec in content["datasets"]:
        if spec.get("builtin") == "example" and spec.get("language", "en") == "en":
            spec.setdefault("reference", SAMPLE)

    content |= options
    _choose_models(content, models, place)
    if "iterations" in options:
        for variant in content["models"]:
            variant["settings"].pop("iterations", None)
    _apply_settings(content["models"], settings or {})
    loaded = Study.parsed(content, place)
    loaded.models = [_filled(variant, loaded) for variant in loaded.models]
    return loaded


def split_names(value: str | Iterable[str]) -> list[str]:
    return [
        name.strip()
        for item in ([value] if isinstance(value, str) else value)
        for name in item.split(",")
        if name.strip()
    ]


def _path(value: Any, base: Path) -> Any:
    return str((base / Path(value).expanduser()).resolve()) if isinstance(value, str | Path) else value


def _located(reference: Any, base: Path) -> Any:
    """A reference that is a folder by its full path, and any other by its name."""
    return _path(reference, base) if isinstance(reference, Path) or Path(base, str(reference)).is_dir() else reference


def _read_study(study: str | Path | Mapping[str, Any] | None) -> dict[str, Any]:
    if study is None or isinstance(study, Mapping):
        content, base, place = deepcopy(dict(study or {})), Path(), "the study"
    else:
        path = Path(__file__).with_name("thesis.toml") if str(study) == "thesis" else Path(study)
        content, base, place = read_toml(Source(path)), path.parent, str(path)
    for key in ("datasets", "models", "sweeps"):
        items = content.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, dict | str) for item in items):
            raise InputError(f"{place}: {key}: give a list, or one [[{key}]] table for each.")
    specs = [{"documents": spec} if isinstance(spec, str) else spec for spec in content.get("datasets", [])]
    content["datasets"] = [_dataset(spec, base) for spec in specs]
    if "reference" in content:
        content["reference"] = _located(content["reference"], base)
    return content


def _dataset(spec: dict[str, Any], base: Path) -> dict[str, Any]:
    """A dataset's keys with full paths, its name, and what its folder holds."""
    spec = spec | ({"documents": spec["folder"]} if "folder" in spec else {})
    spec = {key: _path(value, base) if key in _FILE_KEYS else value for key, value in spec.items() if key != "folder"}
    if "reference" in spec:
        spec["reference"] = _located(spec["reference"], base)
    if not isinstance(spec.get("documents"), str):
        builtin = spec.get("builtin")
        return {"name": EXAMPLE if builtin == "example" else builtin or "documents"} | spec
    path = Path(spec["documents"])
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        return {"name": (path.parent.name if path.stem == "documents" else path.stem).lstrip(".") or "documents"} | spec
    found: dict[str, Any] = {"name": path.name.lstrip(".")}
    for key in _FILE_KEYS:
        files = sorted(file for file in path.iterdir() if file.stem.lower() == key and file.suffix.lower() in _SUFFIXES)
        if len(files) > 1:
            raise InputError(f"{path} holds {listed(file.name for file in files)}. Keep one of them.")
        if files:
            found[key] = str(files[0])
    if (own := path / "dataset.toml").exists():
        keys = read_toml(Source(own))
        Text.parsed(
            {key: value for key, value in keys.items() if key not in (*_FILE_KEYS, "name", "reference", "note")}, own
        )
        found |= {key: _path(value, path) if key in _FILE_KEYS else value for key, value in keys.items()}
    if "documents" not in found:
        raise InputError(f"{path} has no documents.csv. Add it, or name the file itself.")
    return found | {key: value for key, value in spec.items() if key != "documents"}


def _distinctly_named(specs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = [spec["name"].casefold() for spec in specs]
    return [
        spec | {"name": f"{spec['name']}-{names[: i + 1].count(names[i])}"} if names.count(names[i]) > 1 else spec
        for i, spec in enumerate(specs)
    ]


def _choose_models(content: dict[str, Any], wanted: str | Sequence[str] | None, place: object) -> None:
    """Turn `content["models"]` into tables. A name that is `wanted` keeps what the study says of it."""
    declared = [{"model": item} if isinstance(item, str) else item for item in content.get("models", [])]
    declared = [{"name": item.get("model"), "model": item.get("name")} | item for item in declared]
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
        elif not isinstance(item.get("settings", {}), dict):
            raise InputError(
                f"{place}: models: the settings of {item['name']} must be a table, such as {{ beta = 0.1 }}."
            )
        else:
            content["models"].append({"settings": {}} | item)


def _apply_settings(variants: list[dict[str, Any]], settings: Mapping[str, Any]) -> None:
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


def _filled(variant: Variant, study: Study) -> Variant:
    adapter = variant.adapter
    sweeps = {"iterations": study.iterations} if study.iterations and "iterations" in adapter.settings else {}
    settings = adapter.resolved(variant.name, sweeps | variant.settings)
    grid = variant.grid
    if grid is None and (variant.tune or study.tune or "none") != "none":
        grid = _without(adapter.grid, variant.settings)
    kept = {key: value for key, value in settings.items() if value is not None}
    return variant.model_copy(update={"settings": kept, "grid": grid})
