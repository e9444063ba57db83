"""The worker's side: fit what the parent asks for, one line of JSON at a time."""

import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from topicbench.adapters.fit import fit_model
from topicbench.adapters.registry import load
from topicbench.corpus.storage import atomic, read_arrays, write_arrays
from topicbench.corpus.values import Corpus, SeedSets, Tokens


def write_data(file: IO[bytes], corpus: Corpus, seeds: SeedSets) -> None:
    """All that a model may see. Labels are not part of it."""
    facts = {"vocabulary": corpus.vocabulary, "texts": corpus.texts, "language": corpus.language, "seeds": vars(seeds)}
    write_arrays(file, facts, {"ids": corpus.tokens.ids, "offsets": corpus.tokens.offsets})


@lru_cache(maxsize=1)
def _read_data(path: Path) -> tuple[Corpus, SeedSets]:
    facts, arrays = read_arrays(path)
    names, words, entries = facts["seeds"].values()
    seeds = SeedSets(tuple(names), tuple(map(tuple, words)), tuple(map(tuple, entries)))
    return Corpus(tuple(facts["vocabulary"]), Tokens(**arrays), facts["texts"], facts["language"]), seeds


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # whatever a library prints goes to the log, not among the replies
    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True).start()

    def reply(**message: Any) -> None:
        print(json.dumps(message), file=replies)

    while True:
        request = json.loads(requests.get())
        try:
            _fit(request, lambda share: reply(progress=share))
        except Exception as error:
            traceback.print_exc()
            sys.stderr.flush()
            reply(error=f"{type(error).__name__}: {error}".strip())
        else:
            reply(done=True)


def _listen(lines: IO[bytes], requests: "queue.Queue[bytes]") -> None:
    for line in lines:
        requests.put(line)
    os._exit(0)  # the parent has gone, perhaps killed in the middle of a fit


def _fit(request: dict[str, Any], progress: Callable[[float], None]) -> None:
    data, out = Path(request.pop("data")), Path(request.pop("out"))
    fit = fit_model(
        load(request.pop("location")), request.pop("model"), *_read_data(data), **request, progress=progress
    )
    with atomic(out) as scratch, scratch.open("wb") as file:
        write_arrays(file, *fit.parts())
