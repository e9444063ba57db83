"""Finding a study's files: full paths, dataset folders and their names."""

from pathlib import Path
from typing import Any

from topicbench.corpus.example import NAME as EXAMPLE
from topicbench.corpus.messages import InputError, listed
from topicbench.corpus.source import Source, read_toml
from topicbench.studies.schema import Text

FILE_KEYS = ("documents", "seeds", "labels")
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".txt", ".toml")


def full_path(value: Any, base: Path) -> Any:
    return str((base / Path(value).expanduser()).resolve()) if isinstance(value, str | Path) else value


def located(reference: Any, base: Path) -> Any:
    """A reference that is a folder by its full path, and any other by its name."""
    return (
        full_path(reference, base) if isinstance(reference, Path) or Path(base, str(reference)).is_dir() else reference
    )


def dataset_spec(spec: dict[str, Any], base: Path) -> dict[str, Any]:
    """A dataset's keys with full paths, its name, and what its folder holds."""
    spec = spec | ({"documents": spec["folder"]} if "folder" in spec else {})
    spec = {
        key: full_path(value, base) if key in FILE_KEYS else value for key, value in spec.items() if key != "folder"
    }
    if "reference" in spec:
        spec["reference"] = located(spec["reference"], base)
    if not isinstance(spec.get("documents"), str):
        builtin = spec.get("builtin")
        return {"name": EXAMPLE if builtin == "example" else builtin or "documents"} | spec
    path = Path(spec["documents"])
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        return {"name": (path.parent.name if path.stem == "documents" else path.stem).lstrip(".") or "documents"} | spec
    found: dict[str, Any] = {"name": path.name.lstrip(".")}
    for key in FILE_KEYS:
        files = sorted(file for file in path.iterdir() if file.stem.lower() == key and file.suffix.lower() in _SUFFIXES)
        if len(files) > 1:
            raise InputError(f"{path} holds {listed(file.name for file in files)}. Keep one of them.")
        if files:
            found[key] = str(files[0])
    if (own := path / "dataset.toml").exists():
        keys = read_toml(Source(own))
        Text.parsed(
            {key: value for key, value in keys.items() if key not in (*FILE_KEYS, "name", "reference", "note")}, own
        )
        found |= {key: full_path(value, path) if key in FILE_KEYS else value for key, value in keys.items()}
    if "documents" not in found:
        raise InputError(f"{path} has no documents.csv. Add it, or name the file itself.")
    return found | {key: value for key, value in spec.items() if key != "documents"}


def distinctly_named(specs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = [spec["name"].casefold() for spec in specs]
    return [
        spec | {"name": f"{spec['name']}-{names[: i + 1].count(names[i])}"} if names.count(names[i]) > 1 else spec
        for i, spec in enumerate(specs)
    ]
