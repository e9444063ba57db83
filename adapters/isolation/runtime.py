"""A Python in which a worker can run, and the library versions that it has."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Self

_PROBE = """
import importlib.metadata, json, os, subprocess, sys
python, r = json.loads(sys.argv[1])
found = {"python": "%d.%d" % sys.version_info[:2]}
for name in python:
    found.update((name, package.version) for package in list(importlib.metadata.distributions(name=name))[:1])
if r and "rpy2" in found:
    from rpy2.situation import get_r_home
    code = '''cat("R", format(getRversion()), "")
        for (p in commandArgs(TRUE)) if (nzchar(system.file(package = p))) cat(p, format(packageVersion(p)), "")'''
    words = subprocess.check_output([os.path.join(get_r_home(), "bin", "Rscript"), "-e", code, *r], text=True).split()
    found.update(zip(words[::2], words[1::2]))
print(json.dumps(found))
"""


class Unavailable(RuntimeError):
    """A model cannot run here. The message says how to get it."""


@dataclass(frozen=True)
class Runtime:
    """An interpreter, and the variables that it needs on top of the parent's."""

    python: str
    variables: tuple[tuple[str, str], ...] = ()

    @classmethod
    def main(cls) -> Self:
        """The parent's own environment."""
        return cls(sys.executable, (("PYTHONPATH", os.environ.get("PYTHONPATH", "")),))

    def environ(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
        return inherited | dict(self.variables)

    def having(self, **variables: str) -> "Runtime":
        return Runtime(self.python, tuple((dict(self.variables) | variables).items()))

    def versions(self, packages: Iterable[str], r_packages: Sequence[str] = ()) -> dict[str, str]:
        """The versions of those packages that are installed."""
        if self == Runtime.main():
            found = {"python": "{}.{}".format(*sys.version_info)}
            for name in packages:
                with suppress(PackageNotFoundError):
                    found[name] = version(name)
            return found
        wanted = json.dumps([list(packages), r_packages])
        return dict(json.loads(run([self.python, "-P", "-c", _PROBE, wanted], self.environ()).splitlines()[-1]))


def run(command: Sequence[str | Path], environ: dict[str, str] | None = None, folder: Path | None = None) -> str:
    """Run a step of a set-up and give what it printed, or raise `Unavailable` with the end of that."""
    try:
        done = subprocess.run(
            command, env=environ, cwd=folder, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL
        )
    except OSError as error:
        raise Unavailable(f"{command[0]} cannot be started: {error.strerror}") from error
    if done.returncode:
        last = " ".join(line.strip() for line in (done.stdout + done.stderr).strip().splitlines()[-6:])
        raise Unavailable(f"{Path(command[0]).name} failed: {last[-700:]}")
    return done.stdout
