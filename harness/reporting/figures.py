"""The figures. Colours are Okabe and Ito's, and never the only thing that tells two lines apart."""

import io
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from topicbench.analysis.catalogue import METRICS
from topicbench.findings import DatasetFindings, Findings, ModelFindings, SweepFindings
from topicbench.reporting.helper import drawing_helper
from topicbench.reporting.table import printable
from topicbench.reporting.tables import fitted, topic_names

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP"
_WIDTH = 6.3
_MOST_TOPICS = 60
_MOST_TRACED = 2
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "text.usetex": False,
}
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.6g}" if abs(value) < 1e6 else f"{value / 1e6:,.4g}M")


class Picture(NamedTuple):
    name: str
    caption: str
    png: bytes
    pdf: bytes


class _Plan(NamedTuple):
    """A figure with one panel for each item."""

    name: str
    caption: str
    items: Sequence[Any]
    draw: Callable[[Any, Any], None]
    height: float
    across: int = 2
    legend: bool = False


def all_figures(findings: Findings) -> list[Picture]:
    """The helper, where there is a core for it, draws figures from one end of the list and we from the other."""
    plans = [plan for plan in _plans(findings) if plan.items]
    helper = drawing_helper()
    waiting = deque(sorted(plans, key=lambda plan: len(plan.items)))
    drawn: list[Picture] = []

    def draw_all(take: Callable[[], _Plan], draw: Callable[[_Plan], Picture]) -> None:
        while True:
            try:
                plan = take()
            except IndexError:
                return
            drawn.append(draw(plan))

    with ThreadPoolExecutor(1) as thread:
        theirs = helper and thread.submit(draw_all, waiting.pop, lambda plan: helper.submit(_styled, plan).result())
        draw_all(waiting.popleft, _styled)
    if theirs:
        theirs.result()
    return sorted(drawn, key=lambda picture: [plan.name for plan in plans].index(picture.name))


def _plans(findings: Findings) -> Iterator[_Plan]:
    datasets = findings.datasets
    scored = [dataset for dataset in datasets if findings.ranking(dataset)]
    yield _Plan("scores", "Macro-F1 with 95% intervals.", scored, _scores, 0.75 + 0.19 * len(findings.model_names))
    draw = partial(_against_time, names=findings.contenders)
    yield _Plan("quality_and_time", "Macro-F1 against the time of one fit.", scored, draw, 2.4, legend=True)
    height = 1.3 + 0.17 * min(_MOST_TOPICS, max(len(topic_names(dataset)) for dataset in datasets))
    caption = "Percentage of documents tagged with each topic, beside the percentage labelled with it."
    yield _Plan(
        "topic_sizes", caption, list(filter(fitted, datasets)), _heat_map, height, 1 + (len(findings.contenders) < 10)
    )
    traces = [
        (dataset.name, name, model)
        for dataset in datasets[:_MOST_TRACED]
        for name, model in fitted(dataset).items()
        if len(model.trace) > 2
    ]
    caption = "Each model's own objective during its first fit. They cannot be compared between models."
    yield _Plan(
        "convergence",
        caption + f" The first {_MOST_TRACED} datasets." * (len(datasets) > _MOST_TRACED),
        traces,
        _trace,
        1.55,
        3,
    )
    sweeps = [
        (dataset, sweep, group)
        for dataset in datasets
        for sweep in dataset.sweeps
        if sweep.points
        for group in range(3)
    ]
    yield _Plan(
        "sweep", "A model's objective and scores as one setting changes; one fit at each value.", sweeps, _sweep, 2.3, 3
    )
    yield _Plan(
        "document_lengths",
        "Lengths of the documents. The last bar holds all from 500 characters up.",
        datasets,
        _lengths,
        2.0,
    )
    words, pairs = (
        [(dataset.name, getattr(dataset, kind)) for dataset in datasets] for kind in ("top_words", "top_pairs")
    )
    yield _Plan("top_words", "The most frequent words after cleaning.", words, _bars, 2.2)
    yield _Plan("top_pairs", "The most frequent pairs of neighbouring words after cleaning.", pairs, _bars, 2.2)


def _styled(plan: _Plan) -> Picture:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        return _picture(plan)


def _picture(plan: _Plan) -> Picture:
    across = min(plan.across, len(plan.items))
    down = -(-len(plan.items) // across)
    figure = Figure((_WIDTH, plan.height * down + 0.5 * plan.legend))
    grid = figure.add_gridspec(down, across)
    for position, item in enumerate(plan.items):
        plan.draw(figure.add_subplot(grid[position]), item)
    below = 0.0
    if plan.legend:
        marks = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
        figure.legend(list(marks.values()), list(marks), loc="lower center", ncols=4)
        below = (0.1 + 0.17 * -(-len(marks) // 4)) / figure.get_figheight()
    TightLayoutEngine(pad=0.6, h_pad=1.2, w_pad=1.2, rect=(0, below, 1, 1)).execute(figure)  # once, for both formats
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=160)
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(plan.name, plan.caption, png.getvalue(), pdf.getvalue())


def _short(name: str, most: int = 26) -> str:
    return printable(name if len(name) <= most else name[: most - 1] + "…")


def _scores(axes: Any, dataset: DatasetFindings) -> None:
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


def _against_time(axes: Any, dataset: DatasetFindings, names: list[str]) -> None:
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


def _heat_map(axes: Any, dataset: DatasetFindings) -> None:
    topics = topic_names(dataset)[:_MOST_TOPICS]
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


def _trace(axes: Any, item: tuple[str, str, ModelFindings]) -> None:
    dataset, name, model = item
    axes.plot(*np.array(model.trace).T, color=_COLOURS[0], linewidth=1)
    axes.set(title=f"{_short(name)}\n{_short(dataset)}", xlabel="Iteration")
    axes.set_ylabel(model.objective, size=6.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(3))
        axis.set_major_formatter(_PLAIN)


def _sweep(axes: Any, item: tuple[DatasetFindings, SweepFindings, int]) -> None:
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


def _lengths(axes: Any, dataset: DatasetFindings) -> None:
    counts = np.trim_zeros(np.array(dataset.lengths), "b")
    axes.stairs(counts, 10 * np.arange(len(counts) + 1), fill=True, color=_COLOURS[0])
    axes.set(title=_short(dataset.name), xlabel="Characters", ylabel="Documents")
    axes.yaxis.set_major_formatter(_PLAIN)


def _bars(axes: Any, item: tuple[str, list[tuple[str, int]]]) -> None:
    dataset, counts = item
    axes.barh(range(len(counts)), [count for _, count in counts], color=_COLOURS[0])
    axes.set_yticks(range(len(counts)), [_short(word) for word, _ in counts])
    axes.set(title=_short(dataset), xlabel="Occurrences", ylim=(max(1, len(counts)) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter(_PLAIN)
