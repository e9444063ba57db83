"""`apply` and `seeds`."""

import datetime
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import topicbench
from support import CODEBOOK, THEMES, cli, dataset_folder, feedback
from topicbench import InputError, tagging

read_excel = partial(pd.read_excel, engine="openpyxl")


@pytest.fixture(scope="module")
def run():
    return topicbench.compare(feedback(600), CODEBOOK, models="keyword,seededbtm", repeats=1)


NEW = pd.DataFrame(
    {"ref": ["007", "-5", "@x", "4"], "text": ["=1+1 ads", "cheap", "", "<r>login</r>"], "price": [1.5, 2.0, None, 4.0]}
)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_apply_keeps_the_columns_and_text_stays_text(run, suffix):
    NEW.to_parquet("new.parquet")
    assert "Topic sizes by seededbtm" in cli("apply", run.path, "new.parquet", "--out", f"out.{suffix}").stdout
    reader = {"csv": pd.read_csv, "xlsx": read_excel}.get(suffix)
    found = (reader(f"out.{suffix}", dtype={"ref": str}) if reader else pd.read_parquet("out.parquet")).fillna(
        {"text": "", "topics": ""}
    )
    assert list(found) == ["ref", "text", "price", "topics", "price_score", "ads", "login"]
    assert found.topics.tolist() == ["ads", "price", "", "login"] and found.price.equals(NEW.price)
    guard = "'" * (suffix == "csv")
    assert found.ref.tolist() == ["007", "-5", guard + "@x", "4"] and found.text.tolist() == [
        guard + "=1+1 ads",
        *NEW.text[1:],
    ]
    if suffix == "xlsx":
        assert openpyxl.load_workbook("out.xlsx").active["B2"].data_type == "s"


def test_raw_dates_and_files_that_must_not_be_lost(run):
    run.apply(NEW, out="raw.csv", raw=True)
    assert pd.read_csv("raw.csv").text[0] == "=1+1 ads"
    run.apply(NEW.assign(day=datetime.datetime(2026, 5, 1, 9)), out="dated.xlsx")
    assert read_excel("dated.xlsx").day[0] == datetime.datetime(2026, 5, 1, 9)
    before = Path("raw.csv").read_bytes()
    with pytest.raises(InputError, match="the input itself"):
        run.apply("raw.csv", out="raw.csv")
    with pytest.raises(InputError, match="row 3: the weight"):
        run.apply(NEW, weight="price", out="raw.csv")
    assert Path("raw.csv").read_bytes() == before


def test_chunks_change_nothing(run, monkeypatch):
    frame = feedback(500, seed=3).assign(month=lambda own: own.index // 200)
    whole = run.apply(frame, by="month")
    monkeypatch.setattr(tagging, "_CELLS_AT_ONCE", 1)
    pd.testing.assert_frame_equal(run.apply(frame, by="month", out="out.csv").sizes, whole.sizes)
    assert pd.read_csv("out.csv", keep_default_na=False).topics.tolist() == whole.documents.topics.tolist()


def test_sizes_by_group_weighted_and_corrected(run):
    frame = feedback(3000, seed=5).assign(country=np.arange(3000) % 2, weight=np.arange(3000) % 3)
    true = frame.labels.value_counts(normalize=True)
    own = run.apply(frame.assign(labels=frame.labels.where(frame.index < 400)), model="keyword")
    borrowed = run.apply(frame.drop(columns="labels"), model="keyword")
    for tagged, said in ((own, "400 labelled documents of this file"), (borrowed, "the run's 600")):
        sizes = tagged.sizes.set_index("topic").loc[true.index]
        assert said in tagged.method and (sizes.share_tagged < sizes.low).all()
        assert ((sizes["size"] - true).abs() < (sizes.share_tagged - true).abs() / 2).all()

    tagged = run.apply(frame.drop(columns="labels"), model="keyword", by="country", weight="weight")
    group = tagged.documents.query("country == 1")
    row = tagged.sizes.query("group == '1' and topic == 'ads'").iloc[0]
    assert row.share_tagged == pytest.approx(np.average(group.topics == "ads", weights=group.weight)) and np.isnan(
        row["size"]
    )

    unlabelled = topicbench.compare(frame[["text"]], CODEBOOK, models="keyword", repeats=1).apply(frame[["text"]])
    assert "size" not in unlabelled.sizes and "shares tagged" in unlabelled.method


def test_seeds_check():
    codebook = {"price": ["price", "expensve", "cost"], "ads": ["Ads", "cost"], "finance": ["stock", "!!"]}
    found = topicbench.check_seeds(frame := feedback(), codebook)
    seeds = found.seeds.set_index(["topic", "seed"])
    assert seeds.documents["ads", "Ads"] == frame.text.str.contains(r"\bad\b").sum()
    assert (
        seeds.near_spellings["price", "expensve"].startswith("expensive")
        and seeds.shared_with["ads", "cost"] == "price"
    )
    assert "does not occur" in seeds.problem["finance", "stock"] and "no letters" in seeds.problem["finance", "!!"]
    assert found.topics.rare.tolist() == [False, False, True]
    assert found.unreached == pytest.approx(1 - frame.text.str.contains(r"\b(?:price|cost|ad)\b").mean())


@pytest.mark.parametrize("form", ["lemma", "stem"])
def test_suggest_finds_the_missing_theme_and_writes_a_codebook(form):
    feedback(600).to_csv("feedback.csv", index=False)
    Path("seeds.csv").write_text("topic,words\nprice,price cheap\nads,ad banner\n")
    cli("seeds", "suggest", "feedback.csv", "--seeds", "seeds.csv", "--topics", 1, "--normalise", form)
    price, _, theme = (set(words.split(", ")) for words in pd.read_csv("suggested-seeds.csv").words)
    assert price == set(THEMES["price"].split()) and theme == set(THEMES["login"].split())
    assert "No seed reaches 0.0%" in cli("seeds", "check", "feedback.csv", "--seeds", "suggested-seeds.csv").stdout
    assert "exists" in cli("seeds", "suggest", "feedback.csv", status=2).stderr


def test_suggest_leaves_the_codebook_of_a_folder_alone(tmp_path):
    seeds = dataset_folder(tmp_path / "data") / "seeds.csv"
    before = seeds.read_bytes()
    with pytest.raises(topicbench.InputError, match="not one of the inputs"):
        topicbench.suggest_seeds("data", out="data/seeds.csv")
    assert seeds.read_bytes() == before


def test_a_first_draft_without_a_codebook():
    draft = topicbench.suggest_seeds(feedback(600), topics=3).codebook
    assert sorted(map(sorted, draft.values())) == sorted(sorted(words.split()) for words in THEMES.values())
