"""Dated snapshots of titles, so that a study replays offline and no query is paid for twice."""

import datetime
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from topicbench.corpus.messages import log, notice
from topicbench.corpus.progress import bar
from topicbench.corpus.storage import cache_dir, digest, read_json, write_json
from topicbench.metrics.search.fetcher import QueryFailed, ServiceRefused, fetcher_for


def search_all(search: str, queries: Iterable[str], folder: Path | None = None) -> dict[str, dict[str, Any]]:
    """The `titles` and `date` for each query that has an answer. Snapshots go in `folder` and the user's cache."""
    fetcher, service = fetcher_for(search), search.partition(":")[0]
    folders = [*([folder] if folder else []), *([cache_dir("searches")] if fetcher.remote else [])]
    paths = {query: [place / f"{digest(search, query)}.json" for place in folders] for query in queries}
    found = {
        query: read_json(kept[0]) for query, own in paths.items() if (kept := [path for path in own if path.exists()])
    }
    todo = [query for query in paths if query not in found]
    if todo and fetcher.remote:
        log.info(
            "Making %d queries to %s, each of several pages; %d more are in snapshots.", len(todo), service, len(found)
        )
    causes: Counter[str] = Counter()

    def keep(query: str) -> None:
        for path in paths[query]:
            if not path.exists():
                write_json(path, found[query])

    with bar(f"Searching {service}", len(todo)) as advance:
        for query in list(found):
            keep(query)
        for query in todo:
            try:
                titles = fetcher.titles(query)
            except QueryFailed as error:
                causes[str(error)] += 1
                if isinstance(error, ServiceRefused):
                    break
            else:
                found[query] = {
                    "service": service,
                    "query": query,
                    "date": str(datetime.date.today()),
                    "titles": titles,
                }
                keep(query)
            advance(1)
    if missing := [query for query in paths if query not in found]:
        notice(
            f"{len(missing)} of {len(paths)} queries have no answer, so their GTM is missing: "
            f"{causes.most_common(1)[0][0]}."
        )
        if folder:
            write_json(folder / "unanswered.json", {"queries": missing})
            log.info("They are listed in %s.", folder / "unanswered.json")
    elif folder:
        (folder / "unanswered.json").unlink(missing_ok=True)
    return found
