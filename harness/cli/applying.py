"""`apply`."""

from pathlib import Path
from typing import Annotated

import typer

from topicbench.cli import options as o
from topicbench.cli.output import show_frame
from topicbench.corpus.messages import log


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

    target = arguments.setdefault("out", o.new_file(out, f"{documents.stem}-tagged.csv"))
    tagged = apply(**arguments)
    sizes = tagged.sizes.rename(columns={"share_tagged": "share tagged", "low": "95% low", "high": "95% high"})
    title = f"Topic sizes by {tagged.model}" + f", weighted by {weight}" * bool(weight)
    show_frame(sizes if by else sizes.drop(columns="group"), title, tagged.method, keys=1 + bool(by))
    log.info("The tagged documents are in %s", target)
