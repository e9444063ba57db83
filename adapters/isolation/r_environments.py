"""R with rpy2: from conda-forge or the user's own, and further packages from CRAN."""

import asyncio
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topicbench.adapters.isolation.environments import Environment
from topicbench.adapters.isolation.runtime import Runtime, Unavailable, run
from topicbench.corpus.progress import console

_CONDA = ("python=3.11", "numpy", "scipy", "r-base=4.5", "rpy2", "r-topicmodels", "r-rcpp", "cxx-compiler", "make")
_INSTALL = r"""
given <- as.list(setNames(commandArgs(TRUE), c("package", "version", "library", "repository")))
repos <- if (given$repository != "-") given$repository else getOption("repos")
if (!length(repos) || "@CRAN@" %in% repos) repos <- getCRANmirrors(local.only = TRUE)$URL[1]
options(warn = 1)
if (file.exists(given$version)) {
  install.packages(given$version, lib = given$library, repos = NULL, type = "source")
} else {
  offered <- available.packages(repos = repos)
  if (!given$package %in% rownames(offered)) stop("CRAN at ", repos[1], " cannot be reached or has no ", given$package)
  if (given$version == "latest" || package_version(given$version) == offered[given$package, "Version"]) {
    install.packages(given$package, lib = given$library, repos = repos)
  } else {
    old <- sprintf("%s/Archive/%s/%2$s_%s.tar.gz", contrib.url(repos[1], "source"), given$package, given$version)
    install.packages(old, lib = given$library, repos = NULL, type = "source")
  }
}
invisible(loadNamespace(given$package, lib.loc = c(given$library, .libPaths())))
stopifnot(dir.exists(file.path(given$library, given$package)))
"""
_R_HOME = "from rpy2.situation import get_r_home; print(get_r_home() or '')"


class CondaR(Environment):
    name = "r"

    @property
    def contents(self) -> list[Any]:
        return list(_CONDA)

    def runtime(self) -> Runtime:
        prefix = self.folder / "prefix"
        return Runtime(str(prefix / "bin" / "python")).having(
            PATH=f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}",
            R_HOME=str(prefix / "lib" / "R"),
            R_LIBS="",
            R_LIBS_USER=str(prefix / "lib" / "R" / "library"),  # the user's packages were built for another R
            PYTHONNOUSERSITE="1",
        )

    def build(self) -> None:
        if os.name == "nt":
            raise Unavailable("conda-forge's R is not set up on Windows. Name your own with TOPICBENCH_R_PYTHON")
        import rattler

        async def install() -> None:
            records = await rattler.solve(["conda-forge"], _CONDA, virtual_packages=rattler.VirtualPackage.detect())
            await rattler.install(records, self.folder / "prefix", show_progress=console().is_terminal)

        try:
            with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
                thread.submit(asyncio.run, install()).result()
        except Exception as error:
            raise Unavailable(f"R could not be installed from conda-forge: {error}") from error


def base_r(*, install: bool) -> Runtime | None:
    """The Python with rpy2 that TOPICBENCH_R_PYTHON names, or else ours. None if that is not set up."""
    if own := os.environ.get("TOPICBENCH_R_PYTHON"):
        return Runtime(shutil.which(own) or own)
    return CondaR().ensure() if install or CondaR().ready() else None


@dataclass
class RPackage(Environment):
    """One package in a library of its own, in front of an R that stays untouched.

    `version` is `latest`, a version on CRAN, or the path of a source folder or archive.
    """

    name: str
    base: Runtime
    package: str
    version: str = "latest"
    fingerprint: str = ""

    @property
    def contents(self) -> list[Any]:
        return [self.base.python, self.package, self.version, self.fingerprint]

    def runtime(self) -> Runtime:
        libraries = [str(self.folder), self.base.environ().get("R_LIBS", "")]
        return self.base.having(R_LIBS=os.pathsep.join(filter(None, libraries)))

    def build(self) -> None:
        home = run([self.base.python, "-c", _R_HOME], self.base.environ()).strip()
        script, version = self.folder / "install.R", self.version
        script.write_text(_INSTALL)
        if Path(version).is_dir():  # R compiles inside the folder that it is given
            version = str(shutil.copytree(version, self.folder / "source"))
        arguments = [self.package, version, str(self.folder), os.environ.get("TOPICBENCH_CRAN") or "-"]
        try:
            run([Path(home, "bin", "Rscript"), script, *arguments], self.runtime().environ())
        except Unavailable as error:
            raise Unavailable(
                f"the R package {self.package} could not be installed ({error}). TOPICBENCH_CRAN names a mirror"
            ) from error
