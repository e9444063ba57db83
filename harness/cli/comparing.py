"""`compare` and `report`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from topicbench.cli import options as o
from topicbench.cli.output import show
from topicbench.corpus.messages import log


def compare(
    documents: o.Inputs = None,
    seeds: o.Seeds = None,
    labels: Annotated[Path | None, o.option("Labels in a file of their own, joined by id.", "FILE")] = None,
    dataset: Annotated[
        list[str] | None, o.option("A public dataset: mams, oposum-headsets or nlupp-banking.", "NAME")
    ] = None,
    study: Annotated[str | None, o.option("A study file, or thesis for the thesis's protocol.", "FILE")] = None,
    models: o.Models = None,
    out: Annotated[Path | None, o.option("The output folder. Default: one under runs/.", "DIR")] = None,
    repeats: o.Repeats = None,
    iterations: o.Iterations = None,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
    topics: Annotated[int | None, o.option("Topics in all; those beyond the codebook's have no seeds.", "K")] = None,
    settings: o.Settings = None,
    assign: Annotated[
        str | None, o.option("Each model's own decision (default), or the top two above 5%.", "own|thesis")
    ] = None,
    tune: Annotated[
        str | None, o.option("Search each grid by objective, heldout, npmi or a score such as macro_f1.", "OBJECTIVE")
    ] = None,
    calibrate: Annotated[
        int | None, o.option("Spend this many labelled documents on correcting each model.", "N")
    ] = None,
    supervised: Annotated[
        bool | None, o.option("Add a cross-validated classifier as a reference.", None, "--supervised")
    ] = None,
    reference: o.Reference = None,
    search: o.Search = None,
    scores: Annotated[str | None, o.option("Further coherence measures: c_npmi, c_uci, c_v, u_mass.", "A,B")] = None,
    language: o.Language = None,
    normalise: o.Form = None,
    stop_words: o.StopWords = None,
    text_column: o.TextColumn = None,
    label_column: o.LabelColumn = None,
    id_column: o.IdColumn = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    time_limit: Annotated[float | None, o.option("Give up on a fit after this long. Default: 3600.", "SECONDS")] = None,
    scheduler: Annotated[
        str | None, o.option("Fit on this Dask cluster, which is sent the cleaned documents.", "ADDRESS")
    ] = None,
) -> None:
    """Fit topic models on the same documents, and compare them."""
    arguments = o.given(locals())
    from topicbench.reporting.score_tables import coherence_tables, comparison_table, ranks_table
    from topicbench.reporting.tables import settings_table
    from topicbench.run.comparison import default_folders, run_study
    from topicbench.studies.loading import load_study

    arguments.pop("out", None)
    loaded = load_study(**arguments)
    result = run_study(loaded, *([out, None] if out else default_folders(loaded)))
    findings = result.findings
    tables = [comparison_table(findings), *ranks_table(findings)]
    if any(dataset.search for dataset in findings.datasets) or loaded.scores:
        tables += coherence_tables(findings)
    if any(model.tuned for dataset in findings.datasets for model in dataset.models.values()):
        tables.append(settings_table(findings))
    for table in tables:
        if table.rows:
            show(table)
    print(textwrap.fill(result.verdict, 100, break_on_hyphens=False))
    for problem in dict.fromkeys(map(str, result.failures)):
        log.info("%s", problem)
    log.info("Tables, figures and report.html are in %s", result.path)
    raise typer.Exit(result.manifest["status"])


def report(folder: Annotated[Path, typer.Argument(help="The folder of a run.")]) -> None:
    """Write a run's tables, figures and page again, without fitting."""
    from topicbench.reporting.writing import report

    print(report(folder))
