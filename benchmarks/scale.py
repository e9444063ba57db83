"""Time and peak memory as a corpus of 12 topics grows to a million comments."""

import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from benchmarks.common import SUITE, command, enlarged, header, row, seconds
from topicbench.corpus.pipeline import clean


def main() -> None:
    seeds = SUITE / "fabsa" / "seeds.csv"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        command("compare", SUITE / "fabsa", "--models", "corex,seededlda,seededbtm", "--repeats", 1, "--out", "fitted")
        header("Documents", "Step", "Seconds", "Peak (MB)")
        for size in (36_000, 360_000, 1_000_000):
            frame = enlarged("fabsa", size)
            frame.to_csv("large.csv", index=False)
            cleaning = seconds(partial(clean, frame.text.tolist(), {}))
            row(size, f"cleaning, {size / cleaning:,.0f} a second", cleaning, "")
            models = ["--models", "keyword,seededlda,seededbtm", "--repeats", 1]
            cost = command("compare", "large.csv", "--seeds", seeds, *models, "--out", size)
            row(size, f"compare, with a page of {Path(str(size), 'report.html').stat().st_size / 1e6:.1f} MB", *cost)
            for model in ("corex", "seededlda"):
                row(
                    size,
                    f"apply {model}",
                    *command("apply", "fitted", "large.csv", "--model", model, "--out", "tagged.csv"),
                )
