"""`report.html`: one file that works offline."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from topicbench.findings import DatasetFindings, Findings
from topicbench.reporting.figures import Picture
from topicbench.reporting.table import TIE, Table
from topicbench.reporting.tables import fitted, marked_words, topic_names

_QUOTES = {"typical", "wrongly_tagged", "missed"}


def page(findings: Findings, tables: Sequence[Table], pictures: Sequence[Picture], *, comments: bool) -> str:
    """Without `comments`, no document is quoted, in the text or in the data behind it."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template("page.html").render(
        findings=findings,
        comments=comments,
        # The browser shows the top words better than their table does.
        tables=[table for table in tables if table.name != "top_words" and (comments or not table.quotes)],
        pictures=[(picture.caption, base64.b64encode(picture.png).decode()) for picture in pictures],
        browser=[_browsable(findings, dataset, comments) for dataset in findings.datasets if fitted(dataset)],
        tie=TIE,
    )


def _browsable(findings: Findings, dataset: DatasetFindings, comments: bool) -> dict[str, Any]:
    order = dict.fromkeys([*(name for name, _ in findings.ranking(dataset)), *fitted(dataset)])
    topics: dict[str, dict[str, Any]] = {
        name: {"name": name, "seeds": dataset.codebook.get(name, []), "models": []} for name in topic_names(dataset)
    }
    for model in order:
        for topic in dataset.models[model].topics:
            shown = topic.model_dump(exclude=None if comments else _QUOTES, exclude_defaults=True)
            words = marked_words(topic.words, dataset.seed_words.get(topic.name, ())).pieces
            topics[topic.name]["models"].append(shown | {"name": model, "words": words})
    return {"name": dataset.name, "topics": list(topics.values())}
