"""The resolved study and the manifest: what it takes to repeat a run, or to see that it is already done."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import tomli_w

from topicbench.corpus.cells import as_text
from topicbench.corpus.codebook import codebook_csv, read_codebook
from topicbench.corpus.source import Source
from topicbench.corpus.storage import digest, json_bytes, read_json
from topicbench.findings import Failure
from topicbench.reference_corpus.index import Index
from topicbench.run.dataset import input_hashes
from topicbench.run.folder import MANIFEST, Folder
from topicbench.run.provenance import all_code
from topicbench.studies.schema import Study

_LIBRARIES = (
    "topicbench",
    "numpy",
    "scipy",
    "numba",
    "simplemma",
    "pystemmer",
    "stopwordsiso",
    "regex",
    "scikit-learn",
)
_IN_MEMORY = {"documents": "parquet", "labels": "parquet", "seeds": "csv"}


def resolved_study(study: Study) -> dict[str, Any]:
    """The study as TOML values, without where it runs. Inputs given in memory are named as files under inputs/."""
    content = study.model_dump(exclude={"jobs", "scheduler", "text", "reference", "datasets"}, exclude_none=True)
    content["datasets"] = []
    for spec in study.datasets:
        own = spec.model_dump(exclude=set(_IN_MEMORY), exclude_none=True)
        for key, suffix in _IN_MEMORY.items():
            if (value := getattr(spec, key)) is not None:
                own[key] = value if isinstance(value, str) else f"inputs/{spec.name}-{key}.{suffix}"
        content["datasets"].append(own)
    return content


def _keep_inputs(study: Study, folder: Folder) -> None:
    """Write the inputs that were given in memory, and keep those that an earlier run wrote and this one reads."""
    for spec, named in zip(study.datasets, resolved_study(study)["datasets"], strict=True):
        for key in _IN_MEMORY:
            value = getattr(spec, key)
            if isinstance(value, str):
                folder.keep(value)
            elif value is not None and key == "seeds":
                folder.write(named[key], codebook_csv(read_codebook(Source(value))))
            elif value is not None:
                texts = value.astype(object).where(value.notna(), None).map(as_text).rename(columns=str)
                with folder.writing(named[key]) as path:
                    texts.to_parquet(path, index=False)


def identity(
    study: Study, references: Mapping[str, Index | None], models: Mapping[str, dict[str, str]]
) -> dict[str, Any]:
    """All that a run's results depend on."""
    facts = {
        "study": resolved_study(study),
        "inputs": {spec.name: input_hashes(spec) for spec in study.datasets},
        "references": {name: index.facts for name, index in references.items() if index},
        "versions": {name: version(name) for name in _LIBRARIES},
        "models": dict(models),
    }
    named_files = [
        variant.adapter.inputs(variant.adapter.resolved(variant.name, variant.settings)) for variant in study.models
    ]
    return facts | {"fingerprint": digest(facts, named_files, all_code())}


def finish(study: Study, folder: Folder, facts: dict[str, Any], failures: list[Failure], *, searched: bool) -> None:
    """Write what repeats the run, and last of all the manifest. `searched` is false if a query went unanswered."""
    folder.write("study.toml", tomli_w.dumps(facts["study"]))
    _keep_inputs(study, folder)
    folder.remove_stale()
    outcome = {
        "failures": [failure.model_dump() for failure in failures],
        "status": int(any(failure.kind == "failed" or not study.models_by_default for failure in failures)),
        "complete": searched and not failures,
        "files": sorted(folder.written),
    }
    folder.write(MANIFEST, json_bytes(facts | outcome))


def is_finished(folder: Folder, facts: Mapping[str, Any], *, with_report: bool) -> bool:
    """Whether the folder holds this very run, whole and without anything to try again."""
    if not (folder.path / MANIFEST).exists():
        return False
    stored = read_json(folder.path / MANIFEST)
    same = stored["fingerprint"] == facts["fingerprint"] and stored["complete"]
    return same and all((folder.path / name).exists() for name in [*stored["files"], *["report.html"] * with_report])
