"""The fetchers, against Debian's searx and against loopback servers that follow the services' documentation."""

import json
import logging
import os
import shutil
import socket
import sqlite3
import subprocess

import pytest

import topicbench
from support import CODEBOOK, feedback, free_port, require, server, wait_until
from topicbench.metrics.search.fetcher import QueryFailed, ServiceRefused, fetcher_for
from topicbench.metrics.search.snapshots import search_all

pytestmark = pytest.mark.usefixtures("empty_cache")
KEY = "s3cret/key"


@pytest.fixture(autouse=True)
def _keys(monkeypatch):
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    monkeypatch.setattr("urllib3.util.Retry.get_backoff_time", lambda self: 0)


def results(start, count):
    return [
        {"title": f"price {number}", "url": f"u{number}", "link": f"u{number}"}
        for number in range(start, start + count)
    ]


def serpapi(path, query, headers):
    if query["api_key"] != KEY:
        return 401, json.dumps({"error": "Invalid API key."})
    if query["q"] == "nothing":
        return 200, json.dumps({"error": "Google hasn't returned any results for this query."})
    assert (path, query["engine"]) == ("/search", "google")
    start = int(query["start"])
    count = 7 if start == 0 else 10  # a short page is not the end
    return 200, json.dumps(
        {
            "organic_results": results(start, count),
            "serpapi_pagination": {"next": f"/search.json?start={start + count}"},
        }
    )


def test_serpapi():
    with server(serpapi) as address:
        assert fetcher_for(f"serpapi:{address}").titles("a b") == [f"price {number}" for number in range(100)]
        assert fetcher_for(f"serpapi:{address}").titles("nothing") == []


def test_brave():
    def brave(path, query, headers):
        assert (path, headers["X-Subscription-Token"]) == ("/res/v1/web/search", KEY)
        assert (query["spellcheck"], query["text_decorations"], query["count"]) == ("false", "false", "20")
        page = int(query["offset"])
        if query["q"] == "nothing":
            return 200, json.dumps({"query": {}})
        return 200, json.dumps(
            {"query": {"more_results_available": page < 2}, "web": {"results": results(20 * page, 20)}}
        )

    with server(brave) as address:
        assert len(set(fetcher_for(f"brave:{address}").titles("a b"))) == 60
        assert fetcher_for(f"brave:{address}").titles("nothing") == []


@pytest.mark.parametrize(
    ("service", "status", "said"),
    [
        ("serpapi", 401, "SERPAPI_API_KEY"),
        ("serpapi", 429, "no searches left"),
        ("brave", 422, "BRAVE_API_KEY"),
        ("brave", 429, "quota"),
        ("searxng", 403, "json"),
    ],
)
def test_keys_and_quotas_are_explained(service, status, said):
    with server(lambda *_: (status, "{}")) as address, pytest.raises(ServiceRefused, match=said):
        fetcher_for(f"{service}:{address}").titles("a")


def test_a_passing_error_is_tried_again():
    statuses = iter([429, 503, 200])
    with server(lambda *_: (next(statuses), '{"results": []}')) as address:
        assert fetcher_for(f"searxng:{address}").titles("a") == []


@pytest.mark.parametrize("body", ['{"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}', "<html>", "[]"])
def test_a_blocked_or_garbled_answer_is_a_failure(body):
    with server(lambda *_: (200, body)) as address, pytest.raises(QueryFailed):
        fetcher_for(f"searxng:{address}").titles("a")


def test_the_key_reaches_no_log_error_or_file(caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    with server(serpapi) as address:
        search_all(f"serpapi:{address}", ["a"], tmp_path / "kept")
    assert search_all(f"serpapi:{address}", ["b"], tmp_path / "kept") == {}, "the server has gone"
    assert "api_key=[key]" in caplog.text
    assert "s3cret" not in caplog.text + "".join(path.read_text() for path in tmp_path.rglob("*.json"))


def test_a_study_replays_offline_and_a_failed_query_is_missing(caplog, empty_cache):
    caplog.set_level(logging.INFO, "topicbench")
    asked, blocked = [], {"ad"}

    def searxng(path, query, headers):
        asked.append(query["q"])
        if blocked & set(query["q"].split()):
            return 200, json.dumps({"results": [], "unresponsive_engines": [["x", "blocked"]]})
        return 200, json.dumps({"results": results(0, 6) if query["pageno"] == "1" else []})

    def run(**more):
        return topicbench.compare(
            feedback(), CODEBOOK, models="keyword", search=f"searxng:{address}", out="run", report=False, **more
        )

    with server(searxng) as address:
        assert "gtm" not in set(run().scores.metric)
        assert "Making 3 queries" in caplog.text
        blocked.clear()
        asked.clear()
        assert run().scores.query("metric == 'gtm'").value.tolist() == [2, 2, 2]
        assert len(set(asked)) == 1, "only the failed query is made again"
    shutil.rmtree(empty_cache / "searches")
    replayed = run(repeats=1)
    assert replayed.scores.query("metric == 'gtm'").value.tolist() == [2]
    assert "searxng (20" in replayed.tables["coherence"].caption


def test_saved_pages(tmp_path):
    google = '<textarea name="q">ad banner</textarea><h3>Filters</h3><a href="x"><h3>{}</h3></a>'
    (tmp_path / "page 10.html").write_text(google.format("Third"))
    (tmp_path / "page 2.html").write_text(google.format("Ads &amp; <b>banners</b>"))
    (tmp_path / "bing.htm").write_text(
        '<title>price cheap - Search</title><li class="b_algo"><h2><a>Prices</a></h2></li>'
    )
    (tmp_path / "robot.html").write_text('<input name="q" value="login password"><p>Are you a robot?</p>')
    fetcher = fetcher_for(f"saved:{tmp_path}")
    assert fetcher.titles("ad banner") == ["Ads & banners", "Third"]
    assert fetcher.titles("price cheap") == ["Prices"]
    with pytest.raises(QueryFailed):
        fetcher.titles("login password")


def test_another_package_can_add_a_service(plugins):
    assert topicbench.score_topics([["ad", "banner"]], search="echo").gtm.tolist() == [2]


def test_real_searx(tmp_path):
    require(shutil.which("searx-run"), "searx is not installed")
    with sqlite3.connect(tmp_path / "pages.db") as pages:
        pages.execute("create table pages (title, url, content)")
        pages.executemany(
            "insert into pages values (?, ?, '')", [(f"cheap price {n}", f"http://127.0.0.1/{n}") for n in range(130)]
        )
    port, files = free_port(), "/usr/share/python3-searx"
    engine = {
        "name": "pages",
        "engine": "sqlite",
        "shortcut": "p",
        "database": str(tmp_path / "pages.db"),
        "limit": 30,
        "query_str": "SELECT title, url, content FROM pages WHERE title LIKE '%' || :query || '%'",
        "result_template": "default.html",
    }
    settings = {  # its only engine is offline, so it contacts nothing
        "general": {"debug": False, "instance_name": "test"},
        "brand": {},
        "search": {
            "safe_search": 0,
            "autocomplete": "",
            "default_lang": "",
            "ban_time_on_fail": 5,
            "max_ban_time_on_fail": 5,
        },
        "server": {
            "port": port,
            "bind_address": "127.0.0.1",
            "secret_key": "test",
            "base_url": False,
            "image_proxy": False,
        },
        "ui": {
            "static_path": f"{files}/static",
            "templates_path": f"{files}/templates",
            "default_theme": "oscar",
            "default_locale": "",
            "theme_args": {},
        },
        "outgoing": {"request_timeout": 5.0},
        "engines": [engine],
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
    }
    (tmp_path / "settings.yml").write_text(json.dumps(settings))
    variables = {"PATH": os.defpath, "HOME": str(tmp_path), "SEARX_SETTINGS_PATH": str(tmp_path / "settings.yml")}

    def listening():
        assert searx.poll() is None, (tmp_path / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen([shutil.which("searx-run")], env=variables, stdout=log, stderr=log) as searx,
    ):
        try:
            wait_until(listening)
            fetcher = fetcher_for(f"searxng:http://127.0.0.1:{port}")
            assert len(set(fetcher.titles("cheap price"))) == 100
            assert fetcher.titles("absent") == []
        finally:
            searx.kill()
