"""Checks of quality on the suite that are too slow for the tests."""

import numpy as np

import topicbench
from benchmarks.common import SUITE, header, load, row
from topicbench.analysis.sizes import corrected_sizes, wilson
from topicbench.corpus.codebook import read_codebook
from topicbench.corpus.documents import read_documents
from topicbench.corpus.pipeline import clean
from topicbench.corpus.source import Source
from topicbench.studies.variants import DEFAULT_MODELS


def _sweeps() -> None:
    header("Model", "Macro-F1, default sweeps", "Five times as many", "Change")
    for model in DEFAULT_MODELS:
        if model not in ("keyword", "corex"):
            usual = topicbench.compare(sorted(SUITE.iterdir()), models=model, repeats=2).findings
            longer = [
                topicbench.compare(
                    SUITE / dataset.name,
                    models=model,
                    repeats=2,
                    iterations=5 * int(dataset.models[model].trace[-1][0]),
                )
                for dataset in usual.datasets
            ]
            before = usual.overall[model]["macro_f1"].mean
            after = float(np.mean([result.findings.overall[model]["macro_f1"].mean for result in longer]))
            row(model, before, after, f"{after - before:+.3f}")


def _sizes() -> None:
    """The labelled documents stand for the population, and 300 are drawn from it, with replacement, 200 times."""
    rng = np.random.default_rng(0)
    header("Corpus", "Intervals that hold the true size", "Width, against the labels alone")
    for folder in sorted(SUITE.iterdir()):
        topics = list(read_codebook(Source(folder / "seeds.csv")))
        labels = read_documents(Source(folder / "documents.csv"), topics).labels
        assert labels
        cells = topicbench.compare(folder, models="seededbtm", repeats=1).assignments().topics[labels.rows]
        truth, tags = (
            labels.columns(topics),
            np.array([[topic in cell.split("|") for topic in topics] for cell in cells]),
        )
        samples = rng.integers(len(truth), size=(200, 300))
        _, low, high = np.stack(
            [corrected_sizes(tags.mean(axis=0), truth[rows], tags[rows]) for rows in samples], axis=1
        )
        alone = np.ptp(wilson(truth[samples].mean(axis=1), np.array(300)), axis=0)
        true = truth.mean(axis=0)
        row(folder.name, f"{np.mean((low <= true) & (true <= high)):.1%}", float((high - low).mean() / alone.mean()))


def _themes() -> None:
    """A topic is back if some new theme's words find its labels with at least half the F1 of its own seeds."""
    header("Corpus", "Topics taken out", "Brought back", "A new theme has one of its seeds")
    for name in ("dining", "banking", "laptops", "airline", "fabsa", "phones"):
        documents, _, sets = load(name)
        codebook, labels = read_codebook(Source(SUITE / name / "seeds.csv")), documents.labels
        assert labels
        back = named = 0
        for topic in sets.names:
            rest = {other: words for other, words in codebook.items() if other != topic}
            themes = {
                new: words
                for new, words in topicbench.suggest_seeds(SUITE / name, rest).codebook.items()
                if new not in rest
            }
            corpus, seeds = clean(documents.texts, {"(taken out)": codebook[topic]} | themes)
            member = seeds.matrix(len(corpus.vocabulary))
            found, truth = corpus.tokens.take(labels.rows).presence(len(member)) @ member > 0, labels.columns([topic])
            f1 = 2 * (found & truth).sum(axis=0) / (found.sum(axis=0) + truth.sum())
            back += bool(f1[1:].max() >= f1[0] / 2)
            named += bool(member[member[:, 0], 1:].any())
        row(name, len(sets), back, named)


def main() -> None:
    _sizes()
    _themes()
    _sweeps()
