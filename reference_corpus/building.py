"""Building an index on all cores, in bounded memory."""

import os
import shutil
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from topicbench.corpus.messages import InputError
from topicbench.corpus.normalise import Encoder, Form, Normaliser
from topicbench.corpus.progress import bar
from topicbench.corpus.storage import PARTIAL, digest, file_hash, locked, write_json
from topicbench.reference_corpus.articles import Article, read_articles, source_files
from topicbench.reference_corpus.index import MANIFEST, Index
from topicbench.reference_corpus.segment import DTYPES, Segment, word_hashes

_SEGMENT_CHARACTERS = 8_000_000
_REMEMBERED_CHUNKS = 1_000_000
_FILES = {MANIFEST, *(f"{name}.bin" for name in DTYPES)}


def build(
    sources: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    language: str = "en",
    normalise: Form = "lemma",
    text_column: str | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
) -> Index:
    """Index files and folders into the folder `out`, which appears only when it is complete."""
    files = source_files([Path(source) for source in ([sources] if isinstance(sources, str | Path) else sources)])
    articles = chain.from_iterable(read_articles(path, text_column, encoding) for path in files)
    described = ({"file": path.name, "sha256": file_hash(path)} for path in files)
    return write_index(articles, described, Path(out), Normaliser(language, normalise), jobs)


def write_index(
    articles: Iterable[Article], sources: Iterable[dict[str, str]], out: Path, normaliser: Normaliser, jobs: int | None
) -> Index:
    """`sources` is read after the last article."""
    normaliser("word")  # an unknown language fails here, not in a worker
    out = out.resolve()
    if out.exists() and (out.is_file() or not {path.name for path in out.iterdir()} <= _FILES):
        raise InputError(f"{out} exists and is not a reference index. Name a new or empty folder with --out.")
    scratch = out.with_name(PARTIAL + out.name)
    with locked(out.with_name(f".{out.name}.lock"), f"Waiting for another run to build {out}."):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            facts = _write_segments(_segments(articles, normaliser, jobs), scratch)
            if not facts["tokens"]:
                raise InputError("The sources hold no text to index.")
            described = list(sources)
            facts |= {
                "language": normaliser.language,
                "normalise": normaliser.form,
                "libraries": normaliser.libraries(),
            }
            facts |= {"sources": described[:100], "fingerprint": digest(described, facts), "name": out.name}
            write_json(scratch / MANIFEST, facts)
            (out / MANIFEST).unlink(missing_ok=True)
            shutil.rmtree(out, ignore_errors=True)
            scratch.rename(out)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return Index.open(out)


def _write_segments(segments: Iterator[Segment], folder: Path) -> dict[str, Any]:
    facts: dict[str, Any] = {"documents": 0, "tokens": 0, "titled": 0, "segments": []}
    with ExitStack() as stack:
        files = [stack.enter_context((folder / f"{name}.bin").open("wb")) for name in DTYPES]
        advance = stack.enter_context(bar("Indexing", None))
        for segment in segments:
            for file, array in zip(files, segment, strict=True):
                file.write(array.data)
            facts["segments"].append([len(array) for array in segment])
            facts["documents"] += len(segment.offsets) - 1
            facts["tokens"] += len(segment.positions)
            facts["titled"] += int(np.count_nonzero(np.diff(segment.title_offsets)))
            advance(1)
        for file in files:
            file.flush()
            os.fsync(file.fileno())
    return facts


def _batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    batch, size = [], 0
    for article in articles:
        batch.append(article)
        size += len(article.text) + 100
        if size >= _SEGMENT_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _segments(articles: Iterable[Article], normaliser: Normaliser, jobs: int | None) -> Iterator[Segment]:
    """The segments in order, with only a few batches under way at a time."""
    batches = _batches(articles)
    head = list(islice(batches, 2))
    if len(head) < 2 or jobs == 1:
        yield from map(_Indexer(normaliser), chain(head, batches))
        return
    from loky import ProcessPoolExecutor, cpu_count

    jobs = jobs or cpu_count()
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(normaliser, os.getpid()))
    pending: deque[Any] = deque()
    try:
        for batch in chain(head, batches):
            pending.append(pool.submit(_index_in_worker, batch))
            if len(pending) > jobs + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(kill_workers=True)


class _Indexer:
    """Turns batches into segments, remembering a bounded number of the words that it has seen."""

    def __init__(self, normaliser: Normaliser) -> None:
        self.encoder, self.hashes = Encoder(normaliser), word_hashes([])

    def __call__(self, batch: list[Article]) -> Segment:
        from topicbench.reference_corpus.markup import plain_text

        if len(self.encoder) > _REMEMBERED_CHUNKS:
            self.encoder, self.hashes = Encoder(self.encoder.normaliser), word_hashes([])
        tokens = self.encoder.encode(plain_text(article.text) if article.markup else article.text for article in batch)
        # Bare numbers keep their places but cannot be looked up: they are noise in documents too.
        new = islice(self.encoder.numbers, len(self.hashes), None)
        hashes = word_hashes(word if any(map(str.isalpha, word)) else "\0" for word in new)
        self.hashes = np.concatenate([self.hashes, hashes])
        return Segment.of(tokens, self.hashes, [article.title for article in batch])


_worker_indexer: list[_Indexer] = []


def _start_worker(normaliser: Normaliser, parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    _worker_indexer.append(_Indexer(normaliser))
    if os.name == "posix":
        threading.Thread(target=leave_with_parent, daemon=True).start()


def _index_in_worker(batch: list[Article]) -> Segment:
    return _worker_indexer[0](batch)
