import bz2
import gzip
import hashlib
import json
import math
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import topicbench
from support import CODEBOOK, THEMES, cli, feedback, server
from topicbench import InputError
from topicbench.corpus.normalise import Normaliser
from topicbench.metrics import coherence
from topicbench.reference_corpus import Index, build, building, get
from topicbench.reference_corpus.markup import plain_text
from topicbench.reference_corpus.ranking import top_titles

ARTICLES = {"Prices": "Cheap prices and the cost of money", "Ads": "Banner ads cost money, cheap ads", "Cats": "A cat"}
TOPICS = [["cheap", "price", "money"], ["ad", "banner", "cost of money"]]


def dump(articles):
    page = "<page><title>{}</title><ns>{}</ns>{}<revision><text>{}</text></revision></page>".format
    pages = [
        page(title, 0, "", escape("{{Infobox|a={{b}}}}" + text + "<ref>money</ref>[[Category:Money]]"))
        for title, text in articles.items()
    ]
    pages += [
        page("Talk:Ads", 1, "", "cheap banner"),
        page("Advert", 0, '<redirect title="Ads"/>', "#REDIRECT [[Ads]]"),
    ]
    return bz2.compress(
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'.encode()
    )


def lines(articles):
    return "\n".join(json.dumps({"title": title, "text": text}) for title, text in articles.items()).encode()


@pytest.fixture
def sources():
    Path("dump.xml.bz2").write_bytes(dump(ARTICLES))
    Path("lines.jsonl.gz").write_bytes(gzip.compress(lines(ARTICLES)))
    Path("wiki_00").write_text(
        "".join(
            f'<doc id="1" url="u" title="{title}">\n{title}\n\n{text}\n</doc>\n' for title, text in ARTICLES.items()
        )
    )
    frame = pd.DataFrame(ARTICLES.items(), columns=["Title", "Text"])
    frame.to_csv("table.csv", index=False)
    frame.to_parquet("table.parquet")
    Path("folder").mkdir()
    for title, text in ARTICLES.items():
        Path("folder", f"{title}.txt").write_text(text)


@pytest.mark.parametrize(
    "source", ["dump.xml.bz2", "lines.jsonl.gz", "wiki_00", "table.csv", "table.parquet", "folder"]
)
def test_every_source_gives_the_same_index(sources, source):
    index, expected = build(source, "index"), Index.from_tokens([Normaliser()(text) for text in ARTICLES.values()])
    assert (index.facts["documents"], index.facts["tokens"], index.facts["titled"]) == (3, 15, 3)
    for window in (0, 3, 20):
        assert coherence(TOPICS, Index.open("index"), window=window) == coherence(TOPICS, expected, window=window)
    assert top_titles(index, [["banner", "cheap"]]) == [["Ads", "Prices"]]


def test_segments_and_processes_change_nothing(monkeypatch):
    articles = {f"Page {row}": text for row, text in enumerate(feedback().text)}
    Path("lines.jsonl").write_bytes(lines(articles))
    whole = build("lines.jsonl", "whole")
    monkeypatch.setattr(building, "_SEGMENT_CHARACTERS", 3000)
    split = build("lines.jsonl", "split", jobs=2)
    assert len(split.segments) > 5
    assert coherence(TOPICS, split, "c_v") == coherence(TOPICS, whole, "c_v")

    documents, query = [Normaliser()(text) for text in articles.values()], ["cheap", "banner", "zzz"]
    mean = np.mean([len(words) for words in documents])

    def bm25(words):
        holding = {word: sum(word in other for other in documents) for word in query}
        rarity = {word: math.log(1 + (len(documents) - n + 0.5) / (n + 0.5)) for word, n in holding.items()}
        return sum(
            rarity[word] * words.count(word) * 2.2 / (words.count(word) + 1.2 * (0.25 + 0.75 * len(words) / mean))
            for word in query
        )

    expected = sorted(range(len(documents)), key=lambda row: -round(bm25(documents[row]), 9))[:30]
    assert top_titles(split, [query], 30) == [[f"Page {row}" for row in expected]]


def test_a_number_keeps_its_place_but_is_no_word():
    Path("text.txt").write_text("cheap 10 2008 price")
    index = build("text.txt", "index")
    assert index.frequencies(["2008", "price"]).tolist() == [0, 1]
    assert [index.count(["cheap", "price"], [(0, 1)], size, overhang=False)[2][0] for size in (3, 4)] == [0, 1]


def test_markup_is_removed():
    markup = (
        "== Head ==\n'''Bold''' [[a|b]] [[c]]s [[File:x.png|thumb|A [[cap]]]] [http://x.example site] &amp;<!-- no "
        "-->\n{|\n| {{cell}}\n|}\n<ref name=x/>[[de:Ding]] end"
    )
    assert plain_text(markup).split() == ["Head", "Bold", "b", "cs", "site", "&", "end"]


@given(
    st.lists(
        st.sampled_from(
            [
                "{{",
                "}}",
                "\n{|",
                "\n|}",
                "[[",
                "]]",
                "|",
                ":",
                "<ref>",
                "</ref>",
                "<!--",
                "-->",
                "''",
                "a",
                "=",
                "&#",
                ";",
                "99999999",
            ]
        ),
        max_size=30,
    )
)
def test_broken_markup_keeps_the_text_before_it(pieces):
    assert plain_text("Kept. " + "".join(pieces)).startswith("Kept.")


def test_an_interrupted_build_leaves_the_old_index_or_nothing(sources):
    Path("cut.xml.bz2").write_bytes(dump(ARTICLES)[:-20])
    build("table.csv", "old")
    for out in ("new", "old"):
        with pytest.raises(InputError, match=r"cut\.xml\.bz2"):
            build(["table.csv", "cut.xml.bz2"], out)
    with pytest.raises(InputError, match="not a finished"):
        Index.open("new")
    assert Index.open("old").facts["documents"] == 3
    with pytest.raises(InputError, match="not a reference index"):
        build("table.csv", "folder")


def test_another_normaliser_is_refused_and_a_newer_one_noted(sources, caplog):
    build("table.csv", "stems", normalise="stem")
    with pytest.raises(InputError, match="'stem'"):
        topicbench.compare(feedback(), CODEBOOK, models="keyword", reference="stems")
    index = build("table.csv", "lemmas")
    index.facts["libraries"]["simplemma"] = "0.1"
    assert coherence(TOPICS, index, normaliser=Normaliser())
    assert "was built with" in caplog.text


def listing(*dates):
    return "".join(f'<a href="{date}/">{date}/</a>' for date in dates)


def test_get_takes_the_newest_complete_export_and_becomes_the_default(empty_cache):
    base = "/other/mediawiki_content_current/enwiki/"
    parts = {
        "enwiki-2026-11-01-p100p199.xml.bz2": dump(THEMES),
        "enwiki-2026-11-01-p9p99.xml.bz2": dump(ARTICLES),
        "enwiki-2026-11-01-p200p299.xml.bz2": b"unused",
    }
    sums = {name: hashlib.sha256(content).hexdigest() for name, content in parts.items()}
    files = {base: listing("2026-10-01", "2026-12-01", "2026-11-01")} | {
        f"{base}2026-11-01/xml/bzip2/{name}": content for name, content in parts.items()
    }
    files[f"{base}2026-11-01/xml/bzip2/SHA256SUMS"] = "".join(
        f"{checksum}  {name}\n" for name, checksum in sums.items()
    )

    def answer(path, query, headers):
        assert headers["User-Agent"].startswith("topicbench/")
        return (200, files[path]) if path in files else (404, "")

    with server(answer) as address:
        cli("reference", "get", "wikipedia-en", "--mirror", address, "--articles", 5)
    assert "wikipedia-en: 5 articles" in cli("reference", "list").stdout
    result = topicbench.compare(feedback(), CODEBOOK, models="keyword", repeats=1, search="local", scores="c_v")
    first = "enwiki-2026-11-01-p9p99.xml.bz2"
    assert result.manifest["references"]["documents"]["sources"][0] == {
        "file": first,
        "date": "2026-11-01",
        "sha256": sums[first],
    }
    assert {"npmi", "npmi_top5", "gtm_local", "gtm_local_top5", "c_v", "coverage"} <= set(result.scores.metric)
    assert "wikipedia-en (5 articles" in result.tables["coherence_top5"].caption


def test_get_knows_the_older_layout_and_checks_the_hash(empty_cache):
    content, url = dump(ARTICLES), "/nlwiki/20261101/nlwiki-20261101-pages-articles1.xml-p1p9.bz2"

    def status(state):
        return json.dumps(
            {
                "jobs": {
                    "articlesdump": {
                        "status": state,
                        "files": {"x": {"url": url, "size": len(content), "sha1": hashlib.sha1(content).hexdigest()}},
                    }
                }
            }
        )

    files = {
        "/nlwiki/": listing("20261101", "20261201"),
        "/nlwiki/20261201/dumpstatus.json": status("waiting"),
        "/nlwiki/20261101/dumpstatus.json": status("done"),
        url: b"damaged",
    }
    with server(lambda path, *_: (200, files[path]) if path in files else (404, "")) as address:
        with pytest.raises(InputError, match="checksum"):
            get("wikipedia-nl", mirror=address)
        files[url] = content
        facts = get("wikipedia-nl", mirror=address).facts
    assert (facts["language"], facts["sources"][0]["date"]) == ("nl", "20261101")


def test_score_takes_topic_lists_from_other_tools(sources):
    cli("reference", "build", "table.csv", "--out", "index")
    Path("topics.txt").write_text("Cheap, Prices, money\nads, banners, cost of money\n")
    assert (
        "(mean)"
        in cli(
            "score", "--topics", "topics.txt", "--reference", "index", "--measures", "u_mass", "--out", "scores.csv"
        ).stdout
    )
    scores = pd.read_csv("scores.csv")
    assert scores.npmi.tolist() == pytest.approx(coherence(TOPICS, Index.open("index")))
    assert scores.u_mass.tolist() == pytest.approx(coherence(TOPICS, Index.open("index"), "u_mass"))
