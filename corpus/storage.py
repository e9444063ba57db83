"""The per-user cache, content hashes, and writes that are whole or absent."""

import hashlib
import json
import os
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from topicbench.corpus.messages import InputError, log

FORMAT = 1
"""The version of every stored format."""

PARTIAL = ".partial-"
"""How the name of an unfinished file begins."""


def cache_dir(*parts: str) -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("TOPICBENCH_CACHE") or user_cache_dir("topicbench"), *parts).resolve()


def digest(*parts: Any) -> str:
    """A hash of arrays and JSON values that is the same in every process."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            total.update(f"{part.dtype}{part.shape}".encode())
            total.update(np.ascontiguousarray(part).data)
        else:
            total.update(json.dumps(part, sort_keys=True).encode())
    return total.hexdigest()[:24]


def file_hash(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, waiting: str) -> Iterator[None]:
    """Hold the lock file `path`. If another process has it, say `waiting` and wait."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        log.info("%s", waiting)
        held = lock.acquire()
    with held:
        yield


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def json_bytes(content: Mapping[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False).encode() + b"\n"


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_bytes(path, json_bytes(content))


def read_json(path: Path) -> dict[str, Any]:
    try:
        return _current(json.loads(path.read_bytes()), path)
    except (OSError, json.JSONDecodeError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def write_arrays(file: IO[bytes], facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    """Write an npz file whose member `facts` holds JSON."""
    members: dict[str, Any] = {"facts": np.frombuffer(json_bytes(facts), np.uint8), **arrays}
    np.savez(file, **members)


def read_arrays(file: Path | IO[bytes]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        facts = json.loads(arrays.pop("facts").tobytes())
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{file} cannot be read: {error}") from error
    return _current(facts, file), arrays


def _current(content: Any, place: object) -> dict[str, Any]:
    version = content.pop("format", None) if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{place} was not written by topicbench.")
    if version > FORMAT:
        raise InputError(f"{place} has format {version}, from a newer topicbench. Upgrade to read it.")
    return content
