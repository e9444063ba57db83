"""HTTP with retries, and downloads that resume and are checked against a hash."""

import os
from importlib.metadata import version
from pathlib import Path

import requests
from urllib3.util import Retry

from topicbench.corpus.messages import InputError, log
from topicbench.corpus.progress import bar
from topicbench.corpus.storage import file_hash, locked

TIMEOUT = (10, 60)


def session() -> requests.Session:
    """A client that names itself and backs off on 429 and passing server errors."""
    client = requests.Session()
    contact = os.environ.get("TOPICBENCH_CONTACT", "topic model evaluation")
    client.headers["User-Agent"] = f"topicbench/{version('topicbench')} ({contact})"
    retry = Retry(3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)
    for scheme in ("http://", "https://"):
        client.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    return client


def download(url: str, target: Path, checksum: str, algorithm: str = "sha256") -> Path:
    """Fetch `url` unless `target` exists. Only a file with the right checksum gets that name."""
    part = target.with_name(target.name + ".part")
    with locked(target.with_name(target.name + ".lock"), f"Waiting for another run to download {url}."):
        if target.exists():
            return target
        log.info("Downloading %s", url)
        try:
            _append_rest(url, part)
        except requests.RequestException as error:
            raise InputError(f"Downloading {url} failed: {error}. Run the command again to resume.") from error
        if file_hash(part, algorithm) != checksum:
            part.unlink()
            raise InputError(f"{url} does not match its {algorithm} checksum, and was discarded. Try again.")
        return part.replace(target)


def _append_rest(url: str, part: Path) -> None:
    have = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with session().get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if have and response.status_code == 416:  # nothing is left to send
            return
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        with part.open("ab" if response.status_code == 206 else "wb") as file, bar(part.stem, size) as advance:
            for block in response.iter_content(1 << 16):
                file.write(block)
                advance(len(block))
