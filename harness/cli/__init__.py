"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import logging
import signal
import sys

import typer

from topicbench.cli import applying, codebooks, comparing, references, regressions, scoring, setup
from topicbench.cli.options import group
from topicbench.corpus.messages import InputError, log

app = group("Compare topic models on short customer feedback, and tag new feedback with the winner.")
for _command in (comparing.compare, comparing.report, applying.apply, scoring.score, setup.models):
    app.command()(_command)
for _name, _group in (
    ("seeds", codebooks.app),
    ("reference", references.app),
    ("regress", regressions.app),
    ("env", setup.env),
):
    app.add_typer(_group, name=_name)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"topicbench {version('topicbench')}")
        raise typer.Exit


@app.callback()
def _root(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    pass


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar puts itself in front of the stream.
        print("Note: " * (record.levelno >= logging.WARNING) + record.getMessage(), file=sys.stderr)


def main() -> None:
    log.addHandler(_ToStandardError())
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that temporary files are removed
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    try:
        app(prog_name="topicbench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
