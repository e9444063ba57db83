"""Public labelled datasets, downloaded from their publishers at a pinned commit."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from topicbench.corpus.messages import unknown
from topicbench.corpus.storage import cache_dir

Records = Iterator[tuple[str, list[str]]]
"""Each document's text and labels."""

_BANKING_TOPICS = {
    "cancel_close_leave_freeze": "cancel",
    "fees_interests": "fees",
    "transfer_payment_deposit": "payment",
    "wrong_notworking_notshowing": "fault",
}


def _mams(path: Path) -> Records:
    for sentence in ElementTree.parse(path).iter("sentence"):
        yield (sentence.findtext("text", ""), [item.attrib["category"] for item in sentence.iter("aspectCategory")])


def _oposum(path: Path) -> Records:
    header, *lines = path.read_text(encoding="utf-8").splitlines()
    aspects = header.lower().split("|")
    for text, tab, numbers in (line.rpartition("\t") for line in lines):
        if tab:  # other lines hold a review's id
            yield text, [aspects[int(number)] for number in numbers.split()]


def _nlupp(path: Path) -> Records:
    for record in json.loads(path.read_bytes()):
        yield record["text"], [_BANKING_TOPICS.get(intent, intent) for intent in record.get("intents", [])]


@dataclass(frozen=True)
class PublicDataset:
    credit: str
    folder: str
    """Repository, commit and path on GitHub."""
    parse: Callable[[Path], Records]
    files: dict[str, str]
    """The SHA-256 of each file."""


PUBLIC = {
    "mams": PublicDataset(
        "MAMS-ACSA restaurant reviews, labelled by its publishers (siat-nlp/MAMS-for-ABSA), Apache-2.0",
        "siat-nlp/MAMS-for-ABSA/cddcdb0f423b3fdb2c76b70744737abed3a00d17/data/MAMS-ACSA/raw",
        _mams,
        {
            "train.xml": "24c6a1a9f769ec5a9a1fc9a63077001339cec65317e3e72cf053d8055ec5f1ac",
            "val.xml": "d4536b0ced8e77f53f88ff1835fcf561e0de02e41a509982f76eb9b8a375b2ed",
            "test.xml": "cc0dc3c5b711653daa9ac886c6517d3ebf8752954b73715692d7765fec4a57f5",
        },
    ),
    "oposum-headsets": PublicDataset(
        "OPOSUM Bluetooth headset reviews, labelled by its publishers (stangelid/oposum), Apache-2.0",
        "stangelid/oposum/da41cc88422aa7afcc5e2f287ffb52b6b901a04f/data/gold/aspects",
        _oposum,
        {
            "bluetooth-dev.asp": "eb878db5473f9ccc454f3ea465a15ce03fc4c817aa396b4e5dfa243387dfc5a2",
            "bluetooth-tst.asp": "be772c7c63619a7fa2816139c3158e3d6d4c7ca00815ffd9ad9d4f75e60ff7af",
        },
    ),
    "nlupp-banking": PublicDataset(
        "NLU++ banking questions, labelled by PolyAI (PolyAI-LDN/task-specific-datasets), CC BY 4.0; "
        "only the topical intents are kept",
        "PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking",
        _nlupp,
        {
            "fold0.json": "bc9544ba197f5f073d07beab056466997ad986077d1ee46b434a251568034d0c",
            "fold1.json": "ebe7cb30185e0884c9f6a20c8650636bb7ed0419d1a1a5608d63eb323f5df2ec",
            "fold2.json": "9ce7cc6605cfa7dcb07be2b5f6ecb6cc075db5f344c998963a7a0be34727db99",
            "fold3.json": "caff1b2b46503f85ae0ea2add66498857b341c87e87fa3dfbd3e8f12ee092fcd",
            "fold4.json": "2c5121f7bcdca72c5a790b6a5ab1de6e0d89f5e9c6038bfa36507942f91aae5e",
            "fold5.json": "fbc4252be25dfe5fd81b246eb51bcd9fccf509e43d29968832b99dcd0595449e",
            "fold6.json": "fc2cbe872188462202f0fa4abdc4ee3bb38df130530500cb29f0c58c7f130cf1",
            "fold7.json": "3029b8f9364ce6fc5ea202dc3b5d00b89a678cc90e49be0b865ace4cd944cea9",
            "fold8.json": "7c76964657343991ed2d2c874db11b679b35cbe9fbf1ab05259667c02fd87335",
            "fold9.json": "2d26f835b622d2c8bf83f4f29ebfc2cf5b1615f9cf7082e341f2cd77fd5d6a89",
            "fold10.json": "a61de5477bd09ac0baa4152705be278f819de5ae60226c65c19d341b01330f6f",
            "fold11.json": "cc01ca2a90f3da8c0e9d3762e59d1a84329bd357e5e9f17f490108ce5450b3a6",
            "fold12.json": "d47c38523d56a9ffff0ffc1e4daa14339a6e42dfbf7b29ede030f1cc659dd612",
            "fold13.json": "cb4c26ebecc7e68b8be0fafb4a691c9199fe6bb1368f0b549d29c6a1d6438fd1",
            "fold14.json": "2b5350380c0d13e9cdef211a02b7406d97be2a766081bdab9beba12035948b48",
            "fold15.json": "48ab8cf2a87cadfa3be845de6071f91cf22089b6618c471eceb749e6c719739e",
            "fold16.json": "29e3bce3fa74908b85ee8c595b17419ae8161414cd4eb682fc41a79abe93c2bc",
            "fold17.json": "4bf5dfe9d5114ef0300f970ed4c473eb7a9090900223a01af018e6a3e2a17bee",
            "fold18.json": "f4f514ae92501dbe009ef639f229558d966eb63066f6273327558b51b9fcf69a",
            "fold19.json": "c24f0fb42c4714d27f8639351c22df75e714e1e3e2451032d73452e4faa3942c",
        },
    ),
}


def public_codebook(name: str) -> Path:
    if name not in PUBLIC:
        raise unknown("dataset", name, PUBLIC)
    return Path(str(files("topicbench.seeds") / f"{name}.csv"))


def public_documents(name: str) -> Any:
    """A DataFrame of `text` and `labels`, with only the labels that the dataset's codebook has."""
    import pandas as pd

    from topicbench.corpus.codebook import read_codebook
    from topicbench.corpus.download import download
    from topicbench.corpus.source import Source

    topics = read_codebook(Source(public_codebook(name)))
    dataset = PUBLIC[name]
    host = os.environ.get("TOPICBENCH_DATASET_MIRROR", "https://raw.githubusercontent.com").rstrip("/")
    rows = []
    for file, checksum in dataset.files.items():
        path = download(f"{host}/{dataset.folder}/{file}", cache_dir("datasets", name, checksum[:12], file), checksum)
        rows += [(text, "|".join(label for label in labels if label in topics)) for text, labels in dataset.parse(path)]
    return pd.DataFrame(rows, columns=["text", "labels"])
