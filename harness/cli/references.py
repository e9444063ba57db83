"""`reference`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from topicbench.cli import options as o

app = o.group("Build, download and list the reference corpora that coherence is counted on.")


def _describe(index: Any) -> None:
    facts = index.facts
    print(
        f"{facts['name']}: {facts['documents']:,} articles, {facts['tokens']:,} tokens, {facts['language']}, "
        f"{facts['normalise']}"
    )


@app.command()
def build(
    sources: Annotated[
        list[Path],
        typer.Argument(help="Wikipedia dumps, WikiExtractor output, JSON Lines, CSV, Parquet or folders of text."),
    ],
    out: Annotated[Path, o.option("The folder of the index.", "PATH")],
    language: o.Language = None,
    normalise: o.Form = None,
    text_column: o.TextColumn = None,
    encoding: o.Encoding = None,
    jobs: o.Jobs = None,
) -> None:
    """Index a corpus of your own."""
    arguments = o.given(locals())
    from topicbench.reference_corpus.building import build

    _describe(build(**arguments))


@app.command()
def get(
    name: Annotated[str, typer.Argument(help="wikipedia-CODE, such as wikipedia-en.")],
    articles: Annotated[int | None, o.option("How many articles to index. Default: 50000.", "N", min=1)] = None,
    mirror: Annotated[
        str | None, o.option("A mirror of Wikimedia's dumps.", "URL", envvar="TOPICBENCH_WIKIPEDIA_MIRROR")
    ] = None,
    normalise: o.Form = None,
    jobs: o.Jobs = None,
) -> None:
    """Download and index a part of Wikipedia, as its language's default."""
    arguments = o.given(locals())
    from topicbench.reference_corpus.wikipedia import get

    _describe(get(**arguments))


@app.command("list")
def list_() -> None:
    """Show the installed references."""
    from topicbench.reference_corpus.installed import installed

    indexes = installed()
    for index in indexes:
        _describe(index)
    if not indexes:
        print("None is installed. Get one with: topicbench reference get wikipedia-en")
