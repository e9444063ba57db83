"""SearXNG, SerpApi and Brave. A fetcher's argument is the address of the service."""

import logging
import os
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, quote_plus, urlsplit

import requests

from topicbench.corpus.download import TIMEOUT, session
from topicbench.metrics.gtm import MOST_TITLES
from topicbench.metrics.search.fetcher import Fetcher, QueryFailed, ServiceRefused


class _Service(Fetcher):
    name = ""
    address = ""
    key_variable = ""
    most_pages = 20
    advice: dict[int, str] = {}
    """What the statuses mean on which a service refuses all queries."""

    def page(self, query: str, position: int) -> tuple[list[dict[str, Any]], int | None]:
        """The results at a position, from 0, and the next page's position if there is one."""
        raise NotImplementedError

    def titles(self, query: str) -> list[str]:
        found: dict[object, str] = {}
        position: int | None = 0
        for _ in range(self.most_pages):
            if position is None or len(found) >= MOST_TITLES:
                break
            try:
                results, position = self.page(query, position)
                before = len(found)
                for result in results:
                    found.setdefault(
                        result.get("url") or result.get("link") or object(), str(result.get("title") or "")
                    )
            except (KeyError, TypeError, AttributeError, ValueError):
                raise QueryFailed(f"{self.name} did not answer in its documented format") from None
            if results and len(found) == before:  # the service repeats its last page
                break
        return list(found.values())[:MOST_TITLES]

    @cached_property
    def _session(self) -> requests.Session:
        return session()

    @property
    def key(self) -> str:
        if not (key := os.environ.get(self.key_variable, "").strip()):
            raise ServiceRefused(f"{self.name} needs a key in the environment variable {self.key_variable}")
        return key

    def hidden(self, text: str) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        return text.replace(key, "[key]").replace(quote_plus(key), "[key]") if key else text

    def _hide_in_log(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.hidden(record.getMessage()), ()
        return True

    def get(self, path: str, parameters: dict[str, Any], headers: dict[str, str] | None = None) -> Any:
        logs = [logging.getLogger(f"urllib3.{part}") for part in ("connectionpool", "util.retry", "connection")]
        for log in logs:  # they quote whole addresses
            log.addFilter(self._hide_in_log)
        try:
            url = (self.argument or self.address).rstrip("/").removesuffix(path) + path
            # A redirect would carry the key to another host.
            response = self._session.get(
                url, params=parameters, headers=headers, timeout=TIMEOUT, allow_redirects=not self.key_variable
            )
        except requests.RequestException as error:
            kind = QueryFailed if "timed out" in str(error) else ServiceRefused
            raise kind(f"{self.name} could not be reached ({type(error).__name__})") from None
        finally:
            for log in logs:
                log.removeFilter(self._hide_in_log)
        if response.status_code in self.advice:
            raise ServiceRefused(f"{self.name} answered {response.status_code}: {self.advice[response.status_code]}")
        if response.status_code != 200:
            raise QueryFailed(f"{self.name} answered {response.status_code}")
        return response.json()


class SearXNG(_Service):
    name = "SearXNG"
    advice = {403: "add json to search.formats in its settings.yml", 429: "its limiter blocks this client"}

    def page(self, query: str, position: int) -> tuple[list[dict[str, Any]], int | None]:
        if not self.argument:
            raise ServiceRefused("SearXNG needs an address: --search searxng:http://HOST:PORT")
        answer = self.get("/search", {"q": query, "format": "json", "pageno": position + 1})
        if not answer["results"] and answer.get("unresponsive_engines"):
            raise QueryFailed(f"SearXNG's engines did not answer: {answer['unresponsive_engines']}")
        return answer["results"], position + 1 if answer["results"] else None


class SerpApi(_Service):
    name = "SerpApi"
    address = "https://serpapi.com"
    key_variable = "SERPAPI_API_KEY"
    advice = {
        401: "the key in SERPAPI_API_KEY is not valid",
        403: "the account of SERPAPI_API_KEY may not search",
        429: "the hourly limit is reached, or the account has no searches left",
    }

    def page(self, query: str, position: int) -> tuple[list[dict[str, Any]], int | None]:
        answer = self.get("/search", {"engine": "google", "q": query, "start": position, "api_key": self.key})
        if "error" in answer and "any results" not in answer["error"]:
            raise QueryFailed(f"SerpApi: {self.hidden(answer['error'])}")
        following = answer.get("serpapi_pagination", {}).get("next")
        start = int(parse_qs(urlsplit(following).query)["start"][0]) if following else None
        return answer.get("organic_results", []), start


class Brave(_Service):
    name = "Brave"
    address = "https://api.search.brave.com"
    key_variable = "BRAVE_API_KEY"
    most_pages = 10
    advice = {
        **dict.fromkeys((401, 403, 422), "check the key in BRAVE_API_KEY"),
        **dict.fromkeys((402, 429), "the plan's rate limit or quota is used up"),
    }

    def page(self, query: str, position: int) -> tuple[list[dict[str, Any]], int | None]:
        parameters = {"q": query, "count": 20, "offset": position, "spellcheck": "false", "text_decorations": "false"}
        answer = self.get(
            "/res/v1/web/search", parameters, {"X-Subscription-Token": self.key, "Accept": "application/json"}
        )
        more = answer["query"].get("more_results_available")
        return (answer.get("web") or {}).get("results", []), position + 1 if more else None
