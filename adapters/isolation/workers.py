"""The parent's side: worker processes that are reused, watched and killed."""

import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from topicbench.adapters.isolation.runtime import Runtime
from topicbench.adapters.registry import locations

_OUR_PACKAGES = ("topicbench", "topicbench.corpus", "topicbench.models", "topicbench.adapters")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


class FitError(RuntimeError):
    """A fit raised, aborted or ran out of time."""


@dataclass(frozen=True)
class Request:
    """The arguments of `fit_model` besides the data."""

    model: str
    settings: dict[str, Any]
    n_free: int
    seed: int
    versions: dict[str, str]


class _Worker:
    def __init__(self, runtime: Runtime, package: str) -> None:
        places = {name: spec.origin for name in (*_OUR_PACKAGES, package) if (spec := find_spec(name)) and spec.origin}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [runtime.python, "-P", Path(__file__).with_name("bootstrap.py"), json.dumps(places)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=runtime.environ() | _ONE_THREAD,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        self._replies: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # start-up code may print before the worker takes over
                    self._replies.put(dict(json.loads(line)))
        self._replies.put({"died": self._process.wait()})

    def ask(self, message: dict[str, Any], seconds: float, progress: Callable[[float], None]) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # its death is reported below
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        deadline = time.monotonic() + seconds
        while True:
            try:
                reply = self._replies.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise FitError(f"no result within the time limit of {seconds:g} s (--time-limit)") from None
            if "progress" in reply:
                progress(reply["progress"])
            elif "done" in reply:
                return
            else:
                raise FitError(reply.get("error") or self._cause_of_death(reply["died"]))

    def _cause_of_death(self, status: int) -> str:
        how = f"was ended by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 2000))
        last = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        return ": ".join([f"the worker {how}", *last])

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._process.stdin, self._log):
            with suppress(OSError):
                file and file.close()


class Workers:
    """A pool that any number of threads may use. Each fit has a process to itself."""

    def __init__(self) -> None:
        self._idle: dict[tuple[Runtime, str], list[_Worker]] = {}
        self._all: set[_Worker] = set()
        self._lock = threading.Lock()
        self._closed = False

    def fit(
        self,
        runtime: Runtime,
        request: Request,
        data: Path,
        out: Path,
        seconds: float,
        progress: Callable[[float], None] = lambda share: None,
    ) -> None:
        """Fit on the file `data` and write the `Fit` to `out`, or raise `FitError`."""
        location = locations()[request.model]
        package = location.partition(":")[0].partition(".")[0]
        with self._lock:
            if self._closed:
                raise FitError("the run was stopped")
            idle = self._idle.setdefault((runtime, package), [])
            worker = idle.pop() if idle else _Worker(runtime, package)
            self._all.add(worker)
        try:
            worker.ask(asdict(request) | {"location": location, "data": str(data), "out": str(out)}, seconds, progress)
        except BaseException:
            worker.stop()  # a library that failed once is not trusted with another fit
            raise
        idle.append(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._all:
                worker.stop()
