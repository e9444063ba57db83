"""`apply`, `seeds` and `score`."""

from pathlib import Path
from typing import Annotated

import typer

from topicbench.cli import options as o
from topicbench.corpus.messages import InputError, log

seeds = o.group("Check a codebook against documents, or get suggestions for it.")
Documents = Annotated[Path, typer.Argument(help="A file of documents, or a dataset folder.")]


def apply(
    run: Annotated[Path, typer.Argument(help="The folder of a run.")],
    documents: Annotated[Path, typer.Argument(help="The new feedback.")],
    model: Annotated[str | None, o.option("The model. Default: the run's winner.", "NAME")] = None,
    out: Annotated[Path | None, o.option("A .csv, .xlsx or .parquet file. Default: NAME-tagged.csv.", "FILE")] = None,
    dataset: Annotated[str | None, o.option("The dataset whose fit to use, if the run has several.", "NAME")] = None,
    by: Annotated[str | None, o.option("Also give sizes for each value of this column.", "COLUMN")] = None,
    weight: Annotated[str | None, o.option("Weight documents by this column.", "COLUMN")] = None,
    raw: Annotated[bool, o.option("In CSV, leave text that a spreadsheet would run as it is.", None, "--raw")] = False,
    text_column: o.TextColumn = None,
    label_column: o.LabelColumn = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
) -> None:
    """Tag new feedback with a stored fit, and print topic sizes."""
    arguments = o.given(locals())
    from topicbench.tagging import apply

    target = arguments.setdefault("out", _new_file(out, f"{documents.stem}-tagged.csv"))
    tagged = apply(**arguments)
    sizes = tagged.sizes.rename(columns={"share_tagged": "share tagged", "low": "95% low", "high": "95% high"})
    title = f"Topic sizes by {tagged.model}" + f", weighted by {weight}" * bool(weight)
    o.show_frame(sizes if by else sizes.drop(columns="group"), title, tagged.method, keys=1 + bool(by))
    log.info("The tagged documents are in %s", target)


def _new_file(named: Path | None, default: str) -> Path:
    """Only a file that the user names is ever replaced."""
    if named is None and Path(default).exists():
        raise InputError(f"{default} exists. Name the file to write with --out.")
    return named or Path(default)


@seeds.command()
def check(
    documents: Documents,
    seeds: o.Seeds = None,
    language: o.Language = None,
    normalise: o.Form = None,
    stop_words: o.StopWords = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
) -> None:
    """Show how often each seed and topic occurs, and what is missing or shared."""
    arguments = o.given(locals())
    from topicbench.analysis.seed_check import check_seeds

    found = check_seeds(**arguments)
    o.show_frame(
        found.seeds.rename(columns=lambda name: name.replace("_", " ")),
        "Seeds",
        "Each seed, the cleaned word that it matches, and the documents that have it.",
        keys=2,
    )
    topics = found.topics.assign(rare=found.topics["rare"].map({True: "hardly occurs", False: ""})).rename(
        columns={"rare": "problem"}
    )
    advice = (
        " Models such as CorEx fill a topic that hardly occurs with unrelated words: add seeds, merge it or drop it."
    )
    o.show_frame(
        topics, "Topics", "The documents that have a seed of each topic." + advice * bool(found.topics["rare"].any())
    )
    print(f"No seed reaches {found.unreached:.1%} of the comments.")


@seeds.command()
def suggest(
    documents: Documents,
    seeds: o.Seeds = None,
    out: Annotated[
        Path | None, o.option("The codebook to write, as CSV. Default: suggested-seeds.csv.", "FILE")
    ] = None,
    topics: Annotated[
        int | None, o.option("The most new themes to propose. Default: 12.", "N", min=0, max=1000)
    ] = None,
    language: o.Language = None,
    normalise: o.Form = None,
    stop_words: o.StopWords = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
) -> None:
    """Propose further seeds and missing themes, or a first codebook."""
    arguments = o.given(locals())
    from topicbench.analysis.seed_suggestions import suggest_seeds

    target = arguments.setdefault("out", _new_file(out, "suggested-seeds.csv"))
    found = suggest_seeds(**arguments)
    o.show_frame(found.words, "Further words", "Words that keep company with a topic's seeds.")
    o.show_frame(
        found.themes,
        "Themes that the codebook lacks" if len(found.words) else "Themes",
        "Each with the documents that have one of its words.",
    )
    log.info("A codebook with these suggestions is in %s. Strike out what does not fit, and name the themes.", target)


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
    from topicbench.corpus.storage import write_bytes
    from topicbench.outside_scores import score_assignments, score_topics
    from topicbench.run.exports import csv_text

    if len(named := [path for path in (file, topics, assignments) if path]) != 1:
        raise InputError("Give one of --topics FILE and --assignments FILE.")
    if out and out.resolve() in [path.resolve() for path in (named[0], labels) if path]:
        raise InputError(f"--out {out} is an input. Name another file.")
    if assignments or (file and (labels or label_column)):
        frame = score_assignments(named[0], labels, column=column, label_column=label_column)
        o.show_frame(
            frame, "Scores", "With 95% intervals, and what three predictions that read no text score on these labels."
        )
    else:
        options = o.given({"reference": reference, "search": search, "language": language, "normalise": normalise})
        frame = score_topics(named[0], measures=measures.replace(",", " ").split(), top=top, **options)
        sources = " ".join(f"{name.capitalize()}: {source}." for name, source in frame.attrs.items() if source)
        shown = frame.copy()
        shown.loc[len(frame)] = ["(mean)", "", *(frame[name].mean(skipna=name != "gtm") for name in frame.columns[2:])]
        o.show_frame(shown, f"Coherence of the top {top} words", sources)
    if out:
        write_bytes(
            out,
            csv_text(frame.columns, frame.astype(object).where(frame.notna(), None).itertuples(index=False)).encode(),
        )
