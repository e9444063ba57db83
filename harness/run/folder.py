"""The output folder: ours alone, one run at a time, and with nothing stale left in it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from topicbench.corpus.messages import InputError, listed
from topicbench.corpus.storage import PARTIAL, atomic, locked

MANIFEST = "manifest.json"
_OURS = ".topicbench"


class Folder:
    """Every file is entered in a journal before it is written. Only files in the journal are ever replaced."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.written: set[str] = set()
        self._known: set[str] = set()
        self._journal = path / _OURS / "journal"

    def check(self) -> None:
        """Refuse a folder that is neither empty nor a run's."""
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Name a new or empty folder with --out.")
        names = sorted(path.name for path in self.path.glob("*") if path.name != ".DS_Store")
        if names and _OURS not in names and not self._listed():
            raise InputError(
                f"{self.path} holds other files ({listed(names, 3)}). Name a new or empty folder with --out."
            )

    @contextmanager
    def claimed(self) -> Iterator["Folder"]:
        self.check()
        with locked(self._journal.with_name("lock"), f"Waiting for another run that is using {self.path}."):
            self._record(self._listed() | self._journalled())
            yield self

    def _listed(self) -> set[str]:
        """The files that a manifest names, for a copy of a run that lost its hidden folder."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            manifest = json.loads((self.path / MANIFEST).read_bytes())
            return {*manifest["files"], MANIFEST} if "topicbench" in manifest["versions"] else set()
        return set()

    def _journalled(self) -> set[str]:
        return set(json.loads(self._journal.read_bytes())) if self._journal.exists() else set()

    def _record(self, names: set[str]) -> None:
        if names != self._journalled():
            with atomic(self._journal) as scratch:
                scratch.write_text(json.dumps(sorted(names)))
        self._known = names

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a scratch path that becomes the file `name`."""
        if name not in self._known:
            if (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} is not a file that topicbench wrote. Move it away, and run again."
                )
            self._record(self._known | {name})
        with atomic(self.path / name) as scratch:
            yield scratch
        self.written.add(name)

    def write(self, name: str, content: str | bytes) -> None:
        with self.writing(name) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)

    def keep(self, path: str) -> None:
        """Count a file as written by this run, if it is one of ours."""
        self.written.update(name for name in self._known if (self.path / name).resolve() == Path(path))

    def remove_stale(self, prefixes: tuple[str, ...] = ("",)) -> None:
        """Remove those of our files, beginning with one of `prefixes`, that were not written this time."""
        stale = {name for name in self._known - self.written if name.startswith(prefixes)}
        root = self.path.resolve()
        for path in ((root / name).resolve() for name in stale):
            if path.is_relative_to(root):
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    path.parent.rmdir()
        for parent in {(root / name).parent for name in self.written}:
            for path in parent.glob(PARTIAL + "*"):
                path.unlink()
        self._record(self._known - stale)
