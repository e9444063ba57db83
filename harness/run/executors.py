"""Where fits run: in local worker processes, or in those of a Dask cluster."""

import io
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from topicbench.adapters.isolation.provide import provide
from topicbench.adapters.isolation.runtime import Runtime, Unavailable
from topicbench.adapters.isolation.serve import write_data
from topicbench.adapters.isolation.workers import FitError, Request, Workers
from topicbench.adapters.registry import adapter_for
from topicbench.corpus.messages import InputError
from topicbench.corpus.storage import write_bytes
from topicbench.run.dataset import FitData
from topicbench.run.provenance import model_code


class Order(NamedTuple):
    data: FitData
    request: Request
    out: Path


class Executor(Protocol):
    def versions(self, model: str) -> dict[str, str]:
        """Set up the model's environment and say what is in it, or raise `Unavailable`."""

    def run(
        self, orders: Sequence[Order], seconds: float, advance: Callable[[float], None]
    ) -> Iterator[tuple[Order, str | None]]:
        """Start the orders in turn, and yield each as it ends, with the cause if it failed."""

    def close(self) -> None: ...


def _provision(model: str, runtime: Runtime | None = None) -> tuple[Runtime, dict[str, str]]:
    runtime, versions = provide(adapter_for(model), runtime=runtime)
    return runtime, versions | {"topicbench code": model_code(model)}


class Local:
    """`runtimes` puts some models in other environments than their own."""

    def __init__(self, jobs: int | None = None, runtimes: Mapping[str, Runtime] | None = None) -> None:
        from loky import cpu_count

        self._jobs = jobs or cpu_count()
        self._runtimes = dict(runtimes or {})
        self._workers = Workers()
        self._folder = tempfile.TemporaryDirectory(prefix="topicbench-")

    def versions(self, model: str) -> dict[str, str]:
        self._runtimes[model], versions = _provision(model, self._runtimes.get(model))
        return versions

    def run(
        self, orders: Sequence[Order], seconds: float, advance: Callable[[float], None]
    ) -> Iterator[tuple[Order, str | None]]:
        files = {data: Path(self._folder.name, data.digest) for data in {order.data for order in orders}}
        for data, path in files.items():
            with path.open("wb") as file:
                write_data(file, data.corpus, data.seeds)

        def fit(order: Order) -> tuple[Order, str | None]:
            done = 0.0

            def progress(share: float) -> None:
                nonlocal done
                advance(share - done)
                done = share

            try:
                self._workers.fit(
                    self._runtimes[order.request.model], order.request, files[order.data], order.out, seconds, progress
                )
            except FitError as error:
                return order, str(error)
            finally:
                progress(1)
            return order, None

        pool = ThreadPoolExecutor(self._jobs)
        try:
            yield from (future.result() for future in as_completed([pool.submit(fit, order) for order in orders]))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        self._workers.close()
        self._folder.cleanup()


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
            futures[self._client.submit(_fit_there, data, order.request, seconds, pure=False, priority=-position)] = (
                order
            )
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
    return _provision(model)[1]


def _fit_there(data: bytes, request: Request, seconds: float) -> bytes:
    runtime, versions = _provision(request.model)
    if versions != request.versions:
        raise FitError(f"the cluster's workers differ: one has {versions}, another {request.versions}")
    with tempfile.TemporaryDirectory(prefix="topicbench-") as folder:
        Path(folder, "data").write_bytes(data)
        _workers_there().fit(runtime, request, Path(folder, "data"), Path(folder, "fit"), seconds)
        return Path(folder, "fit").read_bytes()
