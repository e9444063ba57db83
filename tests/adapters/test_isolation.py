"""Environments, and workers that misbehave."""

import gzip
import io
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import topicbench
from support import CODEBOOK, cli, dataset_folder, feedback, require_model, server
from topicbench.adapters.isolation import python_environments
from topicbench.adapters.isolation.environments import Environment
from topicbench.adapters.isolation.r_environments import RPackage
from topicbench.adapters.isolation.runtime import Runtime, Unavailable


def test_a_worker_that_raises_aborts_or_hangs_fails_alone(plugins):
    causes = {
        "raise": "the library broke",
        "abort": "SIGABRT",
        "hang": "time limit",
        "nan": "not all finite",
        "shape": "shape",
    }
    models = [{"name": name, "model": "troubled", "settings": {"trouble": name}} for name in (*causes, "fine")]
    result = topicbench.compare(feedback(), CODEBOOK, study={"models": models}, repeats=1, time_limit=8)
    assert [(failure.model, causes[failure.model] in failure.cause) for failure in result.failures] == [
        (name, True) for name in causes
    ]
    assert set(result.scores.model) == {"fine"} and result.manifest["status"] == 1


def test_a_model_asked_for_by_name_that_is_unavailable(plugins, tmp_path):
    done = cli("compare", dataset_folder(tmp_path / "data"), "--models", "missing,keyword", status=1)
    assert "keyword" in done.stdout and "missing is unavailable: no-such-distribution is not installed" in done.stderr


def test_the_worker_needs_only_numpy_and_scipy(plugins, empty_cache, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(pytest.__file__).parents[1]))
    result = topicbench.compare(feedback(), CODEBOOK, models="bare", repeats=1)
    assert not result.failures and result.winner == "bare"
    assert "bare" in cli("env", "list").stdout
    cli("env", "remove", "bare")
    assert "None is set up" in cli("env", "list").stdout


class Counted(Environment):
    name, contents, builds = "counted", [], 0

    def runtime(self):
        return Runtime(sys.executable)

    def build(self):
        assert not list(self.folder.iterdir())
        time.sleep(0.2)
        self.builds += 1


def test_set_up_happens_once_and_starts_clean_after_an_interruption(empty_cache):
    environment = Counted()
    environment.folder.mkdir(parents=True)
    (environment.folder / "half-installed").touch()
    assert not environment.ready()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: environment.ensure(), range(3)))
    assert environment.ready() and environment.builds == 1


def test_without_a_compiler_the_default_run_still_gives_its_table(empty_cache, tmp_path):
    done = cli("compare", dataset_folder(tmp_path / "data"), "--repeats", 1, CC="no-such-compiler")
    assert "seededbtm" in done.stdout and "lda-guidedlda is unavailable" in done.stderr and "C compiler" in done.stderr
    listed = cli("models").stdout
    assert "topicbench env install guidedlda" in listed and "ready (corextopic" in listed


def test_guidedlda_with_another_hash_is_refused(empty_cache, monkeypatch):
    monkeypatch.setattr(python_environments, "_GUIDEDLDA_SHA256", "0" * 64)
    environment = python_environments.GuidedLDAEnvironment()
    with pytest.raises(Unavailable, match=r"(?i)sha-?256"):
        environment.ensure()
    assert not environment.folder.exists()


def r_package(version):
    files = {
        "DESCRIPTION": f"Package: toy\nVersion: {version}\nTitle: Toy\nDescription: A toy.\nLicense: MIT\n"
        "Author: none\nMaintainer: none <none@example.invalid>\n",
        "NAMESPACE": "",
    }
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"toy/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content.encode()))
    return archive.getvalue()


def test_r_packages_are_installed_from_a_repository(tmp_path, monkeypatch):
    base = require_model("lda-topicmodels")[0]
    monkeypatch.setenv("TOPICBENCH_CACHE", str(tmp_path / "cache"))
    files = {
        "/src/contrib/PACKAGES.gz": gzip.compress(b"Package: toy\nVersion: 2.0\n"),
        "/src/contrib/toy_2.0.tar.gz": r_package("2.0"),
        "/src/contrib/Archive/toy/toy_1.0.tar.gz": r_package("1.0"),
    }
    (tmp_path / "local.tar.gz").write_bytes(r_package("3.0"))
    with server(lambda path, *_: (200, files[path]) if path in files else (404, "")) as address:
        monkeypatch.setenv("TOPICBENCH_CRAN", address)
        for wanted, got in (("latest", "2.0"), ("1.0", "1.0"), (str(tmp_path / "local.tar.gz"), "3.0")):
            assert RPackage("toy", base, "toy", wanted).ensure().versions(["rpy2"], ["toy"])["toy"] == got
        with pytest.raises(Unavailable, match="cannot be reached or has no absent"):
            RPackage("absent", base, "absent").ensure()
    assert "toy" not in base.versions(["rpy2"], ["toy"]), "the R itself is untouched"


def test_a_users_own_r_can_be_named(tmp_path, monkeypatch):
    own = require_model("lda-topicmodels")[0]
    for name, value in (*own.variables, ("TOPICBENCH_R_PYTHON", own.python), ("TOPICBENCH_CACHE", tmp_path / "cache")):
        monkeypatch.setenv(name, str(value))
    result = topicbench.compare(feedback(), CODEBOOK, models="lda-topicmodels", repeats=1)
    assert result.winner == "lda-topicmodels" and not (tmp_path / "cache" / "environments").exists()
