"""From MediaWiki markup to running text."""

import re

import mwparserfromhell

# Most of a page's bytes are in comments, footnotes, templates and tables. Removing them first spares the parser.
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<(ref|math|gallery|timeline|score)\b[^<>]*>(?:[^<]|<(?!/?\1\b))*+</\1>",
    re.S | re.I,
)
_BRACKETS = re.compile(r"\{\{|\}\}|^[ :]*\{\||^ *\|\}(?!\})", re.M)
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]|:]*\|)?([^\[\]|:]*)\]\]")
_NAMESPACE = re.compile(r"[^\W\d][\w -]*:\S")
_DECORATION = re.compile(r"'{2,}|__[A-Z]+__")


def plain_text(markup: str) -> str:
    """The text that a reader sees, without footnotes, templates, tables, files and categories."""
    text = _without_nested(_HIDDEN.sub(" ", markup))
    code = mwparserfromhell.parse(_PLAIN_LINK.sub(r"\1", _DECORATION.sub("", text)), skip_style_tags=True)
    for link in code.filter_wikilinks(recursive=False):
        # Files, categories and other languages.
        if _NAMESPACE.match(str(link.title)) or (link.text is not None and "|" in link.text):
            link.title, link.text = "", None
    return str(code.strip_code())


def _without_nested(text: str) -> str:
    """Cut out each `{{…}}` and `{|…|}`. An opening that is never closed cuts nothing."""
    opened: list[int] = []
    cuts: list[tuple[int, int]] = []
    for mark in _BRACKETS.finditer(text):
        if "{" in mark[0]:
            opened.append(mark.start())
        elif opened:
            start = opened.pop()
            while cuts and cuts[-1][0] > start:
                cuts.pop()
            cuts.append((start, mark.end()))
    edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
