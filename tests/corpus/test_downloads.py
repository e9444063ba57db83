import hashlib
from dataclasses import replace

import pandas as pd
import pytest

from support import DATA, cli, needs_data, server
from topicbench import InputError
from topicbench.corpus import public
from topicbench.corpus.download import download

CONTENT = bytes(range(256)) * 1000
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


def test_a_broken_download_resumes(tmp_path):
    starts = []

    def answer(path, query, headers):
        starts.append(int(headers.get("Range", "bytes=0-")[6:-1]))
        return (
            (206, CONTENT[starts[-1] :]) if starts[-1] else (200, CONTENT[:150_000], {"Content-Length": len(CONTENT)})
        )

    with server(answer) as address:
        with pytest.raises(InputError, match="resume"):
            download(address, tmp_path / "file", CHECKSUM)
        assert not (tmp_path / "file").exists()
        assert download(address, tmp_path / "file", CHECKSUM).read_bytes() == CONTENT
    assert starts[1] > 100_000


def test_a_wrong_file_is_discarded_and_a_server_may_ignore_the_range(tmp_path):
    with server(lambda *_: (200, CONTENT)) as address:
        with pytest.raises(InputError, match="checksum"):
            download(address, tmp_path / "file", "0" * 64)
        assert not list(tmp_path.glob("file.part"))
        (tmp_path / "file.part").write_bytes(CONTENT[:9])
        assert download(address, tmp_path / "file", CHECKSUM).read_bytes() == CONTENT


def test_a_public_dataset_is_pinned_and_cached(monkeypatch, empty_cache):
    body = b'<s><sentence><text>Dear.</text><aspectCategory category="price"/></sentence></s>'
    dataset = replace(public.PUBLIC["mams"], files={"train.xml": hashlib.sha256(body).hexdigest()})
    monkeypatch.setitem(public.PUBLIC, "mams", dataset)
    with server(lambda path, *_: (200, body) if path == f"/{dataset.folder}/train.xml" else (404, "")) as address:
        monkeypatch.setenv("TOPICBENCH_DATASET_MIRROR", address)
        assert public.public_documents("mams").values.tolist() == [["Dear.", "price"]]
    assert len(public.public_documents("mams")) == 1, "the server has gone"


@needs_data
@pytest.mark.parametrize(
    ("name", "source", "suite"),
    [("mams", "mams", "dining"), ("oposum-headsets", "oposum", "headsets"), ("nlupp-banking", "nlupp", "banking")],
)
def test_the_publishers_files_give_the_suites_corpora(name, source, suite, monkeypatch, empty_cache):
    with server(lambda path, *_: (200, (DATA / "sources" / source / path.rpartition("/")[2]).read_bytes())) as address:
        monkeypatch.setenv("TOPICBENCH_DATASET_MIRROR", address)
        found = public.public_documents(name)
    expected = pd.read_csv(DATA / "suite" / suite / "documents.csv", keep_default_na=False)
    rows = [
        sorted((" ".join(row.text.split()), sorted(set(row.labels.split("|")))) for row in frame.itertuples())
        for frame in (found, expected)
    ]
    assert rows[0] == rows[1]
    if name == "mams":
        assert (
            "siat-nlp/MAMS-for-ABSA" in cli("compare", "--dataset", name, "--models", "keyword", "--repeats", 1).stdout
        )
