"""Whatever our own parsers are given, they give a sound result or an `InputError`.

`HYPOTHESIS_PROFILE=fuzz` runs these for longer, and at random. Each finding stays as an `example`.
"""

import csv
from contextlib import suppress
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

import topicbench
from support import CODEBOOK, dataset_folder, feedback
from topicbench import InputError
from topicbench.corpus.codebook import codebook_csv, read_codebook
from topicbench.corpus.documents import read_documents
from topicbench.corpus.source import Source
from topicbench.reference_corpus.articles import read_articles
from topicbench.run.dataset import input_hashes
from topicbench.run.planning import planned
from topicbench.studies.loading import load_study
from topicbench.studies.schema import DatasetSpec, Study, Sweep, Variant


def joined(pieces, most=25):
    return st.lists(st.sampled_from(pieces), max_size=most).map(pieces[0][:0].join)


def read_in_every_way(path):
    with suppress(InputError):
        documents = read_documents(Source(path), list(CODEBOOK))
        assert len(set(documents.ids)) == len(documents.texts) > 0
    with suppress(InputError):
        codebook = read_codebook(Source(path))
        assert all(codebook.values())
        Path("again.csv").write_bytes(codebook_csv(codebook))
        assert read_codebook(Source("again.csv")) == codebook
    with suppress(InputError):
        assert topicbench.score_assignments(path).value.between(0, 1).all()


BYTES = [*b'id text labels topic words price , ; " 1 \xe9 \xff\xfe \0 { } [ = sep='.split(), b'{"text": ']


@given(
    joined([*BYTES, b"\t", b"\n", b"\r", b" "]) | st.binary(max_size=60),
    st.sampled_from([".csv", ".txt", ".jsonl", ".xlsx", ".parquet", ".toml"]),
)
@example(b'""\n', ".csv")
def test_bytes(content, suffix):
    Path("file" + suffix).write_bytes(content)
    read_in_every_way("file" + suffix)


CELLS = [
    *["id", "text", "labels", "topic", "topics", "words", "price", "ads", "price|ads", "a, b", "(none)", "0", "1", "2"],
    *["", " ", "-", "=1", "'=1", "x", "two words", "Open-Ended Response", "what a long comment this is", "a\nb"],
]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=7), st.sampled_from(",;\t"))
@example([["'=1"], ["id"]], ",")
def test_tables(rows, separator):
    with Path("file.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    read_in_every_way("file.csv")


ARTICLES = b"<mediawiki> </mediawiki> <page> </page> <revision><text> </text></revision> </doc> { } word \xe9 <?xml"


@given(
    joined([*ARTICLES.split(), b'<doc title="a">', b'{"text": ', b'"', b"1", b"\n"], 12),
    st.sampled_from([".xml", ".txt", ".jsonl", ".gz", ".bz2", ".xz"]),
)
def test_articles(content, suffix):
    Path("file" + suffix).write_bytes(content)
    with suppress(InputError):
        for article in read_articles(Path("file" + suffix)):
            assert isinstance(article.title, str) and isinstance(article.text, str)


KEYS = sorted(
    {
        "folder",
        "alpha",
        "strength",
        *(key for part in (Study, DatasetSpec, Variant, Sweep) for key in part.model_fields),
    }
)
LEAVES = st.sampled_from(["corex", "lda", "thesis", "supervised", "data", "example", "npmi", "", 0, 2, 0.5, True])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=4,
)


def table_of(section, *more):
    return st.dictionaries(st.sampled_from([*section.model_fields, *more]), VALUES, max_size=2)


@given(
    table_of(Study),
    table_of(DatasetSpec, "folder"),
    table_of(Variant),
    table_of(Sweep),
    st.sampled_from([{}, {"models": "corex"}, {"iterations": 5}, {"settings": {"corex.strength": 2}}]),
)
@example({}, {}, {"name": []}, {}, {})
@example({"sweeps": ["corex"]}, {}, {}, {}, {"models": "corex"})
def test_studies(keys, dataset, model, sweep, options):
    if not Path("data").exists():
        dataset_folder(Path("data"), feedback(5))
    study = {
        "datasets": [{"documents": "data"} | dataset],
        "models": [{"model": "corex"} | model],
        "sweeps": [{"model": "corex", "setting": "strength", "values": [1, 2]} | sweep],
    }
    with suppress(InputError):
        loaded = load_study(study=study | keys, **options)
        assert all(map(input_hashes, loaded.datasets))
        assert all(dataset.corpus.vocabulary for dataset in planned(loaded)[0])
