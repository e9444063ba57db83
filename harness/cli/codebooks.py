"""`seeds`."""

from pathlib import Path
from typing import Annotated

import typer

from topicbench.cli import options as o
from topicbench.cli.output import show_frame
from topicbench.corpus.messages import log

app = o.group("Check a codebook against documents, or get suggestions for it.")
Documents = Annotated[Path, typer.Argument(help="A file of documents, or a dataset folder.")]


@app.command()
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
    show_frame(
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
    show_frame(
        topics, "Topics", "The documents that have a seed of each topic." + advice * bool(found.topics["rare"].any())
    )
    print(f"No seed reaches {found.unreached:.1%} of the comments.")


@app.command()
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

    target = arguments.setdefault("out", o.new_file(out, "suggested-seeds.csv"))
    found = suggest_seeds(**arguments)
    show_frame(found.words, "Further words", "Words that keep company with a topic's seeds.")
    show_frame(
        found.themes,
        "Themes that the codebook lacks" if len(found.words) else "Themes",
        "Each with the documents that have one of its words.",
    )
    log.info("A codebook with these suggestions is in %s. Strike out what does not fit, and name the themes.", target)
