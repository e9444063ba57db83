"""The outcome of a check as Markdown for a pull request, JSON and JUnit XML."""

from collections import Counter
from dataclasses import asdict
from xml.etree import ElementTree

from topicbench.corpus.storage import json_bytes
from topicbench.regress.judging import FAILING, LEVEL, Outcome, Verdict
from topicbench.reporting.table import Cell, Column, Table, markdown_text, printable, text

_MOST_LINES = 30


def headline(outcome: Outcome) -> str:
    counts = ", ".join(
        f"{count} {word}" for word, count in Counter(verdict.verdict for verdict in outcome.verdicts).most_common()
    )
    return (
        f"{'FAILED' if not outcome.passed else 'Passed' if outcome.compared else 'Nothing could be compared'}: "
        f"{counts}."
    )


def markdown(outcome: Outcome) -> str:
    columns = [
        *(Column(name, "key") for name in ("Dataset", "Model", "Score")),
        Column("Verdict", "prose"),
        *map(Column, ("Old", "New", "p")),
        Column("Remark", "prose"),
    ]
    rows = [
        [
            *map(text, (each.dataset, each.model, each.score)),
            Cell(("", each.verdict) if each.verdict in FAILING else (each.verdict,)),
            *(Cell(value=value) for value in (each.old, each.new, each.p_value)),
            text(each.remark),
        ]
        for each in sorted(outcome.verdicts, key=lambda each: each.verdict not in FAILING)
    ]
    caption = (
        f"Means over repeats. A regression is a loss of more than {outcome.tolerance:g} with p below {LEVEL:g} "
        "(Welch's test, one-sided, Holm-corrected)."
    )
    parts = [
        f"## Regression check\n\n{headline(outcome)}\n",
        Table("regress", "Verdicts", caption, columns, rows).markdown(),
    ]
    for title, lines in (
        (
            "Versions that changed",
            [f"{name}: {old} → {new}" for name, (old, new) in outcome.versions.items()] or ["None."],
        ),
        ("Time per fit", outcome.times),
        ("Top words that moved in the first repeat", outcome.moved_words),
        ("Not covered", outcome.not_covered),
    ):
        if lines:
            shown = lines[:_MOST_LINES] + [f"and {len(lines) - _MOST_LINES} more, in the JSON"] * (
                len(lines) > _MOST_LINES
            )
            parts.append(f"### {title}\n\n" + "".join(f"- {markdown_text(line)}\n" for line in shown))
    return "\n".join(parts)


def as_json(outcome: Outcome) -> bytes:
    return json_bytes({"passed": outcome.passed, **asdict(outcome)})


def junit(outcome: Outcome) -> bytes:
    def kind(verdict: Verdict) -> str | None:
        return "failure" if verdict.verdict in FAILING else "skipped" if verdict.verdict == "not comparable" else None

    kinds = Counter(map(kind, outcome.verdicts))
    root = ElementTree.Element("testsuites")
    counts = {"tests": len(outcome.verdicts), "failures": kinds["failure"], "errors": 0, "skipped": kinds["skipped"]}
    suite = ElementTree.SubElement(
        root, "testsuite", {name: str(count) for name, count in counts.items()}, name="topicbench regress"
    )
    for verdict in outcome.verdicts:
        case = ElementTree.SubElement(
            suite, "testcase", classname=f"{verdict.dataset}.{verdict.model}", name=verdict.score
        )
        if tag := kind(verdict):
            detail = verdict.remark if verdict.old is None else f"{verdict.old:.3f} to {verdict.new:.3f}"
            ElementTree.SubElement(case, tag, message=printable(f"{verdict.verdict}: {detail}"))
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)
