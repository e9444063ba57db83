"""Environments that set themselves up on first use, in the user's cache."""

import shutil
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from topicbench.adapters.isolation.runtime import Runtime
from topicbench.corpus.messages import log
from topicbench.corpus.progress import bar
from topicbench.corpus.storage import cache_dir, digest, locked, write_json


class Environment(ABC):
    """A folder named after what is in it. It counts as set up once `ready.json` is there."""

    name: str

    @property
    @abstractmethod
    def contents(self) -> list[Any]:
        """All that decides what is installed."""

    @abstractmethod
    def runtime(self) -> Runtime: ...

    @abstractmethod
    def build(self) -> None:
        """Fill the empty `folder`, or raise `Unavailable`."""

    @property
    def folder(self) -> Path:
        return cache_dir("environments", f"{self.name}-{digest(self.contents)[:12]}")

    def ready(self) -> bool:
        return (self.folder / "ready.json").exists() and Path(self.runtime().python).exists()

    def ensure(self) -> Runtime:
        if not self.ready():
            with _locked(self.folder):
                if not self.ready():  # another run may have built it meanwhile
                    self._rebuild()
        return self.runtime()

    def _rebuild(self) -> None:
        # Built in place, since environments hold their own path. Whatever is there is from an interrupted set-up.
        _delete(self.folder)
        self.folder.mkdir()
        log.info("Setting up the environment %s. This happens once.", self.name)
        try:
            with bar(f"Setting up {self.name}", None):
                self.build()
        except BaseException:
            _delete(self.folder)
            raise
        write_json(self.folder / "ready.json", {"name": self.name, "contents": self.contents})


def stored_environments() -> list[Path]:
    return sorted(path for path in cache_dir("environments").glob("*") if path.is_dir())


def remove_environment(folder: Path) -> None:
    with _locked(folder):
        _delete(folder)


def _delete(folder: Path) -> None:
    (folder / "ready.json").unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


def _locked(folder: Path) -> AbstractContextManager[None]:
    return locked(folder.with_name(folder.name + ".lock"), f"Waiting for another run to set up {folder.name}.")
