"""The tables of scores, with captions that say how the figures were got."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from topicbench.analysis.catalogue import METRICS, TOP_5
from topicbench.findings import DatasetFindings, Estimate, Findings
from topicbench.reporting.table import TIE, Cell, Column, Table, text

_COHERENCE = ("npmi", "npmi_corpus", "c_npmi", "c_uci", "c_v", "u_mass", "gtm", "gtm_local", "coverage")
_CLUSTERING = ("onmi", "nmi_s", "bcubed_f1")
MODEL = Column("Model", "key")


def shown_name(findings: Findings, name: str) -> str:
    return name if name in findings.contenders else f"{name} (read the labels)"


def score_cells(
    findings: Findings, scores: Mapping[str, Mapping[str, Estimate]], metric: str, *, intervals: bool = True
) -> dict[str, Cell]:
    """Each model's cell in one column. Only contenders can be best or tied."""
    own = {name: estimates[metric] for name, estimates in scores.items() if metric in estimates}
    direction = METRICS[metric].direction
    rivals = {name: direction * estimate.mean for name, estimate in own.items() if name in findings.contenders}
    top = max(rivals, key=rivals.__getitem__) if direction and len(rivals) > 1 else None
    cells = {}
    for name, estimate in own.items():
        best = top is not None and rivals.get(name) == rivals[top]
        tied = top is not None and name in rivals and not best and bool(estimate.interval) and top not in estimate.below
        tied = tied and metric != "fit_seconds"  # times vary with the load on the machine, which no test covers
        cells[name] = Cell((), estimate.mean, estimate.interval if intervals else None, best, tied)
    return cells


def _scores(dataset: DatasetFindings) -> dict[str, dict[str, Estimate]]:
    return {name: model.scores for name, model in dataset.models.items()}


def _present(findings: Findings, metrics: Sequence[str]) -> list[str]:
    return [
        metric
        for metric in metrics
        if any(metric in model.scores for dataset in findings.datasets for model in dataset.models.values())
    ]


def _column(metric: str, group: str = "") -> Column:
    return Column(METRICS[metric].heading, group=group, decimals=METRICS[metric].decimals)


def per_dataset(findings: Findings, values: Sequence[str]) -> str:
    """A fact about each dataset, said once for those that agree."""
    names: dict[str, list[str]] = {}
    for dataset, value in zip(findings.datasets, values, strict=True):
        names.setdefault(value, []).append(dataset.name)
    if len(names) == 1:
        return values[0]
    return "; ".join(
        f"{value} for {', '.join(own) if len(own) < 4 else f'{len(own)} datasets'}"
        for value, own in names.items()
        if value
    )


def notes(findings: Findings) -> str:
    found = per_dataset(findings, [dataset.note.rstrip(".") for dataset in findings.datasets])
    return f" {found}." if found else ""


def rule(findings: Findings) -> str:
    if findings.calibrate:
        return f"Tags are calibrated on {findings.calibrate:,} other labelled documents."
    if findings.assign == "thesis":
        return "Tags follow the thesis rule: the top two topics (three from 500 characters up) above 5%."
    return "Tags are each model's own decision."


def _method(findings: Findings, *, labels: bool) -> str:
    sources = ["the randomness of fits"] * (findings.repeats > 1) + ["the sampling of labelled documents"] * labels
    said = f"Means of {findings.repeats} fits" if findings.repeats > 1 else "One fit each"
    if not sources:
        return f"{said}. Bold marks the best."
    return (
        f"{said}, with 95% intervals that cover {' and '.join(sources)}. Bold marks the best, and {TIE} what is not "
        "reliably worse (paired t-tests at 5%, Holm-corrected over all pairs)."
    )


def _on_labels(findings: Findings) -> str:
    if not any(dataset.scored for dataset in findings.datasets):
        return f"{_method(findings, labels=False)} {rule(findings)}"
    counts = per_dataset(findings, [f"{dataset.scored:,}" for dataset in findings.datasets])
    spent = " Labels that chose a setting are left out." * any(dataset.spent for dataset in findings.datasets)
    return (
        f"{_method(findings, labels=True)} {rule(findings)} Labelled documents scored: {counts}.{spent} The rows in "
        "brackets read no text: all documents in the largest topic, the true label sets shuffled, and the labels "
        "themselves."
    )


def _sources(findings: Findings) -> str:
    said = ""
    if reference := per_dataset(findings, [dataset.reference for dataset in findings.datasets]):
        said += f" Reference corpus: {reference}; coverage is the share of top words that it has."
    if search := per_dataset(findings, [dataset.search for dataset in findings.datasets]):
        said += f" GTM counts topic words in the first 100 titles from: {search}."
    return said


def side_by_side(
    findings: Findings, name: str, title: str, caption: str, metrics: Sequence[str], models: Sequence[str] | None = None
) -> Iterator[Table]:
    """Models down, and each dataset's scores across. No table if no model has the scores."""
    metrics = _present(findings, metrics)
    columns, by_row, points = [MODEL], [], dict[str, None]()
    for dataset in findings.datasets:
        for metric in metrics:
            scores = {model: own for model, own in _scores(dataset).items() if models is None or model in models}
            if cells := score_cells(findings, scores, metric):
                columns.append(_column(metric, dataset.name))
                plain = {
                    f"({point})": Cell(value=own[metric])
                    for point, own in dataset.reference_points.items()
                    if metric in own
                }
                by_row.append({shown_name(findings, model): cell for model, cell in cells.items()} | plain)
                points |= dict.fromkeys(plain)
    names = [shown_name(findings, model) for model in models or findings.model_names] + list(points)
    rows = [
        [text(row), *(cells.get(row, Cell()) for cells in by_row)]
        for row in names
        if any(row in cells for cells in by_row)
    ]
    if rows:
        yield Table(name, title, caption + notes(findings), columns, rows)


def comparison_table(findings: Findings) -> Table:
    """The headline scores, one dataset below the other."""
    coherence = ["npmi", "coverage"] if all(dataset.reference for dataset in findings.datasets) else ["npmi_corpus"]
    metrics = _present(findings, ["macro_f1", "macro_ap", *_CLUSTERING, "assigned", *coherence, "fit_seconds"])
    blocks = [(dataset.name, _scores(dataset), dataset.reference_points) for dataset in findings.datasets]
    if len(blocks) > 1:
        blocks.append((f"mean of {len(blocks)} datasets", findings.overall, {}))
    rows = []
    for name, scores, points in blocks:
        cells = [score_cells(findings, scores, metric, intervals=metric == "macro_f1") for metric in metrics]
        rows += [
            [text(name), text(shown_name(findings, model)), *(own.get(model, Cell()) for own in cells)]
            for model in scores
        ]
        rows += [
            [text(name), text(f"({point})"), *(Cell(value=own.get(metric)) for metric in metrics)]
            for point, own in points.items()
        ]
    source = (
        f" NPMI is on {per_dataset(findings, [dataset.reference for dataset in findings.datasets])}."
        if "npmi" in metrics
        else ""
    )
    columns = [Column("Dataset", "key"), MODEL, *map(_column, metrics)]
    return Table(
        "comparison", "Comparison of topic models", _on_labels(findings) + source + notes(findings), columns, rows
    )


def coherence_tables(findings: Findings) -> Iterator[Table]:
    """The thesis's Tables 7 and 10."""
    covered = all(dataset.reference for dataset in findings.datasets)
    metrics = [metric for metric in _COHERENCE if not (covered and metric == "npmi_corpus")]
    own = "" if covered else " Corpus NPMI is counted on the cleaned documents themselves."
    caption = (
        f"NPMI follows Lau et al. (2014), with a window of 20 words.{own}{_sources(findings)} "
        f"{_method(findings, labels=False)}"
    )
    for suffix, size in (("", 10), (TOP_5, 5)):
        yield from side_by_side(
            findings,
            "coherence" + suffix,
            f"Coherence of the top {size} words",
            caption,
            [metric + suffix for metric in metrics],
        )


def ranks_table(findings: Findings) -> Iterator[Table]:
    metrics = [
        metric
        for metric in ("macro_f1", "macro_ap", "onmi", "npmi", "npmi_corpus")
        if any(metric in own for own in findings.overall.values())
    ]
    if len(findings.datasets) < 2 or not metrics:
        return
    columns, cells = [MODEL], []
    for metric in metrics:
        names = [name for name in findings.contenders if metric in findings.overall.get(name, {})]
        means = np.array(
            [[dataset.models[name].scores[metric].mean for name in names] for dataset in findings.datasets]
        )
        ranks = (np.sign(means[:, None] - means[..., None]).sum(axis=2).mean(axis=0) + len(names) + 1) / 2  # ties share
        columns += [
            Column("Mean", group=METRICS[metric].heading),
            Column("Rank", group=METRICS[metric].heading, decimals=1),
        ]
        cells.append(score_cells(findings, findings.overall, metric))
        cells.append(
            {
                name: Cell(value=float(rank), best=bool(rank == ranks.min()))
                for name, rank in zip(names, ranks, strict=True)
            }
        )
    rows = [[text(shown_name(findings, name)), *(own.get(name, Cell()) for own in cells)] for name in findings.overall]
    caption = (
        "Rank 1 is the best on a dataset. The intervals are for these datasets, not for others. "
        f"{_method(findings, labels=any(dataset.scored for dataset in findings.datasets))} {rule(findings)}"
    )
    yield Table("ranks", f"Means and mean ranks over {len(findings.datasets)} datasets", caption, columns, rows)


def score_tables(findings: Findings) -> Iterator[Table]:
    on_labels = _on_labels(findings)
    yield comparison_table(findings)
    yield from ranks_table(findings)
    yield from side_by_side(
        findings,
        "classification",
        "Agreement of tags with labels",
        "Size error is the mean gap between a topic's share tagged and its share labelled. " + on_labels,
        ["macro_f1", "micro_f1", "macro_ap", "size_error"],
    )
    yield from side_by_side(findings, "clustering", "Clustering scores", on_labels, _CLUSTERING)
    models = {name: model for dataset in findings.datasets for name, model in dataset.models.items()}
    asymmetric = {
        model.model for model in models.values() if not isinstance(model.settings.get("alpha", 0), int | float)
    }
    if pairs := sorted(
        (name for name, model in models.items() if model.model in asymmetric), key=lambda name: models[name].model
    ):
        caption = (
            "Models whose α differs by topic, beside their symmetric variants. An α from labels follows the tuning "
            "split. "
        )
        yield from side_by_side(
            findings,
            "asymmetric_priors",
            "Clustering scores with asymmetric priors",
            caption + on_labels,
            _CLUSTERING,
            pairs,
        )
    yield from coherence_tables(findings)
    caption = (
        f"Wall-clock time of one fit on one thread, without start-up or compiling. {_method(findings, labels=False)}"
    )
    yield from side_by_side(findings, "run_times", "Run times", caption, ["fit_seconds"])
