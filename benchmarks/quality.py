"""Checks of quality on the suite that are too slow for the tests."""

from functools import partial

import numpy as np

import topicbench
from benchmarks.common import SUITE, header, load, row
from topicbench.adapters.registry import adapter_for
from topicbench.analysis.sizes import corrected_sizes, wilson
from topicbench.analysis.statistics import estimate
from topicbench.corpus.codebook import read_codebook
from topicbench.corpus.documents import read_documents
from topicbench.corpus.pipeline import clean
from topicbench.corpus.source import Source
from topicbench.studies.variants import DEFAULT_MODELS

_REPEATS = 8


def _macro_f1(result: topicbench.Result) -> np.ndarray:
    return result.scores.query("metric == 'macro_f1'").value.to_numpy()


def _sweeps() -> None:
    """Both sides have the same seeds, so the change's interval is a paired one."""
    header("Model", "Macro-F1, default sweeps", "Five times as many", "Change, with its 95% interval")
    for model in DEFAULT_MODELS:
        if "iterations" not in adapter_for(model).settings:
            continue
        usual, longer = [], []
        for folder in sorted(SUITE.iterdir()):
            compare = partial(topicbench.compare, folder, models=model, repeats=_REPEATS)
            usual.append(_macro_f1(result := compare()))
            sweeps = int(result.findings.datasets[0].models[model].trace[-1][0])
            longer.append(_macro_f1(compare(iterations=5 * sweeps)))
        change = estimate([changes[:, None] for changes in np.subtract(longer, usual)])
        low, high = change.interval() or (np.nan, np.nan)
        row(model, float(np.mean(usual)), float(np.mean(longer)), f"{change.mean:+.3f} ±{(high - low) / 2:.3f}")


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
