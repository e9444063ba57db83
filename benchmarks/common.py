"""Data, clocks and memory gauges for the benchmarks."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from topicbench.corpus.codebook import read_codebook
from topicbench.corpus.documents import Documents, read_documents
from topicbench.corpus.pipeline import clean
from topicbench.corpus.source import Source
from topicbench.corpus.values import Corpus, SeedSets

DATA = Path(os.environ.get("TOPICBENCH_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()
SUITE = DATA / "suite"
logging.getLogger("topicbench").setLevel(logging.ERROR)


def load(name: str, seeds: Path | None = None) -> tuple[Documents, Corpus, SeedSets]:
    codebook = read_codebook(Source(seeds or SUITE / name / "seeds.csv"))
    documents = read_documents(Source(SUITE / name / "documents.csv"), list(codebook))
    return documents, *clean(documents.texts, codebook)


def enlarged(name: str, size: int) -> Any:
    """A corpus grown to `size` comments. Each copy has a word mistyped, so that the vocabulary grows too."""
    import pandas as pd

    rng = np.random.default_rng(0)
    frame = pd.read_csv(SUITE / name / "documents.csv", keep_default_na=False)
    frame = frame.iloc[np.arange(size) % len(frame)].reset_index(drop=True)
    texts = []
    for text, place, letter in zip(frame.text, rng.random(size), rng.integers(97, 123, size), strict=True):
        at = int(place * len(text))
        texts.append(text[:at] + chr(letter) + text[at + 1 :])
    return frame.assign(id=frame.index, text=texts, labels=frame.labels.where(frame.index < 4000, ""))


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The median time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def watched(*arguments: object) -> tuple[float, float, str]:
    """Run Python. Gives the seconds, the peak megabytes of it and its children together, and its output."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    while True:
        try:
            out, errors = process.communicate(timeout=0.1)
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
    if process.returncode:
        raise RuntimeError(errors)
    return time.perf_counter() - start, peak / 1e6, out


def command(*arguments: object) -> tuple[float, float]:
    return watched("-m", "topicbench", *arguments)[:2]


def _shown(cell: object) -> str:
    if isinstance(cell, float) and cell < 1000:
        return f"{cell:.3g}"
    return f"{cell:,.0f}" if isinstance(cell, int | float) else str(cell)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(_shown, cells))} |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))
