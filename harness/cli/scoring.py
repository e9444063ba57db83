"""`score`."""

from pathlib import Path
from typing import Annotated

import typer

from topicbench.cli import options as o
from topicbench.cli.output import show_frame
from topicbench.corpus.messages import InputError


def score(
    file: Annotated[
        Path | None, typer.Argument(help="The same as --topics, or with --labels as --assignments.", show_default=False)
    ] = None,
    topics: Annotated[
        Path | None, o.option("Topics: one on each line of a .txt file, or a table with topic and words.", "FILE")
    ] = None,
    assignments: Annotated[Path | None, o.option("A table with id and topics.", "FILE")] = None,
    labels: Annotated[
        Path | None, o.option("A table with id and labels. Default: a column of the assignments.", "FILE")
    ] = None,
    column: Annotated[str | None, o.option("The column that holds the assignments.", "NAME")] = None,
    label_column: o.LabelColumn = None,
    reference: o.Reference = None,
    measures: Annotated[str, o.option("Beside npmi: c_npmi, c_uci, c_v, u_mass.", "A,B")] = "npmi",
    top: Annotated[int, o.option("How many words of each topic to score. Default: 10.", "N")] = 10,
    search: o.Search = None,
    language: o.Language = None,
    normalise: o.Form = None,
    out: Annotated[Path | None, o.option("Also write the scores, unrounded, as CSV.", "FILE")] = None,
) -> None:
    """Score topic lists, or assignments with labels, that another tool made."""
    from topicbench.analysis.outside_assignments import score_assignments
    from topicbench.analysis.outside_topics import score_topics
    from topicbench.corpus.storage import write_bytes
    from topicbench.run.exports import csv_text

    if len(named := [path for path in (file, topics, assignments) if path]) != 1:
        raise InputError("Give one of --topics FILE and --assignments FILE.")
    if out and out.resolve() in [path.resolve() for path in (named[0], labels) if path]:
        raise InputError(f"--out {out} is an input. Name another file.")
    if assignments or (file and (labels or label_column)):
        frame = score_assignments(named[0], labels, column=column, label_column=label_column)
        show_frame(
            frame, "Scores", "With 95% intervals, and what three predictions that read no text score on these labels."
        )
    else:
        options = o.given({"reference": reference, "search": search, "language": language, "normalise": normalise})
        frame = score_topics(named[0], measures=measures.replace(",", " ").split(), top=top, **options)
        sources = " ".join(f"{name.capitalize()}: {source}." for name, source in frame.attrs.items() if source)
        shown = frame.copy()
        shown.loc[len(frame)] = ["(mean)", "", *(frame[name].mean(skipna=name != "gtm") for name in frame.columns[2:])]
        show_frame(shown, f"Coherence of the top {top} words", sources)
    if out:
        write_bytes(
            out,
            csv_text(frame.columns, frame.astype(object).where(frame.notna(), None).itertuples(index=False)).encode(),
        )
