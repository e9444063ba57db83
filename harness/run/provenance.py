"""Hashes of our own code, so that stored results are not reused after it changes."""

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from topicbench.adapters.registry import locations
from topicbench.corpus.storage import digest, file_hash

_PACKAGES = ("", ".adapters", ".corpus", ".metrics", ".models", ".reference_corpus", ".seeds")


@cache
def model_code(model: str) -> str:
    """A hash of the adapter's module and of all that it imports from us or from its own package."""
    start = locations()[model].partition(":")[0]
    imports = re.compile(rf"^\s*from ((?:topicbench|{re.escape(start.partition('.')[0])})\.[\w.]+) import", re.M)
    sources: dict[str, str] = {}
    waiting = [start, "topicbench.adapters.fit"]
    while waiting:
        if (name := waiting.pop()) not in sources and (spec := find_spec(name)) and spec.origin:
            sources[name] = Path(spec.origin).read_text(encoding="utf-8")
            waiting += imports.findall(sources[name])
    sources.pop("topicbench.adapters.registry")  # a new model changes no other
    return digest(sources)


def all_code() -> str:
    folders = [Path(import_module("topicbench" + package).__path__[0]) for package in _PACKAGES]
    files = {
        path for folder in folders for path in folder.rglob("*.*") if path.is_file() and "__pycache__" not in path.parts
    }
    return digest([file_hash(path) for path in sorted(files)])
