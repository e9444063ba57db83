"""The kinds of panel. Colours are Okabe and Ito's, and never the only thing that tells two lines apart."""

from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from topicbench.analysis.catalogue import METRICS
from topicbench.findings import DatasetFindings, ModelFindings, SweepFindings
from topicbench.reporting.table import printable
from topicbench.reporting.tables import fitted, topic_names

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP"
MOST_TOPICS = 60
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.6g}" if abs(value) < 1e6 else f"{value / 1e6:,.4g}M")


def _short(name: str, most: int = 26) -> str:
    return printable(name if len(name) <= most else name[: most - 1] + "…")


def draw_scores(axes: Any, dataset: DatasetFindings) -> None:
    ranked = sorted(
        (name for name, model in dataset.models.items() if "macro_f1" in model.scores),
        key=lambda name: dataset.models[name].scores["macro_f1"].mean,
    )
    for row, name in enumerate(ranked):
        score, reference = dataset.models[name].scores["macro_f1"], dataset.models[name].read_labels
        axes.plot(score.interval or [score.mean] * 2, [row, row], color=_COLOURS[reference])
        axes.plot(score.mean, row, "os"[reference], color=_COLOURS[reference], markersize=3.5)
    axes.set_yticks(
        range(len(ranked)), [_short(name) + "\n(read the labels)" * dataset.models[name].read_labels for name in ranked]
    )
    axes.set(title=_short(dataset.name), xlabel="Macro-F1", ylim=(-0.6, len(ranked) - 0.4))
    axes.grid(True)


def draw_against_time(axes: Any, dataset: DatasetFindings, names: list[str]) -> None:
    for i, name in enumerate(names):
        if name in dataset.models and "macro_f1" in (scores := dataset.models[name].scores):
            style = {
                "color": _COLOURS[i % len(_COLOURS)],
                "label": _short(name),
                "fillstyle": "full" if i < len(_MARKERS) else "none",
            }
            axes.plot(
                max(scores["fit_seconds"].mean, 1e-3), scores["macro_f1"].mean, _MARKERS[i % len(_MARKERS)], **style
            )
    axes.set(title=_short(dataset.name), xlabel="Seconds per fit (log scale)", ylabel="Macro-F1")
    _log_scale(axes)
    low, high = axes.get_xlim()
    axes.set_xlim(10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high)))
    axes.grid(True)


def _log_scale(axes: Any) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.minorticks_off()


def draw_heat_map(axes: Any, dataset: DatasetFindings) -> None:
    topics = topic_names(dataset)[:MOST_TOPICS]
    columns = {"(labels)": dataset.label_shares} if dataset.label_shares else {}
    columns |= {name: {topic.name: topic.tagged for topic in model.topics} for name, model in fitted(dataset).items()}
    shares = 100 * np.array([[own.get(topic, np.nan) for own in columns.values()] for topic in topics])
    top = max(np.nanmax(shares), 1)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=top, edgecolors="white", linewidth=0.5)
    for (row, column), share in np.ndenumerate(shares):
        if np.isfinite(share):
            shown = "<1" if 0 < share < 0.5 else f"{share:.0f}"
            axes.text(
                column + 0.5,
                row + 0.55,
                shown,
                ha="center",
                va="center",
                size=6.5,
                color="white" if share > 0.6 * top else "black",
                in_layout=False,
            )
    axes.set_xticks(
        np.arange(len(columns)) + 0.5,
        [_short(name) for name in columns],
        rotation=35,
        ha="right",
        rotation_mode="anchor",
    )
    axes.set_yticks(np.arange(len(topics)) + 0.5, [_short(topic) for topic in topics])
    axes.set(title=f"{_short(dataset.name)} (% of documents)", ylim=(len(topics), 0), frame_on=False)
    axes.tick_params(length=0)


def draw_trace(axes: Any, item: tuple[str, str, ModelFindings]) -> None:
    dataset, name, model = item
    axes.plot(*np.array(model.trace).T, color=_COLOURS[0], linewidth=1)
    axes.set(title=f"{_short(name)}\n{_short(dataset)}", xlabel="Iteration")
    axes.set_ylabel(model.objective, size=6.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(3))
        axis.set_major_formatter(_PLAIN)


def draw_sweep_curves(axes: Any, item: tuple[DatasetFindings, SweepFindings, int]) -> None:
    dataset, sweep, group = item
    has = sweep.points[0][1]
    coherence = [name for name in ("gtm", "gtm_local", "npmi", "npmi_corpus") if name in has][:1]
    metrics = [name for name in (["objective"], ["macro_f1", "nmi_s", "bcubed_f1"], coherence)[group] if name in has]
    values = [value for value, _ in sweep.points]
    for i, metric in enumerate(metrics):
        label = METRICS[metric].heading if metric in METRICS else str(sweep.objective).capitalize()
        axes.plot(
            values,
            [scores.get(metric, np.nan) for _, scores in sweep.points],
            marker=_MARKERS[i],
            markersize=3,
            color=_COLOURS[i],
            label=label,
        )
        axes.set_ylabel(label if len(metrics) == 1 else "Score")
    if len(metrics) > 1:
        axes.set_ylim(0, axes.get_ylim()[1] * 1.5)
        axes.legend(fontsize=6.5, loc="upper left")
    if min(values) > 0 and max(values) >= 20 * min(values):
        _log_scale(axes)
    axes.set(
        title=f"{_short(sweep.model)}\n{_short(dataset.name)}", xlabel=sweep.setting.capitalize(), visible=bool(metrics)
    )


def draw_lengths(axes: Any, dataset: DatasetFindings) -> None:
    counts = np.trim_zeros(np.array(dataset.lengths), "b")
    axes.stairs(counts, 10 * np.arange(len(counts) + 1), fill=True, color=_COLOURS[0])
    axes.set(title=_short(dataset.name), xlabel="Characters", ylabel="Documents")
    axes.yaxis.set_major_formatter(_PLAIN)


def draw_bars(axes: Any, item: tuple[str, list[tuple[str, int]]]) -> None:
    dataset, counts = item
    axes.barh(range(len(counts)), [count for _, count in counts], color=_COLOURS[0])
    axes.set_yticks(range(len(counts)), [_short(word) for word, _ in counts])
    axes.set(title=_short(dataset), xlabel="Occurrences", ylim=(max(1, len(counts)) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter(_PLAIN)
