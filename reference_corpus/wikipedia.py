"""Downloading and indexing a part of the newest complete Wikipedia dump."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import requests

from topicbench.corpus.download import TIMEOUT, download, session
from topicbench.corpus.messages import InputError
from topicbench.corpus.normalise import Form, Normaliser
from topicbench.corpus.storage import cache_dir
from topicbench.reference_corpus.articles import Article, read_articles
from topicbench.reference_corpus.building import write_index
from topicbench.reference_corpus.index import Index
from topicbench.reference_corpus.installed import installed_path

_WIKI_CODES = {"nb": "no", "hbs": "sh"}


class _Part(NamedTuple):
    url: str
    date: str
    checksum: str
    algorithm: str

    @property
    def file(self) -> str:
        return PurePosixPath(self.url).name

    @property
    def first_page(self) -> int:
        found = re.search(r"-p(\d+)p\d+", self.file)
        return int(found[1]) if found else 0


def get(
    name: str,
    *,
    articles: int = 50_000,
    normalise: Form = "lemma",
    mirror: str = "https://dumps.wikimedia.org",
    jobs: int | None = None,
) -> Index:
    """Install `wikipedia-CODE`, the oldest `articles` of that Wikipedia, as the language's default reference."""
    if not (found := re.fullmatch(r"wikipedia-([a-z]{2,3})", name)):
        raise InputError(f"{name!r} cannot be downloaded. Name a Wikipedia by its language, such as wikipedia-en.")
    normaliser = Normaliser(found[1], normalise)
    normaliser("word")  # an unknown language fails before the download
    wiki, mirror = _WIKI_CODES.get(found[1], found[1]) + "wiki", mirror.rstrip("/")
    try:
        parts = next(_exports(mirror, wiki), None) or next(_older_dumps(mirror, wiki), None)
    except requests.RequestException as error:
        raise InputError(f"{mirror} could not be read: {error}. Try again, or name a --mirror.") from error
    if not parts:
        raise InputError(f"{mirror} has no complete dump of {wiki}. Check the language, or name a --mirror.")
    sources: list[dict[str, str]] = []
    files: list[Path] = []

    def stream() -> Iterator[Article]:
        for part in sorted(parts, key=lambda part: part.first_page):
            files.append(download(part.url, cache_dir("downloads", part.file), part.checksum, part.algorithm))
            sources.append({"file": part.file, "date": part.date, part.algorithm: part.checksum})
            yield from read_articles(files[-1])

    index = write_index(islice(stream(), articles), sources, installed_path(name, normaliser), normaliser, jobs)
    for file in files:
        file.unlink(missing_ok=True)
    return index


def _read(url: str) -> requests.Response | None:
    with session() as client:
        response = client.get(url, timeout=TIMEOUT)
    if response.status_code == 404:
        return None
    response.raise_for_status()
    return response


def _dates(url: str) -> list[str]:
    """The dated folders in a listing, newest first."""
    listing = _read(url)
    return sorted(
        set(re.findall(r'href="(?:[^"]*/)?(\d{4}-?\d\d-?\d\d)/?"', listing.text if listing else "")), reverse=True
    )


def _exports(mirror: str, wiki: str) -> Iterator[list[_Part]]:
    """The monthly content exports. One is complete when its checksums are there."""
    base = f"{mirror}/other/mediawiki_content_current/{wiki}/"
    for date in _dates(base):
        folder = f"{base}{date}/xml/bzip2/"
        sums = _read(folder + "SHA256SUMS")
        lines = re.findall(r"^([0-9a-f]{64}) +\*?(?:\S*/)?([\w.-]+\.bz2)\s*$", sums.text if sums else "", re.M)
        if lines:
            yield [_Part(folder + file, date, checksum, "sha256") for checksum, file in lines]


def _older_dumps(mirror: str, wiki: str) -> Iterator[list[_Part]]:
    for date in _dates(f"{mirror}/{wiki}/"):
        status = _read(f"{mirror}/{wiki}/{date}/dumpstatus.json")
        job = status.json().get("jobs", {}).get("articlesdump", {}) if status else {}
        if job.get("status") == "done" and job.get("files"):
            yield [
                _Part(f"{mirror}/{file['url'].lstrip('/')}", date, file["sha1"], "sha1")
                for file in job["files"].values()
            ]
