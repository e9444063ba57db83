"""What several test modules share."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("TOPICBENCH_TEST_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="no test data; set TOPICBENCH_TEST_DATA")

THEMES = {
    "price": "price cheap expensive cost money bill",
    "ads": "ad banner advert popup sponsor commercial",
    "login": "login password account code reset lock",
}
CODEBOOK = {topic: words.split()[:2] for topic, words in THEMES.items()}


def feedback(size=240, seed=0):
    """Labelled comments on three topics that share no word."""
    rng = np.random.default_rng(seed)
    topics = rng.choice(list(THEMES), size, p=[0.5, 0.3, 0.2])
    texts = [" ".join(rng.choice(THEMES[topic].split(), rng.integers(3, 7))) for topic in topics]
    return pd.DataFrame({"id": [f"d{row}" for row in range(size)], "text": texts, "labels": topics})


def dataset_folder(folder, frame=None, codebook=CODEBOOK):
    folder.mkdir(parents=True, exist_ok=True)
    (feedback() if frame is None else frame).to_csv(folder / "documents.csv", index=False)
    rows = [(topic, " ".join(words)) for topic, words in codebook.items()]
    pd.DataFrame(rows, columns=["topic", "words"]).to_csv(folder / "seeds.csv", index=False)
    return folder


def command(*arguments):
    return [sys.executable, "-m", "topicbench", *map(str, arguments)]


def cli(*arguments, status=0, **variables):
    done = subprocess.run(command(*arguments), capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def without_times(scores):
    return scores[scores.metric != "fit_seconds"].reset_index(drop=True)


def require(present, reason):
    """Skip without a tool, except in CI, which installs them all."""
    if not present:
        (pytest.fail if os.environ.get("TOPICBENCH_REQUIRE_TOOLS") else pytest.skip)(reason)


def require_model(name):
    """Set up a model's environment. BTM comes from CRAN only where a mirror is named."""
    from topicbench.adapters.isolation.provide import provide
    from topicbench.adapters.isolation.runtime import Unavailable
    from topicbench.adapters.registry import adapter_for

    adapter = adapter_for(name)
    from_cran = adapter.environment == "r-btm"
    try:
        if from_cran:
            provide(adapter_for("lda-topicmodels"))
        return provide(adapter, install=not from_cran or "TOPICBENCH_CRAN" in os.environ)
    except Unavailable as error:
        if from_cran:
            pytest.skip(f"BTM is not installed, and TOPICBENCH_CRAN names no CRAN mirror that can be reached: {error}")
        require(False, f"{name} is unavailable: {error}")


@contextmanager
def server(answer):
    """Serve on loopback. `answer(path, query, headers)` gives (status, body) or (status, body, headers)."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            status, body, *headers = answer(address.path, dict(parse_qsl(address.query)), self.headers)
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | dict(*headers)).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}"
        finally:
            running.shutdown()


def free_port():
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as unused:
        return unused.server_port


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
