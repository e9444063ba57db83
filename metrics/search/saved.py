"""Result pages saved from a browser. The fetcher's argument is their folder."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

from topicbench.corpus.cells import natural_order
from topicbench.corpus.messages import InputError
from topicbench.metrics.search.fetcher import Fetcher, QueryFailed

# The first selector that finds anything gives the titles: DuckDuckGo, Bing, Google, then SearXNG and others.
_TITLES = ('a[data-testid="result-title-a"], a.result__a', "li.b_algo h2", "a h3", "h3 a")


class SavedPages(Fetcher):
    """A page belongs to the query in its search box, or else in its title. Its pages are read in order of name."""

    remote = False

    def __init__(self, argument: str = "") -> None:
        if not argument or not Path(argument).is_dir():
            raise InputError(f"--search saved:FOLDER needs the folder of saved pages; {argument!r} is none.")
        super().__init__(argument)

    @cached_property
    def _pages(self) -> dict[tuple[str, ...], list[str]]:
        pages: dict[tuple[str, ...], list[str]] = {}
        paths = [path for path in Path(self.argument).iterdir() if path.suffix.lower() in (".html", ".htm")]
        for path in sorted(paths, key=lambda path: natural_order(path.stem)):
            page = BeautifulSoup(path.read_bytes(), "html.parser")
            box = page.select_one('textarea[name="q"], input[name="q"]')
            query = str(box.get("value") or box.get_text()) if box else ""
            query = query or (page.title.get_text().rsplit(" - ", 1)[0] if page.title else path.stem)
            found: Sequence[Any] = next((tags for selector in _TITLES if (tags := page.select(selector))), [])
            pages.setdefault(_words(query), []).extend(" ".join(tag.get_text().split()) for tag in found)
        return pages

    def titles(self, query: str) -> list[str]:
        if not (titles := self._pages.get(_words(query))):  # a consent or robot check has no results either
            raise QueryFailed(f"{self.argument} has no page with results for {query!r}")
        return titles


def _words(query: str) -> tuple[str, ...]:
    return tuple(query.lower().replace("+", " ").split())
