"""The run store: each finished fit under a key made of all that decides it."""

import time
import zipfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from topicbench.adapters.fit import Fit
from topicbench.adapters.isolation.runtime import Unavailable
from topicbench.adapters.isolation.workers import Request
from topicbench.adapters.registry import adapter_for
from topicbench.corpus.messages import log
from topicbench.corpus.progress import bar
from topicbench.corpus.storage import PARTIAL, digest, read_arrays
from topicbench.run.dataset import Dataset, FitData, derived_seed
from topicbench.run.executors import Executor, Order
from topicbench.studies.schema import Study, Variant

_DAY = 86_400


@dataclass
class Store:
    """Fits what is not stored yet. Failures are not stored, so the next run tries them again."""

    folder: Path
    executor: Executor
    study: Study
    versions: dict[str, dict[str, str]] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)
    failed: dict[Path, str] = field(default_factory=dict)

    def provide(self, models: Iterable[str]) -> None:
        for model in dict.fromkeys(models):
            try:
                self.versions[model] = self.executor.versions(model)
            except Unavailable as error:
                self.unavailable[model] = str(error)

    def order(
        self, dataset: Dataset, variant: Variant, settings: dict[str, Any], repeat: int, data: FitData | None = None
    ) -> Order:
        """One fit. Its seed depends on the study's seed, the model and the repeat alone; tuning is repeat 0."""
        adapter = variant.adapter
        data = data or (dataset.with_text if adapter.needs_text else dataset.without_text)
        settings = adapter.resolved(variant.name, dataset.settings_for(variant.name, settings))
        seed = derived_seed(self.study.seed, variant.model, repeat)
        request = Request(
            variant.model, settings, dataset.n_free * adapter.free_topics, seed, self.versions[variant.model]
        )
        key = digest(data.digest, asdict(request), adapter.inputs(settings))
        return Order(data, request, self.folder.absolute() / f"{key}.npz")

    def fit(self, orders: Iterable[Order], title: str) -> None:
        distinct = {order.out: order for order in orders if order.out not in self.failed}
        todo = sorted(
            (order for order in distinct.values() if not zipfile.is_zipfile(order.out)), key=self._cost, reverse=True
        )
        if distinct:
            log.info("%s: %d fits to run, %d stored.", title, len(todo), len(distinct) - len(todo))
        if not todo:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in self.folder.glob(PARTIAL + "*"):  # left by a kill; a newer one may be another run's
            if path.stat().st_mtime < time.time() - _DAY:
                path.unlink(missing_ok=True)
        with bar(title, len(todo)) as advance:
            for order, cause in self.executor.run(todo, self.study.time_limit, advance):
                if cause is not None:
                    self.failed[order.out] = cause

    def load(self, order: Order) -> Fit | None:
        """The fit, or None if it failed."""
        return None if order.out in self.failed else Fit.from_parts(*read_arrays(order.out))

    def _cost(self, order: Order) -> float:
        adapter = adapter_for(order.request.model)
        settings = order.request.settings
        return (
            len(order.data.corpus.tokens.ids)
            * adapter.cost
            * (settings.get("iterations") or 300)
            * settings.get("restarts", 1)
        )
