"""`compare`: a study from its inputs to its output folder."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import tomli_w
from threadpoolctl import threadpool_limits

from topicbench.analysis.catalogue import METRICS
from topicbench.analysis.topic_scores import TopicScorer
from topicbench.analysis.verdict import verdict
from topicbench.corpus.codebook import codebook_csv
from topicbench.corpus.messages import collected_notices, notice
from topicbench.corpus.progress import bar
from topicbench.corpus.storage import digest, json_bytes
from topicbench.findings import FINDINGS, Failure, Findings
from topicbench.reporting.helper import drawing_helper
from topicbench.result import Result
from topicbench.run.dataset import Dataset, input_hashes
from topicbench.run.evaluation import Evaluation, repeat_orders, summarise, sweep_orders
from topicbench.run.executors import Cluster, Executor, Local
from topicbench.run.exports import csv_text
from topicbench.run.folder import MANIFEST, Folder
from topicbench.run.manifest import identity, is_finished, keep_inputs, resolved_study
from topicbench.run.planning import entries_of, reference_of, topic_scorer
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
        # Bad input should be refused before any environment is built, and a finished run needs no cleaning.
        datasets = [] if (out / MANIFEST).exists() else [Dataset.prepared(spec, study) for spec in study.datasets]
        entries = [entry for dataset in datasets for entry in entries_of(dataset, study)]
        stack.enter_context(folder.claimed())
        executor: Executor = Cluster(study.scheduler) if study.scheduler else Local(study.jobs)
        store = Store(store_folder or out / ".fits", stack.enter_context(closing(executor)), study)
        store.provide(variant.model for variant in study.models)
        for spec in study.datasets:
            spec.reference = spec.reference or (index.facts["name"] if (index := references[spec.name]) else "none")
        facts = identity(study, references, store.versions)
        if is_finished(folder, facts, with_report=with_report):
            result = Result(out)
            for message in result.notices:
                notice(message)
            return result
        if not datasets:
            datasets = [Dataset.prepared(spec, study) for spec in study.datasets]
            entries = [entry for dataset in datasets for entry in entries_of(dataset, study)]
        scorers = {
            dataset.name: topic_scorer(dataset, study, references[dataset.name], out / "searches")
            for dataset in datasets
        }
        unavailable = [
            Failure(kind="unavailable", model=name, cause=store.unavailable[model])
            for name, model in dict.fromkeys((entry.variant.name, entry.variant.model) for entry in entries)
            if model in store.unavailable
        ]
        entries = [entry for entry in entries if entry.variant.model in store.versions]
        fit_entries(entries, store, scorers)
        executor.close()
        if with_report:
            drawing_helper()

        (out / MANIFEST).unlink(missing_ok=True)  # until all is written again, the folder must not look finished
        findings = _evaluate(datasets, entries, store, scorers, folder)
        findings.failures[:0] = unavailable
        findings.notices, findings.verdict = notices, verdict(findings)
        folder.write(FINDINGS, json_bytes(findings.model_dump(mode="json")))
        folder.write("study.toml", tomli_w.dumps(facts["study"]))
        keep_inputs(study, folder)
        if with_report:
            from topicbench.reporting.writing import write_report

            write_report(findings, folder)
        folder.remove_stale()
        failed = any(failure.kind == "failed" for failure in findings.failures)
        outcome = {
            "failures": [failure.model_dump() for failure in findings.failures],
            "status": int(failed or (bool(unavailable) and not study.models_by_default)),
            "complete": not findings.failures and all(scorer.complete for scorer in scorers.values()),
            "files": sorted(folder.written),
        }
        folder.write(MANIFEST, json_bytes(facts | outcome))
    return Result(out)


def fit_entries(entries: list[Entry], store: Store, scorers: dict[str, TopicScorer]) -> None:
    tune(entries, store, scorers)
    orders = [order for entry in entries for order in repeat_orders(entry, store)]
    store.fit(
        orders + [order for entry in entries for _, swept in sweep_orders(entry, store) for order in swept], "Fitting"
    )


def _evaluate(
    datasets: list[Dataset], entries: list[Entry], store: Store, scorers: dict[str, TopicScorer], folder: Folder
) -> Findings:
    """Score every fit, and write the CSV files."""
    study = store.study
    evaluations = [Evaluation(dataset, store, scorers[dataset.name]) for dataset in datasets]
    findings = Findings(repeats=study.repeats, assign=study.assign, calibrate=study.calibrate, datasets=[])
    with bar("Scoring", len(datasets)) as advance:
        for dataset, evaluation in zip(datasets, evaluations, strict=True):
            findings.datasets.append(evaluation.run([entry for entry in entries if entry.dataset is dataset], folder))
            findings.failures += evaluation.failures
            if dataset.codebook:
                folder.write(f"codebooks/{dataset.name}.csv", codebook_csv(dataset.codebook))
            advance(1)
    findings.overall = summarise(evaluations)
    rows = [
        (evaluation.dataset.name, name, repeat, metric, float(scores[metric][0]))
        for evaluation in evaluations
        for name, repeats in evaluation.scores.items()
        for repeat, scores in repeats.items()
        for metric in METRICS
        if metric in scores
    ]
    folder.write("scores.csv", csv_text(["dataset", "model", "repeat", "metric", "value"], rows))
    header = ["dataset", "model", "repeat", "topic", "rank", "word", "weight"]
    folder.write("topics.csv", csv_text(header, (row for evaluation in evaluations for row in evaluation.topic_rows)))
    trials = [
        (
            entry.dataset.name,
            entry.variant.name,
            " ".join(f"{key}={value}" for key, value in point.items()),
            entry.objective,
            score,
        )
        for entry in entries
        for point, score in entry.trials
    ]
    if trials:
        folder.write("tuning.csv", csv_text(["dataset", "model", "settings", "objective", "value"], trials))
    return findings
