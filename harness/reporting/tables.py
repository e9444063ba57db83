"""The tables that describe datasets, settings and topics, and the list of all tables."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from topicbench.findings import DatasetFindings, Findings, ModelFindings
from topicbench.reporting.score_tables import MODEL, notes, rule, score_tables
from topicbench.reporting.table import Cell, Column, Table, text

_DATASET, _TOPIC = Column("Dataset", "key"), Column("Topic", "key")
_SYMBOLS = {"alpha": "α", "alpha_sum": "α·K", "beta": "β", "pi": "π", "eta": "η", "strength": "ν"}


def all_tables(findings: Findings) -> list[Table]:
    found = [
        *score_tables(findings),
        *_about_topics(findings),
        _diagnostics(findings),
        settings_table(findings),
        *_about_inputs(findings),
    ]
    return [table for table in found if table.rows and len(table.columns) > table.n_keys]


def fitted(dataset: DatasetFindings) -> dict[str, ModelFindings]:
    return {name: model for name, model in dataset.models.items() if model.topics}


def topic_names(dataset: DatasetFindings) -> list[str]:
    return list(dict.fromkeys(topic.name for model in dataset.models.values() for topic in model.topics))


def marked_words(words: list[str], seeds: Collection[str]) -> Cell:
    pieces = [""]
    for position, word in enumerate(words):
        pieces[-1] += ", " * bool(position)
        if word in seeds:
            pieces += [word, ""]
        else:
            pieces[-1] += word
    return Cell(pieces) if words else text("(no words)")


def _about_inputs(findings: Findings) -> Iterator[Table]:
    datasets = findings.datasets
    rows = [
        [text(dataset.name), text(topic), text(", ".join(words))]
        for dataset in datasets
        for topic, words in dataset.codebook.items()
    ]
    yield Table(
        "seed_sets",
        "Seed sets",
        "The codebook as it was read." + notes(findings),
        [_DATASET, _TOPIC, Column("Seed words", "prose")],
        rows,
    )
    rows = [
        [text(dataset.name), text(str(number)), Cell(quote.pieces), text(", ".join(quote.labels))]
        for dataset in datasets
        for number, quote in enumerate(dataset.examples, 1)
    ]
    columns = [_DATASET, Column("No.", "key"), Column("Comment", "prose"), Column("Labels", "prose")]
    yield Table(
        "labelled_examples",
        "Labelled examples",
        "Short labelled comments, drawn at random." + notes(findings),
        columns,
        rows,
        quotes=True,
    )


def _setting(name: str, value: Any) -> str:
    shown = "by topic" if isinstance(value, dict | list) else f"{value:g}" if isinstance(value, float) else value
    return f"{_SYMBOLS.get(name, name.replace('_', ' '))}\u00a0=\u00a0{shown}"


def settings_table(findings: Findings) -> Table:
    def cell(model: ModelFindings | None) -> Cell:
        if model is None:
            return text("–")
        overruled = "alpha" if "alpha_sum" in model.settings and isinstance(model.settings["alpha"], float) else None
        shown = {
            name: _setting(name, value) + "\u00a0(edge)" * (name in model.edges)
            for name, value in model.settings.items()
            if name != overruled and value != ""
        }
        return marked_words(list(shown.values()), [shown[name] for name in model.tuned]) if shown else text("none")

    rows = [
        [text(name), *(cell(dataset.models.get(name)) for dataset in findings.datasets)] for name in findings.contenders
    ]
    objectives = sorted(
        {model.tuned_by for dataset in findings.datasets for model in dataset.models.values() if model.tuned_by}
    )
    by = ", ".join("the model's own objective" if name == "objective" else name for name in objectives)
    caption = (
        f"Those in bold are the best of a grid search by {by}; (edge) marks a value at the end of its grid."
        if by
        else "None was tuned."
    )
    return Table(
        "settings",
        "Settings of each model",
        caption,
        [MODEL, *(Column(dataset.name, "prose") for dataset in findings.datasets)],
        rows,
    )


def _diagnostics(findings: Findings) -> Table:
    columns, rows = [MODEL], [[text(name)] for name in findings.contenders]
    for dataset in findings.datasets:
        columns += [
            Column(heading, group=dataset.name, decimals=2)
            for heading in ("Stability", "Diversity", "Gain (%)", "Geweke z")
        ]
        for name, row in zip(findings.contenders, rows, strict=True):
            model = dataset.models.get(name, ModelFindings(model=name))
            diversity = model.scores["diversity"].mean if "diversity" in model.scores else None
            row += [
                Cell(value=value)
                for value in (model.stability, diversity, model.late_gain and 100 * model.late_gain, model.geweke)
            ]
    caption = (
        "Stability is the Jaccard overlap of the top ten words between repeats, and diversity the share of distinct "
        "words among them. Gain is the objective's rise over the last quarter of the fit, in the worst repeat. "
        "Geweke's z compares the start and the end of the trace's second half, in the first repeat; beyond ±2 the "
        "chain still drifts."
    )
    return Table("diagnostics", "Stability and convergence", caption, columns, rows)


def _about_topics(findings: Findings) -> Iterator[Table]:
    words, accuracy, sizes = [], [], []
    for dataset in findings.datasets:
        ranking = findings.ranking(dataset)
        for name in topic_names(dataset):
            keys = [text(dataset.name), text(name)]
            own = {
                model: topic for model, found in fitted(dataset).items() for topic in found.topics if topic.name == name
            }
            words += [
                [*keys, text(model), marked_words(topic.words, dataset.seed_words.get(name, ()))]
                for model, topic in own.items()
            ]
            topics = [own.get(model) for model in findings.contenders]
            if any(topic.recall is not None for topic in own.values()):
                accuracy.append(
                    keys
                    + [_percent(getattr(topic, part, None)) for topic in topics for part in ("precision", "recall")]
                )
            size = own[ranking[0][0]].size if ranking and ranking[0][0] in own else None
            corrected = Cell(value=100 * size[0], interval=(100 * size[1], 100 * size[2])) if size else Cell()
            sizes.append(
                [
                    *keys,
                    _percent(dataset.label_shares.get(name)),
                    corrected,
                    *(_percent(getattr(topic, "tagged", None)) for topic in topics),
                ]
            )
    first = f"From the first repeat. {rule(findings)}"
    caption = (
        "The top ten words in the first repeat, with the topic's own seeds in bold. A model without seeds has its "
        "topics matched to the seed sets by their words."
    )
    yield Table(
        "top_words", "Top words", caption + notes(findings), [_DATASET, _TOPIC, MODEL, Column("Words", "prose")], words
    )
    columns = [
        Column(part, group=model, decimals=1) for model in findings.contenders for part in ("Precision", "Recall")
    ]
    yield Table(
        "per_topic",
        "Precision and recall by topic (%)",
        first + notes(findings),
        [_DATASET, _TOPIC, *columns],
        accuracy,
    )
    columns = [
        Column("Labelled", decimals=1),
        Column("Corrected", decimals=1, ends=True),
        *(Column(model, group="Share tagged", decimals=1) for model in findings.contenders),
    ]
    caption = (
        "Corrected is the winner's share tagged, adjusted by its errors on the labelled documents, with a 95% "
        "interval. It holds if those are a random sample. "
    )
    table = Table(
        "topic_sizes",
        "Topic sizes (% of documents)",
        caption + first + notes(findings),
        [_DATASET, _TOPIC, *columns],
        sizes,
    )
    labelled = any(row[2].value is not None for row in sizes)
    yield (
        table
        if labelled
        else replace(table.only([0, 1, *range(4, len(table.columns))]), caption=first + notes(findings))
    )


def _percent(share: float | None) -> Cell:
    return Cell(value=None if share is None else 100 * share)
