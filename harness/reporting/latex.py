"""Tables as booktabs LaTeX that fits the text width of the standard classes."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from topicbench.reporting.table import Cell, Column, Table, printable

_ROOM = 84
"""The characters of \\footnotesize that fit in a line of the article class."""
_LONGEST_FLOAT = 32
_ESCAPES = {
    **{mark: "\\" + mark for mark in "&%$#{}"},
    **{mark: "{" + mark + "}" for mark in "[]*-"},  # so that none is read as an option of \\ or forms a dash
    "_": r"\_\allowbreak{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "{'}{'}",
    "†": r"\dag{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "§": r"\S{}",
    "…": r"\dots{}",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "€": r"\texteuro{}",
    "£": r"\pounds{}",
    "\u00a0": "~",
    **{
        letter: f"$\\{name}$"
        for letter, name in zip("αβηπνθφψ", ["alpha", "beta", "eta", "pi", "nu", "theta", "phi", "psi"], strict=True)
    },
}
# The letters beyond ASCII that pdfLaTeX knows with any font encoding, and those that need T1.
_ANY_ENCODING = re.compile("[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĴ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț¡¿]")
_T1_ONLY = "ÐðÞþĄąĘęĐđĮįŲųŊŋ«»„"


def escaped(content: str) -> str:
    """Text as text. What pdfLaTeX has no glyph for shows as its code point there, and as itself in XeLaTeX."""
    return "".join(map(_character, unicodedata.normalize("NFC", printable(content))))


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isascii() or _ANY_ENCODING.match(character):
        return character
    stand_in = rf"\allowbreak{{\tiny[U+{ord(character):04X}]}}"
    if character in _T1_ONLY:
        return rf"{{\ifdefined\Umathchar {character}\else\fontencoding{{T1}}\selectfont {character}\fi}}"
    return rf"\ifdefined\Umathchar {character}\else{stand_in}\fi{{}}" if character.isprintable() else stand_in


def latex_table(table: Table) -> str:
    """A float, or a longtable if it is long. A wide table continues in further ones."""
    outer = range(table.n_keys - 1)
    beside = table.split(_ROOM, lambda i: 0 if i in outer else table.width(i) + 2.0)
    below = table.split(_ROOM, lambda i: 0 if i in outer else table.width(i, intervals=False) + 2.5)
    # Intervals go on a line of their own if that keeps datasets side by side.
    stacked = len(below) < len(beside) and bool(table.columns[table.n_keys].group)
    parts = below if stacked else beside
    pieces = [r"% Needs \usepackage{array,booktabs,longtable}"]
    for number, part in enumerate(parts, 1):
        title = escaped(table.title) + f" ({number} of {len(parts)})" * (len(parts) > 1)
        said = escaped(table.caption) if number == 1 else rf"As Table~\ref{{tab:{table.name}}}."
        pieces.append(
            _part(
                part,
                stacked,
                rf"\caption[{{{title}}}]{{{title}. {said}}}\label{{tab:{table.name}{f'-{number}' * (number > 1)}}}",
            )
        )
    return "\n".join(pieces) + "\n"


def _part(table: Table, stacked: bool, caption: str) -> str:
    first = table.n_keys - 1
    columns = table.columns[first:]
    spans = [2 if column.kind == "number" else 1 for column in columns]
    head = "\n".join([r"\toprule", *_head(columns, spans), r"\midrule"])
    body = []
    for number, section in enumerate(table.sections()):
        if first:
            name = ", ".join(escaped(cell.text) for cell in section[0][:first])
            body.append(
                r"\addlinespace" * bool(number) + rf"\multicolumn{{{sum(spans)}}}{{@{{}}l}}{{\itshape {name}}}\\*"
            )
        for row in section:
            pairs = list(zip(columns, row[first:], strict=True))
            body.append(" & ".join(_cell(*pair, not stacked) for pair in pairs) + r" \\")
            if stacked and any(cell.interval for cell in row):
                under = (rf"{_interval(*pair)} &" if pair[0].kind == "number" else "" for pair in pairs)
                body[-1] += "*[-2pt]"
                body.append(" & ".join(under) + r" \\")
    layout = "@{}" + "".join(_layout(table, i) for i in range(first, len(table.columns))) + "@{}"
    lines = len(body) + sum(max(len(cell.text) for cell in row) // 55 for row in table.rows)
    style = r"\footnotesize\setlength{\tabcolsep}{3pt}"
    if lines <= _LONGEST_FLOAT:
        inner = [rf"\begin{{tabular}}{{{layout}}}", head, *body, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([r"\begin{table}[htbp]\centering", caption, r"\smallskip" + style, *inner, r"\end{table}"])
    return "\n".join([
        r"\begingroup" + style + r"\setlength{\LTcapwidth}{\linewidth}",
        rf"\begin{{longtable}}{{{layout}}}",
        caption.replace("}]{", r"}]{\normalsize ", 1) + r"\\", head, r"\endfirsthead", head, r"\endhead",
        rf"\midrule\multicolumn{{{sum(spans)}}}{{r@{{}}}}{{\itshape Continued on the next page}}\\", r"\endfoot",
        r"\bottomrule", r"\endlastfoot", *body, r"\end{longtable}", r"\endgroup",
    ])  # fmt: skip


def _layout(table: Table, i: int) -> str:
    """A number is two columns, so that decimals line up whatever marks follow."""
    column = table.columns[i]
    if column.kind == "number":
        return r"r@{}l"
    if column.kind == "key":
        if max(len(row[i].text) for row in table.rows) <= table.width(i):
            return "l"
        share = table.width(i) / _ROOM
    else:
        shown = range(table.n_keys - 1, len(table.columns))
        prose = [j for j in shown if table.columns[j].kind == "prose"]
        longest = {j: min(60, max(15, *(len(row[j].text) for row in table.rows))) for j in prose}
        left = _ROOM - sum(table.width(j) * 1.05 for j in shown if j not in prose) - 2 * len(shown)
        share = left / _ROOM * longest[i] / sum(longest.values())
    return rf">{{\raggedright\arraybackslash}}p{{{share:.3f}\linewidth}}"


def _head(columns: Sequence[Column], spans: list[int]) -> list[str]:
    lines = []
    if any(column.group for column in columns):
        names, rules, at = [], [], 1
        for group, members in groupby(zip(columns, spans, strict=True), key=lambda pair: pair[0].group):
            span = sum(span for _, span in members)
            names.append(rf"\multicolumn{{{span}}}{{c}}{{{escaped(group)}}}")
            rules += [rf"\cmidrule(lr){{{at}-{at + span - 1}}}"] * bool(group)
            at += span
        lines += [" & ".join(names) + r" \\", "".join(rules)]
    headings = []
    for column in columns:
        stacked = r"\\".join(map(escaped, column.heading.split()))
        number = rf"\multicolumn{{2}}{{c}}{{\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stacked}\end{{tabular}}}}"
        headings.append(number if column.kind == "number" else escaped(column.heading))
    return [*lines, " & ".join(headings) + r" \\"]


def _cell(column: Column, cell: Cell, with_interval: bool) -> str:
    if column.kind != "number":
        return "".join(
            rf"\textbf{{{escaped(piece)}}}" if i % 2 else escaped(piece) for i, piece in enumerate(cell.pieces)
        )
    value = column.number(cell)[0].replace("-", "$-$").replace("–", "--")
    value = rf"{{\fontseries{{b}}\selectfont {value}}}" if cell.best else value
    mark = r"$^\dagger$" if cell.tied else r"\phantom{$^\dagger$}"
    return f"{value} & {mark}" + _interval(column, cell) * with_interval


def _interval(column: Column, cell: Cell) -> str:
    return rf"{{\scriptsize {escaped(column.number(cell)[1])}}}" if cell.interval else ""
