"""Each command on a small and a large corpus, and its Python equivalent in a process that is already warm."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import topicbench
from benchmarks.common import SUITE, command, header, row, seconds


def _both(title: str, arguments: list[object], call: Callable[[], object] | None = None) -> None:
    row(title, *command(*arguments), seconds(call) if call else "")


def _jobs() -> None:
    """Without the memory gauge, whose polling would take time from two jobs but not from one."""
    study = ["compare", str(SUITE / "restaurants"), "--models", "lda", "--repeats", "20", "--iterations", "1500"]
    for jobs in "12":
        line = [sys.executable, "-m", "topicbench", *study, "--jobs", jobs, "--out", f"jobs{jobs}"]
        taken = seconds(partial(subprocess.run, line, capture_output=True, check=True))
        row(f"20 fits of lda, --jobs {jobs}", taken, "", "")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        topicbench.compare(repeats=1)  # sets up and compiles
        header("Command", "Seconds", "Peak (MB)", "Python (s)")
        row("--help", seconds(lambda: command("--help"), 5), "", "")
        _both("models", ["models"])
        _both("compare, the example", ["compare"], topicbench.compare)
        for name in ("headsets", "restaurants"):
            data, documents = SUITE / name, SUITE / name / "documents.csv"
            compare = partial(topicbench.compare, data, out=name)
            _both(f"compare {name}", ["compare", data, "--out", name], partial(compare, out=None))
            _both(f"compare {name} again", ["compare", data, "--out", name], compare)
            _both(f"report {name}", ["report", name], partial(topicbench.report, name))
            _both(
                f"apply {name}",
                ["apply", name, documents, "--out", "a.csv"],
                partial(topicbench.apply, name, documents, out="a.csv"),
            )
            _both(f"seeds check {name}", ["seeds", "check", data], partial(topicbench.check_seeds, data))
            _both(
                f"seeds suggest {name}",
                ["seeds", "suggest", data, "--out", "s.csv"],
                partial(topicbench.suggest_seeds, data),
            )
            tags = Path(name, "assignments", name, "corex.csv")
            _both(
                f"score {name}",
                ["score", tags, "--labels", documents],
                partial(topicbench.score_assignments, tags, documents),
            )
        _both("regress check", ["regress", "check", Path(__file__).parents[1] / "results" / "baseline.json"])
        _jobs()
