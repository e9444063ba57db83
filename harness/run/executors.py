"""What runs fits, and the local worker processes that do so by default."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple, Protocol

from topicbench.adapters.isolation.provide import provide
from topicbench.adapters.isolation.runtime import Runtime
from topicbench.adapters.isolation.serve import write_data
from topicbench.adapters.isolation.workers import FitError, Request, Workers
from topicbench.adapters.registry import adapter_for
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


def provision(model: str, runtime: Runtime | None = None) -> tuple[Runtime, dict[str, str]]:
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
        self._runtimes[model], versions = provision(model, self._runtimes.get(model))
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
