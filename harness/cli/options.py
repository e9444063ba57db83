"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from topicbench.corpus.messages import InputError


def group(about: str) -> typer.Typer:
    return typer.Typer(
        help=about, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


class Normalise(StrEnum):
    lemma = "lemma"
    stem = "stem"
    none = "none"


def option(about: str, metavar: str | None = None, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=about, metavar=metavar, show_default=False, **more)


Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        help="Files of documents, dataset folders or a study file. Without any, the synthetic example.",
        show_default=False,
    ),
]
Seeds = Annotated[Path | None, option("The codebook: columns topic and words.", "FILE")]
Models = Annotated[str | None, option("Models, joined by commas, or thesis. See `topicbench models`.", "A,B")]
Repeats = Annotated[int | None, option("Fits of each model.", "N")]
Iterations = Annotated[int | None, option("Run exactly this many sweeps.", "N")]
Seed = Annotated[int | None, option("The random seed.", "N")]
Jobs = Annotated[int | None, option("Processes at once. Default: one per core.", "N", min=1)]
Settings = Annotated[
    list[str] | None, option("Change a model's setting. May be repeated.", "MODEL.SETTING=VALUE", "--set")
]
Language = Annotated[str | None, option("The language, such as en, de or nl.", "CODE")]
Form = Annotated[Normalise | None, option("Reduce words to lemmas (default), to stems, or not at all.")]
StopWords = Annotated[str | None, option("Further words to leave out, such as a brand name.", "A,B")]
TextColumn = Annotated[str | None, option("The column that holds the text.", "NAME")]
LabelColumn = Annotated[str | None, option("The column that holds the labels.", "NAME")]
IdColumn = Annotated[str | None, option("The column that holds the ids.", "NAME")]
Encoding = Annotated[str | None, option("The encoding of a text file, if it is chosen wrongly.", "NAME")]
Sheet = Annotated[str | None, option("The sheet of a workbook.", "NAME")]
Reference = Annotated[str | None, option("The reference corpus for coherence, or none.", "NAME|PATH")]
Search = Annotated[str | None, option("For GTM: local, searxng:URL, serpapi, brave, saved:FOLDER or none.", "NAME")]


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, as the Python API takes them."""
    found = {
        name: str(value) if isinstance(value, StrEnum) else value
        for name, value in arguments.items()
        if value is not None
    }
    if "settings" in found:
        found["settings"] = dict(map(_setting, found["settings"]))
    return found


def new_file(named: Path | None, default: str) -> Path:
    """Only a file that the user names is ever replaced."""
    if named is None and Path(default).exists():
        raise InputError(f"{default} exists. Name the file to write with --out.")
    return named or Path(default)


def _setting(assignment: str) -> tuple[str, Any]:
    import json

    name, equals, value = assignment.partition("=")
    if not equals:
        raise InputError(f"--set {assignment}: write MODEL.SETTING=VALUE.")
    for reader in (json.loads, float):
        try:
            return name, reader(value)
        except ValueError:
            continue
    return name, value
