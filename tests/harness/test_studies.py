"""Study files, tuning, and what labels may be used for."""

from pathlib import Path

import pandas as pd
import pytest

import topicbench
from support import CODEBOOK, dataset_folder, feedback, without_times
from topicbench import InputError
from topicbench.run.dataset import Dataset
from topicbench.studies.loading import load_study

STUDY = """
repeats = 2
iterations = 40
tune = "macro_f1"

[text]
stop_words = ["money"]

[[datasets]]
folder = "data"

[[models]]
model = "seededbtm"
grid = { threshold = [0.3, 1.0] }

[[models]]
model = "lda"
tune = "none"

[[models]]
name = "lda-asymmetric"
model = "lda"
settings = { alpha = "labels" }
tune = "none"

[[sweeps]]
model = "lda"
setting = "beta"
values = [0.001, 0.1, 10]
"""


def test_a_study_runs_and_its_resolved_form_reproduces_it(tmp_path):
    dataset_folder(tmp_path / "place" / "data")
    Path("place/study.toml").write_text(STUDY)
    result = topicbench.compare("place/study.toml", out="first")
    dataset = result.findings.datasets[0]
    assert dataset.models["seededbtm"].settings["threshold"] == 0.3
    assert any("threshold = 0.3 lies on the grid's edge" in notice for notice in result.notices)
    assert (dataset.spent, dataset.scored) == (72, 168) and "money" not in set(result.topics.word)
    assert {"settings", "asymmetric_priors"} <= result.tables.keys() and Path("first/figures/sweep.pdf").exists()
    assert len(pd.read_csv("first/tuning.csv")) == 2
    assert without_times(topicbench.compare("first/study.toml").scores).equals(without_times(result.scores))


def test_inputs_in_memory_are_kept_with_the_run():
    result = topicbench.compare(feedback(), CODEBOOK, models="lda", repeats=1, out="run", report=False)
    again = topicbench.compare("run/study.toml", out="run", report=False)
    assert without_times(again.scores).equals(without_times(result.scores)) and list(Path("run/inputs").iterdir())


def test_no_labelled_document_is_used_twice():
    study = load_study(feedback(), CODEBOOK, models="lda", settings={"lda.alpha": "labels"}, calibrate=50)
    dataset = Dataset.prepared(study.datasets[0], study)
    parts = [labels.rows.tolist() for labels in (dataset.tuning, dataset.calibration, dataset.scored)]
    assert list(map(len, parts)) == [72, 50, 118] and sorted(row for part in parts for row in part) == list(range(240))
    alpha = dataset.settings_for("lda", {"alpha": "labels"})["alpha"]
    counts = feedback().labels[parts[0]].value_counts() + 0.5
    assert alpha["price"] / alpha["login"] == pytest.approx(counts["price"] / counts["login"])


def test_the_scored_labels_steer_nothing():
    frame, options = feedback(), {"models": "seededbtm", "tune": "macro_f1", "calibrate": 40, "repeats": 1}
    study = load_study(frame, CODEBOOK, **options)
    spoilt = frame.copy()
    spoilt.loc[Dataset.prepared(study.datasets[0], study).scored.rows, "labels"] = "ads"
    first, second = (topicbench.compare(own, CODEBOOK, **options).assignments() for own in (frame, spoilt))
    assert first.equals(second)


@pytest.mark.parametrize("objective", ["objective", "heldout", "npmi", "size_error"])
def test_each_objective_prefers_a_sane_prior(objective):
    models = [{"model": "lda", "grid": {"beta": [1000.0, 0.1]}, "settings": {"iterations": 100}}, "keyword"]
    result = topicbench.compare(feedback(), CODEBOOK, study={"models": models}, tune=objective, repeats=1)
    dataset = result.findings.datasets[0]
    assert dataset.models["lda"].settings["beta"] == 0.1 and bool(dataset.spent) == (objective == "size_error")


def test_calibration_mends_a_model_and_is_stored_with_it():
    frame = feedback(600)
    options = {"models": "seededbtm,supervised", "settings": {"seededbtm.threshold": 1}, "repeats": 1}
    plain, calibrated = (topicbench.compare(frame, CODEBOOK, **options, calibrate=n) for n in (0, 100))
    before, after = (result.findings.overall["seededbtm"]["macro_f1"].mean for result in (plain, calibrated))
    assert before < 0.95 < after
    assert calibrated.apply(frame[["text"]]).documents.topics.tolist() == calibrated.assignments().topics.tolist()
    assert plain.findings.overall["supervised"]["macro_f1"].mean > before and plain.winner == "seededbtm"
    assert "supervised (read the labels)" in str(plain)


def test_the_supervised_reference_never_sees_the_document_that_it_scores():
    frame = feedback(400).assign(labels=feedback(400, seed=1).labels)
    found = topicbench.compare(frame, CODEBOOK, models="keyword", supervised=True, repeats=1).findings.overall
    assert found["supervised"]["macro_ap"].mean < 0.42


def test_the_thesis_protocol(tmp_path):
    study = load_study(dataset_folder(tmp_path / "data"), study="thesis")
    assert study.variant("btm-r").settings["iterations"] == 20_000 and study.variant("corex").settings["restarts"] == 5
    assert study.variant("seededlda-guidedlda").grid == {
        "alpha_sum": [1, 10, 30, 50],
        "beta": [0.001, 0.01, 0.1],
        "pi": [0.15, 0.5, 0.85],
    }
    result = topicbench.compare("data", study="thesis", models="dflda,dflda-asymmetric,corex", iterations=10, repeats=1)
    assert "**α·K" in result.tables["settings"].markdown() and len(result.findings.datasets[0].sweeps[0].points) == 7


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("repeets = 3", "repeets: there is no such key"),
        ("repeats = 'many'", "repeats"),
        ("[text]\nnormalise = 'roots'", "text: normalise"),
        ("tune = 'vibes'", "tune: Unknown objective"),
        (
            "[[models]]\nmodel = 'lda'\n[[models]]\nmodel = 'corex'\nsettings = {strength = 0}",
            r"models\[2\]: corex.strength",
        ),
        ("[[models]]\nmodel = 'lda'\ngrid = {beta = [0.1, 1]}", "tune must name"),
        (
            f"tune = 'npmi'\n[[models]]\nmodel = 'lda'\ngrid = {{beta = {[1] * 40}, alpha = {[1] * 40}}}",
            "1,600 settings in one grid",
        ),
        ("models = ['lda', 'lda']", "two are called 'lda'"),
        ("models = 3", "models"),
        ("[[models]]\nmodel = 'lda'\nsettings = 3", "settings"),
        ("[[models]]\nname = '../x'\nmodel = 'lda'", r"models\[1\].name"),
        ("repeats = ", "not valid TOML"),
    ],
)
def test_errors_name_the_key(content, said):
    Path("study.toml").write_text(content)
    with pytest.raises(InputError, match=f"study.toml.*{said}"):
        load_study("study.toml", iterations=5)
