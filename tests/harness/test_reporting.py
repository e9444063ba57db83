"""Tables through a real TeX engine, and the page in a real browser, with text that tries to be code."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import topicbench
from support import CODEBOOK, cli, feedback, require
from topicbench.reporting.table import Cell, Column, Table, text

NASTY = "R&D_50%"
SCRIPT = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    frame = feedback().replace({"price": NASTY, "login": "=1+1"})
    frame["text"] = [f"=1+1 {text} {SCRIPT} \\input{{x}} $a^b~#| café हिन्दी 👍" for text in frame.text]
    codebook = {NASTY: CODEBOOK["price"], "ads": CODEBOOK["ads"], "=1+1": CODEBOOK["login"]}
    many = codebook | {f"[$t_{k}$] a topic with a very long name indeed": ["sponsor", "ąę", "Ω"] for k in range(29)}
    datasets = [
        {"name": "few_topics", "documents": frame, "seeds": codebook},
        {"name": "many & more", "documents": frame, "seeds": many},
    ]
    stop_words = ["script", "window", "hacked", "img", "src", "onerror", "input", "café", "हिन्दी"]
    return topicbench.compare(
        study={"datasets": datasets},
        models="keyword,lda,seededbtm,corex",
        repeats=2,
        language="en",
        stop_words=stop_words,
        out=tmp_path_factory.mktemp("report") / "run",
    )


def test_every_table_and_figure_is_written_again_without_fitting(run, tmp_path):
    copy = shutil.copytree(
        run.path, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "tables", "figures", "*.html", "inputs")
    )
    cli("report", copy)
    tables = (
        "comparison ranks classification clustering coherence coherence_top5 run_times top_words per_topic "
        "topic_sizes diagnostics settings seed_sets labelled_examples"
    )
    figures = "scores quality_and_time topic_sizes convergence document_lengths top_words top_pairs"
    names = [f"tables/{name}.{kind}" for name in tables.split() for kind in ("md", "tex", "csv")]
    for name in [
        *names,
        *(f"figures/{name}.{kind}" for name in figures.split() for kind in ("pdf", "png")),
        "report.html",
    ]:
        assert (copy / name).read_bytes() == (run.path / name).read_bytes(), name


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_and_fits_the_page(run, engine):
    require(shutil.which(engine) and shutil.which("pdftotext"), f"{engine} or pdftotext is not installed")
    shutil.copytree(run.path / "tables", "tables")
    body = "".join(rf"\input{{{path}}}\clearpage" for path in sorted(Path("tables").glob("*.tex")))
    preamble = r"\documentclass{article}\usepackage{array,booktabs,longtable}\begin{document}\listoftables"
    Path("main.tex").write_text(
        preamble + body + r"\nocite{*}\bibliographystyle{plain}\bibliography{tables/references}\end{document}"
    )
    for step in ([engine, "-halt-on-error", "main"], ["bibtex", "main"], [engine, "-halt-on-error", "main"]):
        done = subprocess.run(step, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout and "too large" not in done.stdout
    printed = " ".join(subprocess.check_output(["pdftotext", "main.pdf", "-"], text=True).split())
    for expected in ("R&D", "50%", "=1+1", "<script>", "Continued on the next page", "Gallagher"):
        assert expected in printed


def test_text_stays_text_in_csv_and_markdown(run):
    for path in run.path.rglob("*.csv"):
        assert not any(
            cell.startswith("=") for row in csv.reader(io.StringIO(path.read_text(encoding="utf-8"))) for cell in row
        ), path
    rendered = MarkdownIt("commonmark").enable("table").render(run.tables["labelled_examples"].markdown())
    assert "<script" not in rendered and "<img" not in rendered and "$a^b~#|" in rendered


def test_one_table_model_gives_every_form():
    rows = [
        [text("a"), Cell(value=0.5, interval=(0.4, 0.6), best=True)],
        [text("b"), Cell(value=-0.25, tied=True)],
        [text("c"), Cell()],
    ]
    table = Table("t", "Title", "Caption.", [Column("Model", "key"), Column("F1", group="data")], rows)
    assert table.markdown().splitlines()[-3:] == ["| a | **0.500** ±0.100 |", "| b | -0.250† |", "| c | – |"]
    assert table.csv().splitlines() == [
        "Model,data: F1,data: F1 low,data: F1 high,data: F1 mark",
        "a,0.5,0.4,0.6,best",
        "b,-0.25,,,tied",
        "c,,,,",
    ]
    assert r"$-$0.250 & $^\dagger$" in table.latex() and "0.500*±0.100" in table.text()


def test_the_version_without_comments_quotes_none(run):
    assert "onerror" in (run.path / "report.html").read_text(encoding="utf-8")
    assert "onerror" not in (run.path / "report-no-comments.html").read_text(encoding="utf-8")


def test_the_page_in_chromium(run):
    require(browser := shutil.which("chromium") or shutil.which("google-chrome"), "Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(offline=True)
        problems, requests = [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((run.path / "report.html").as_uri())
        assert page.locator("section").first.inner_text().startswith(
            "Verdict"
        ) and "quotes customers" in page.inner_text("#privacy")

        for order in (True, False):
            page.click("#table-comparison th >> text=Macro-F1")
            values = [float(cell[:5]) for cell in page.locator("#table-comparison td:nth-child(3)").all_inner_texts()]
            assert values == sorted(values, reverse=order)

        page.select_option("#topic", label=NASTY)
        assert page.locator("article").count() == 4 and SCRIPT in page.inner_text("#cards")
        assert {"price", "cheap"} & set(page.locator("#cards mark").all_inner_texts())
        assert "Labelled so, but missed" in page.inner_text("#cards")
        page.select_option("#dataset", index=1)
        assert page.locator("#topic option").count() == 32
        assert page.evaluate("window.hacked") is None and not problems
        assert all(url.startswith(("file:", "data:")) for url in requests)
