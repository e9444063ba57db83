"""Running fits on a Dask cluster."""

import io
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from topicbench.adapters.isolation.runtime import Unavailable
from topicbench.adapters.isolation.serve import write_data
from topicbench.adapters.isolation.workers import FitError, Request, Workers
from topicbench.corpus.messages import InputError
from topicbench.corpus.storage import write_bytes
from topicbench.run.dataset import FitData
from topicbench.run.executors import Order, provision


class Cluster:
    """Each corpus is sent once and each fit comes back as bytes, so no file system is shared."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs Dask: pip install ".[dask]" in the topicbench folder.') from None
        try:
            self._client = Client(address, timeout=15, set_as_default=False)
            self._client.wait_for_workers(1, timeout=120)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {address}: no scheduler with a worker answers there ({error}).") from error
        self._sent: dict[str, Any] = {}

    def versions(self, model: str) -> dict[str, str]:
        try:
            return dict(self._client.submit(_versions_there, model, pure=False).result())
        except Exception as error:
            raise Unavailable(f"on the cluster: {error}") from error

    def run(
        self, orders: Sequence[Order], seconds: float, advance: Callable[[float], None]
    ) -> Iterator[tuple[Order, str | None]]:
        from distributed import as_completed

        futures = {}
        for position, order in enumerate(orders):
            data = self._send(order.data)
            future = self._client.submit(_fit_there, data, order.request, seconds, pure=False, priority=-position)
            futures[future] = order
        for future in as_completed(list(futures), loop=self._client.loop):
            order = futures.pop(future)
            advance(1)
            try:
                write_bytes(order.out, future.result())
            except Exception as error:
                yield order, str(error) or type(error).__name__
            else:
                yield order, None

    def _send(self, data: FitData) -> Any:
        """As a task rather than by `scatter`, so that the scheduler can replace a copy that dies with its worker."""
        if data.digest not in self._sent:
            file = io.BytesIO()
            write_data(file, data.corpus, data.seeds)
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._sent[data.digest] = self._client.submit(bytes, file.getvalue(), key=f"corpus-{data.digest}")
        return self._sent[data.digest]

    def close(self) -> None:
        self._client.close()


_workers_there = cache(Workers)


def _versions_there(model: str) -> dict[str, str]:
    return provision(model)[1]


def _fit_there(data: bytes, request: Request, seconds: float) -> bytes:
    runtime, versions = provision(request.model)
    if versions != request.versions:
        raise FitError(f"the cluster's workers differ: one has {versions}, another {request.versions}")
    with tempfile.TemporaryDirectory(prefix="topicbench-") as folder:
        Path(folder, "data").write_bytes(data)
        _workers_there().fit(runtime, request, Path(folder, "data"), Path(folder, "fit"), seconds)
        return Path(folder, "fit").read_bytes()
