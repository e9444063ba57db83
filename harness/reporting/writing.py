"""Writing a run's tables, figures and page."""

from pathlib import Path

from topicbench.findings import Findings
from topicbench.reporting.helper import drawing_helper
from topicbench.reporting.tables import all_tables
from topicbench.result import Result
from topicbench.run.folder import Folder

_METRIC_CITATIONS = {
    "npmi_corpus": "lau2014",
    "onmi": "mcdaid2011",
    "bcubed_f1": "amigo2009",
    **dict.fromkeys(("gtm", "gtm_local"), "newman2010"),
    **dict.fromkeys(("c_npmi", "c_uci", "c_v", "u_mass"), "roeder2015"),
}


def report(run: str | Path | Result) -> Path:
    """Write the tables, figures and page of a run again, without fitting. Gives the page's path."""
    result = run if isinstance(run, Result) else Result(run)
    with Folder(result.path).claimed() as folder:
        write_report(Result(result.path).findings, folder)  # a run may have finished while we waited
        folder.remove_stale(("tables/", "figures/"))
    return result.path / "report.html"


def write_report(findings: Findings, folder: Folder, jobs: int | None = None) -> None:
    helper = drawing_helper(jobs)  # so that its imports overlap with ours
    from topicbench.reporting.figures import all_figures
    from topicbench.reporting.page import page

    tables, pictures = all_tables(findings), all_figures(findings, helper)
    for table in tables:
        for suffix, content in (("md", table.markdown()), ("tex", table.latex()), ("csv", table.csv())):
            folder.write(f"tables/{table.name}.{suffix}", content)
    folder.write("tables/references.bib", _bibliography(findings))
    for picture in pictures:
        folder.write(f"figures/{picture.name}.png", picture.png)
        folder.write(f"figures/{picture.name}.pdf", picture.pdf)
    folder.write("report.html", page(findings, tables, pictures, comments=True))
    folder.write("report-no-comments.html", page(findings, tables, pictures, comments=False))


def _bibliography(findings: Findings) -> str:
    """The entries for the methods that this run used."""
    keys = {"varadi2020", "holm1979"}
    for model in (model for dataset in findings.datasets for model in dataset.models.values()):
        keys |= {*model.citations, *(key for metric, key in _METRIC_CITATIONS.items() if metric in model.scores)}
    entries = Path(__file__).with_name("references.bib").read_text(encoding="utf-8").strip().split("\n\n")
    return "\n\n".join(entry for entry in entries if entry[entry.index("{") + 1 : entry.index(",")] in keys) + "\n"
