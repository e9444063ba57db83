"""The figures: which ones a run gets, and their panels laid out as PNG and PDF."""

import io
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from topicbench.findings import Findings
from topicbench.reporting.panels import (
    MOST_TOPICS,
    draw_against_time,
    draw_bars,
    draw_heat_map,
    draw_lengths,
    draw_scores,
    draw_sweep_curves,
    draw_trace,
)
from topicbench.reporting.tables import fitted, topic_names

_WIDTH = 6.3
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


def all_figures(findings: Findings, helper: Any = None) -> list[Picture]:
    """A `drawing_helper` draws figures from one end of the list and we from the other."""
    plans = [plan for plan in _plans(findings) if plan.items]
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
    yield _Plan("scores", "Macro-F1 with 95% intervals.", scored, draw_scores, 0.75 + 0.19 * len(findings.model_names))
    draw = partial(draw_against_time, names=findings.contenders)
    yield _Plan("quality_and_time", "Macro-F1 against the time of one fit.", scored, draw, 2.4, legend=True)
    height = 1.3 + 0.17 * min(MOST_TOPICS, max(len(topic_names(dataset)) for dataset in datasets))
    caption = "Percentage of documents tagged with each topic, beside the percentage labelled with it."
    yield _Plan(
        "topic_sizes",
        caption,
        list(filter(fitted, datasets)),
        draw_heat_map,
        height,
        1 + (len(findings.contenders) < 10),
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
        draw_trace,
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
        "sweep",
        "A model's objective and scores as one setting changes; one fit at each value.",
        sweeps,
        draw_sweep_curves,
        2.3,
        3,
    )
    yield _Plan(
        "document_lengths",
        "Lengths of the documents. The last bar holds all from 500 characters up.",
        datasets,
        draw_lengths,
        2.0,
    )
    words, pairs = (
        [(dataset.name, getattr(dataset, kind)) for dataset in datasets] for kind in ("top_words", "top_pairs")
    )
    yield _Plan("top_words", "The most frequent words after cleaning.", words, draw_bars, 2.2)
    yield _Plan("top_pairs", "The most frequent pairs of neighbouring words after cleaning.", pairs, draw_bars, 2.2)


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
