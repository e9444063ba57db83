"""The layout, the wheel and the manual."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support import ROOT, dataset_folder, feedback

MAY_IMPORT = {
    "models": {"models"},
    "corpus": {"corpus"},
    "reference_corpus": {"reference_corpus", "corpus"},
    "metrics": {"metrics", "reference_corpus", "corpus"},
    "adapters": {"adapters", "models", "corpus"},
}
FOLDERS = ("harness", "seeds", *MAY_IMPORT)


def test_imports_go_one_way():
    for folder, allowed in MAY_IMPORT.items():
        for path in (ROOT / folder).rglob("*.py"):
            assert (
                set(re.findall(r"^\s*(?:from|import) topicbench\.?(\w*)", path.read_text(encoding="utf-8"), re.M))
                <= allowed
            ), path


def test_the_wheel_has_every_source_file_and_nothing_stale(tmp_path):
    from uv import find_uv_bin

    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {
        f"topicbench/{path.relative_to(source).as_posix().removeprefix('harness/')}"
        for path in source.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    (source / "build/lib/topicbench").mkdir(parents=True)
    (source / "build/lib/topicbench/stale.py").touch()
    subprocess.run([find_uv_bin(), "build", "--wheel", "--quiet", "--python", sys.executable], cwd=source, check=True)
    (wheel,) = source.glob("dist/*.whl")
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected


def test_examples_in_docstrings():
    paths = [
        path
        for folder in MAY_IMPORT
        for path in (ROOT / folder).glob("*.py")
        if ">>>" in path.read_text(encoding="utf-8")
    ]
    results = [doctest.testmod(importlib.import_module(f"topicbench.{path.parent.name}.{path.stem}")) for path in paths]
    assert results and not any(result.failed for result in results)


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if re.search(r"^```(sh|python)$", page.read_text(encoding="utf-8"), re.M)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_in_the_manual(page, tmp_path):
    """`sh` and `python` blocks are run in order. A block whose first line is `# file: NAME` is saved as that file.

    `console` blocks need a network or a cluster, or install topicbench itself.
    """
    frame = feedback(600).assign(month=lambda own: own.index % 3, weight=1)
    dataset_folder(tmp_path / "feedback", frame)
    frame.to_excel("feedback.xlsx", index=False)
    frame.drop(columns="labels").to_csv("new.csv", index=False)
    frame.rename(columns={"id": "title"}).to_json("articles.jsonl", orient="records", lines=True)
    shutil.copy("feedback/seeds.csv", "codebook.csv")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if named := re.match(r"# file: (\S+)", block):
            Path(named[1]).write_text(block)
        elif kind in ("sh", "python"):
            done = subprocess.run(
                ["sh", "-ec", block] if kind == "sh" else [sys.executable, "-c", block],
                env=variables,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, block + done.stderr


def test_links_in_the_manual():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "results" / "README.md"]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
