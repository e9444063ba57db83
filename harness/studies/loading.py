"""From files, folders and options to a study with every default filled in."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from topicbench.corpus.messages import InputError
from topicbench.corpus.source import Source, read_toml
from topicbench.reference_corpus.installed import SAMPLE
from topicbench.studies.inputs import dataset_spec, distinctly_named, full_path, located
from topicbench.studies.schema import Outline, Study, Text, split_names
from topicbench.studies.variants import (
    apply_settings,
    choose_models,
    with_defaults,
)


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
        options["reference"] = located(options["reference"], Path())

    given = [
        dataset_spec({"documents": source}, Path()) for source in sources if not any(source is file for file in files)
    ]
    given += [dataset_spec({"builtin": name}, Path()) for name in split_names(dataset or ())]
    if given or not content.get("datasets"):
        if not given and (seeds is not None or labels is not None):
            raise InputError("Name the documents too: topicbench compare FILE --seeds CODEBOOK.")
        content["datasets"] = distinctly_named(given or [dataset_spec({"builtin": "example"}, Path())])
    overrides = text | {
        key: full_path(value, Path()) for key, value in (("seeds", seeds), ("labels", labels)) if value is not None
    }
    overrides |= {"reference": options["reference"]} if "reference" in options else {}
    shared = Text.parsed(content.pop("text", {}), f"{place}: text").model_dump(exclude_unset=True)
    shared |= {"reference": content["reference"]} if "reference" in content else {}
    content["datasets"] = [shared | spec | overrides for spec in content["datasets"]]
    for spec in content["datasets"]:
        if spec.get("builtin") == "example" and spec.get("language", "en") == "en":
            spec.setdefault("reference", SAMPLE)

    content |= options
    choose_models(content, models)
    if "iterations" in options:
        for variant in content["models"]:
            variant["settings"].pop("iterations", None)
    apply_settings(content["models"], settings or {})
    loaded = Study.parsed(content, place)
    loaded.models = [with_defaults(variant, loaded) for variant in loaded.models]
    return loaded


def _read_study(study: str | Path | Mapping[str, Any] | None) -> dict[str, Any]:
    if study is None or isinstance(study, Mapping):
        content, base, place = deepcopy(dict(study or {})), Path(), "the study"
    else:
        path = Path(__file__).with_name("thesis.toml") if str(study) == "thesis" else Path(study)
        content, base, place = read_toml(Source(path)), path.parent, str(path)
    for key, short_for in (("datasets", "documents"), ("models", "model")):
        if isinstance(content.get(key), list):
            content[key] = [{short_for: item} if isinstance(item, str) else item for item in content[key]]
    Outline.parsed(content, place)
    content["datasets"] = [dataset_spec(spec, base) for spec in content.get("datasets", [])]
    if "reference" in content:
        content["reference"] = located(content["reference"], base)
    return content
