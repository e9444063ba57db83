"""What every adapter must do, through the same door as a user's run."""

import shutil

import numpy as np
import pandas as pd
import pytest

import topicbench
from support import CODEBOOK, THEMES, feedback, require_model, without_times
from topicbench.adapters.registry import adapter_for, locations

ODD = ["", "the", "👍", "ads"]


@pytest.fixture(scope="module", params=list(locations()))
def run(request, tmp_path_factory):
    """One model on several datasets at once."""
    model, folder = request.param, tmp_path_factory.mktemp("contract")
    require_model(model)
    frame = feedback()
    frame.loc[[0, 7, 100, 239], "text"], frame.loc[[0, 7, 100, 239], "labels"] = ODD, ""
    plain = {"documents": frame, "seeds": CODEBOOK}
    tiny = pd.DataFrame({"text": ["ad", "ad banner", "price", "cheap price", "ad price"] * 2})
    datasets = {
        "plain": plain,
        "again": plain | {"labels": frame[["id"]].assign(labels=np.roll(frame.labels, 5))},
        "reversed": plain | {"seeds": {topic: words[::-1] for topic, words in reversed(CODEBOOK.items())}},
        "absent": plain | {"seeds": {"aaa": ["zzz"]} | CODEBOOK},
        "shared": plain | {"seeds": {topic: [*words, "cost"] for topic, words in CODEBOOK.items()}},
        "tiny": {"documents": tiny, "seeds": {"ads": ["ad"], "price": ["price"]}},
    }
    study = {"datasets": [{"name": name} | spec for name, spec in datasets.items()]}
    result = topicbench.compare(study=study, models=model, repeats=2, out=folder / "run", report=False)
    assert not result.failures
    return model, result, frame


def test_every_row_comes_out_in_place(run):
    _, result, frame = run
    found = result.assignments(dataset="plain")
    assert found.columns.tolist() == ["id", "topics", *CODEBOOK]
    assert found.id.tolist() == frame.id.tolist()
    assert (found.topics[[0, 7, 100]] == "").all() and not found.loc[[0, 7, 100], list(CODEBOOK)].to_numpy().any()
    assert "ads" in found.topics[239].split("|"), "a document of one word is scored"
    assert found[list(CODEBOOK)].stack().between(0, 1).all()


def test_topics_carry_the_right_names(run):
    _, result, _ = run
    scores = result.scores.query("dataset == 'plain' and metric == 'macro_f1'").value
    assert scores.max() > 0.8
    for topic, words in result.topics.query("dataset == 'plain' and repeat == 1 and rank <= 2").groupby("topic").word:
        assert set(words) <= set(THEMES[topic].split())


def test_labels_and_the_codebooks_order_change_no_fit(run):
    _, result, _ = run
    plain = result.assignments(dataset="plain")
    assert result.assignments(dataset="again").equals(plain)
    assert result.assignments(dataset="reversed")[list(CODEBOOK)].equals(plain[list(CODEBOOK)])


def test_an_absent_seed_set_has_size_zero_and_shifts_nothing(run):
    _, result, _ = run
    found = result.assignments(dataset="absent")
    assert found.columns[2] == "aaa" and not found.aaa.any()
    assert found.drop(columns="aaa").equals(result.assignments(dataset="plain"))
    assert sum("'zzz'" in notice and "'aaa'" in notice and "absent" in notice for notice in result.notices) == 1


def test_a_shared_seed_is_used_or_noted(run):
    model, result, _ = run
    assert sum("seed several topics" in notice for notice in result.notices) == (
        not adapter_for(model).overlapping_seeds
    )
    if model in ("keyword", "seededbtm"):
        assert result.topics.query("dataset == 'shared' and word == 'cost'").topic.nunique() == 3


def test_a_tiny_corpus_gives_finite_values(run):
    model, result, _ = run
    assert np.isfinite(result.scores.value).all() and np.isfinite(result.topics.weight).all()
    assert len(result.assignments(model, "tiny")) == 10
    assert result.topics.query("dataset == 'tiny'")["rank"].max() <= 4


def test_the_stored_model_is_frozen_and_can_be_moved(run, tmp_path):
    _, result, frame = run
    moved = shutil.copytree(result.path, tmp_path / "moved", ignore=shutil.ignore_patterns(".*", "inputs"))
    batch = topicbench.apply(moved, frame[["text"]], dataset="plain").documents
    for row in (0, 3, 239):
        alone = topicbench.apply(moved, frame[["text"]].iloc[[row]], dataset="plain").documents
        pd.testing.assert_frame_equal(alone, batch.iloc[[row]], atol=2e-3)
    assert np.mean(batch.topics == result.assignments(dataset="plain").topics) > 0.95


def test_the_same_seed_gives_the_same_fit(run):
    model, result, frame = run
    again = topicbench.compare(frame, CODEBOOK, models=model, repeats=1, jobs=1)
    first = without_times(result.scores.query("dataset == 'plain' and repeat == 1"))
    assert without_times(again.scores).value.equals(first.value)
    assert again.manifest["models"][model].keys() >= {"numpy", *adapter_for(model).packages}


def test_free_topics_and_declared_abilities(run):
    model, _, frame = run
    adapter = adapter_for(model)
    settings = (
        {model: {"alpha": [0.3, 0.2, 0.1]}}
        if "alpha" in adapter.settings and adapter.settings["alpha"].per_topic
        else {}
    )
    result = topicbench.compare(frame, CODEBOOK, models=model, repeats=1, topics=4, settings=settings)
    assert result.assignments().columns.tolist()[2:] == [*CODEBOOK, *["free 1"] * adapter.free_topics]
    assert bool(result.findings.datasets[0].models[model].trace) == bool(adapter.objective)
    for key, values in adapter.grid.items():
        assert [adapter.resolved(model, {key: value})[key] for value in values] == list(values)
