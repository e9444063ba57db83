"""`compare`: a study from its inputs to its output folder."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from topicbench.analysis.topic_scores import TopicScorer
from topicbench.analysis.verdict import verdict
from topicbench.corpus.messages import collected_notices, notice
from topicbench.corpus.storage import digest, json_bytes
from topicbench.findings import FINDINGS, Failure
from topicbench.reporting.helper import drawing_helper
from topicbench.reporting.writing import write_report
from topicbench.result import Result
from topicbench.run.cluster import Cluster
from topicbench.run.dataset import input_hashes
from topicbench.run.evaluation import repeat_orders, sweep_orders
from topicbench.run.executors import Executor, Local
from topicbench.run.folder import MANIFEST, Folder
from topicbench.run.manifest import finish, identity, is_finished, resolved_study
from topicbench.run.planning import planned, reference_of, settle_reference, topic_scorer
from topicbench.run.results import evaluate
from topicbench.run.store import Store
from topicbench.run.tuning import Entry, tune
from topicbench.studies.loading import load_study
from topicbench.studies.schema import Study


def compare(
    documents: Any = None,
    seeds: Any = None,
    *,
    out: str | Path | None = None,
    models: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    report: bool | None = None,
    **options: Any,
) -> Result:
    """Fit and score topic models on the same documents.

    `documents` is a file, a folder, a study file, a DataFrame or a list of those; without it, the synthetic example.
    `seeds` is a file or `{topic: words}`. `settings` is `{"corex.strength": 5}`. The other options are those of
    the command line, with `_` for `-`. Without `out`, nothing stays on disk once the result is gone. `report`
    says whether to write tables, figures and the page; by default they are written when there is an `out`.
    """
    study = load_study(documents, seeds, models=models, settings=settings, **options)
    if out is not None:
        return run_study(study, Path(out), with_report=report is not False)
    scratch = tempfile.TemporaryDirectory(prefix="topicbench-")
    result = run_study(study, Path(scratch.name), with_report=bool(report))
    result.scratch = scratch
    return result


def default_folders(study: Study) -> tuple[Path, Path]:
    """A folder under runs/ that only this study on these inputs gets, and the store that all there share."""
    names = [spec.name for spec in study.datasets]
    stem = "+".join(names) if len(names) < 3 else f"{names[0]}+{len(names) - 1}"
    tag = digest(resolved_study(study), [input_hashes(spec) for spec in study.datasets])[:6]
    return Path("runs", f"{stem}-{tag}"), Path("runs", ".fits")


def run_study(study: Study, out: Path, store_folder: Path | None = None, *, with_report: bool = True) -> Result:
    with ExitStack() as stack:
        notices = stack.enter_context(collected_notices())
        stack.enter_context(threadpool_limits(1))  # a sum must not depend on the number of cores
        references = {spec.name: reference_of(spec, study) for spec in study.datasets}
        folder = Folder(out)
        folder.check()
        plan = cache(partial(planned, study))
        if not (out / MANIFEST).exists():  # a finished run needs no cleaning
            plan()  # bad input is refused before any environment is built
        stack.enter_context(folder.claimed())
        executor: Executor = Cluster(study.scheduler) if study.scheduler else Local(study.jobs)
        store = Store(store_folder or out / ".fits", stack.enter_context(closing(executor)), study)
        store.provide(variant.model for variant in study.models)
        for spec in study.datasets:
            settle_reference(spec, references[spec.name])
        facts = identity(study, references, store.versions)
        if is_finished(folder, facts, with_report=with_report):
            result = Result(out)
            for message in result.notices:
                notice(message)
            return result
        datasets, entries = plan()
        scorers = {each.name: topic_scorer(each, study, references[each.name], out / "searches") for each in datasets}
        ready = [entry for entry in entries if entry.variant.model in store.versions]
        fit_entries(ready, store, scorers)
        executor.close()
        if with_report:
            drawing_helper(study.jobs)

        (out / MANIFEST).unlink(missing_ok=True)  # until all is written again, the folder must not look finished
        findings = evaluate(datasets, ready, store, scorers, folder)
        findings.failures[:0] = _unavailable(entries, store)
        findings.notices, findings.verdict = notices, verdict(findings)
        folder.write(FINDINGS, json_bytes(findings.model_dump(mode="json")))
        if with_report:
            write_report(findings, folder, study.jobs)
        searched = all(scorer.complete for scorer in scorers.values())
        finish(study, folder, facts, findings.failures, searched=searched)
    return Result(out)


def _unavailable(entries: list[Entry], store: Store) -> list[Failure]:
    models = {entry.variant.name: entry.variant.model for entry in entries}
    return [
        Failure(kind="unavailable", model=name, cause=store.unavailable[model])
        for name, model in models.items()
        if model in store.unavailable
    ]


def fit_entries(entries: list[Entry], store: Store, scorers: dict[str, TopicScorer]) -> None:
    tune(entries, store, scorers)
    orders = [order for entry in entries for order in repeat_orders(entry, store)]
    store.fit(
        orders + [order for entry in entries for _, swept in sweep_orders(entry, store) for order in swept], "Fitting"
    )
