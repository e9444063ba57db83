"""The fetcher interface, and fetchers by name."""

from importlib.metadata import EntryPoint, entry_points

from topicbench.corpus.messages import unknown

_GROUP = "topicbench.search"
_OWN = {
    "searxng": "services:SearXNG",
    "serpapi": "services:SerpApi",
    "brave": "services:Brave",
    "saved": "saved:SavedPages",
}


class QueryFailed(RuntimeError):
    """One query has no answer. Its score is missing, not zero."""


class ServiceRefused(QueryFailed):
    """A key or a quota stands in the way, so no further query is tried."""


class Fetcher:
    """A search service. `--search NAME:ARGUMENT` makes one; other packages add theirs as entry points."""

    remote = True
    """Whether queries leave the machine. They are then announced first, and never made twice."""

    def __init__(self, argument: str = "") -> None:
        self.argument = argument

    def titles(self, query: str) -> list[str]:
        """The titles of the first 100 results, or raise `QueryFailed`."""
        raise NotImplementedError


def fetcher_for(search: str) -> Fetcher:
    name, _, argument = search.partition(":")
    places = {point.name: point.value for point in entry_points(group=_GROUP)}
    places |= {own: f"topicbench.metrics.search.{place}" for own, place in _OWN.items()}
    if name not in places:
        raise unknown("search service", name, [*places, "local", "none"])
    return EntryPoint(name, places[name], _GROUP).load()(argument)
