"""Scoring all of a study's fits, and writing the files that hold the results."""

from topicbench.analysis.catalogue import METRICS
from topicbench.analysis.topic_scores import TopicScorer
from topicbench.corpus.codebook import codebook_csv
from topicbench.corpus.progress import bar
from topicbench.findings import Findings
from topicbench.run.dataset import Dataset
from topicbench.run.evaluation import Evaluation, summarise
from topicbench.run.exports import csv_text
from topicbench.run.folder import Folder
from topicbench.run.store import Store
from topicbench.run.tuning import Entry


def evaluate(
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
    _write_scores(evaluations, folder)
    _write_trials(entries, folder)
    return findings


def _write_scores(evaluations: list[Evaluation], folder: Folder) -> None:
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


def _write_trials(entries: list[Entry], folder: Folder) -> None:
    rows = []
    for entry in entries:
        for point, score in entry.trials:
            settings = " ".join(f"{key}={value}" for key, value in point.items())
            rows.append((entry.dataset.name, entry.variant.name, settings, entry.objective, score))
    if rows:
        folder.write("tuning.csv", csv_text(["dataset", "model", "settings", "objective", "value"], rows))
