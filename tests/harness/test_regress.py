import json
import shutil
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from support import ROOT, cli, dataset_folder, feedback
from topicbench import InputError, regress
from topicbench.regress.baseline import Baseline, Record
from topicbench.regress.judging import judge

# Each fault wraps `fit` in a copy of corextopic.
FAULTS = {
    "seeds ignored": ("regressed", "options['anchors'] = None\n    fit(self, X, **options)"),
    "topics shifted by one": (
        "regressed",
        "options['anchors'] = options['anchors'][1:] + options['anchors'][:1]\n    fit(self, X, **options)",
    ),
    "rows shuffled": ("regressed", "fit(self, X[np.random.permutation(X.shape[0])], **options)"),
    "NaN output": ("newly failing", "fit(self, X, **options)\n    self.p_y_given_x[0] = np.nan"),
    "a renamed argument": ("newly failing", "(lambda anchor_words: None)(**options)"),
    "an import error": ("newly failing", "pass\nimport no_such_module"),
}


def faulty_copy(folder, fault):
    shutil.copytree(next(iter(find_spec("corextopic").submodule_search_locations)), folder / "corextopic")
    with (folder / "corextopic" / "corextopic.py").open("a") as source:
        source.write(
            f"\nfit = Corex.fit\ndef faulty(self, X, **options):\n    {FAULTS[fault][1]}\nCorex.fit = faulty\n"
        )
    return folder


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    path = tmp_path_factory.mktemp("regress") / "baseline.json"
    cli("regress", "record", "--out", path, "--models", "corex", "--repeats", 5)
    return path


def test_nothing_changed(baseline):
    done = cli("regress", "check", baseline, "--json", "a.json", "--junit", "a.xml", "--markdown", "a.md")
    assert "Passed: 3 identical" in done.stdout and Path("a.md").read_text().strip() == done.stdout.strip()
    report = json.loads(Path("a.json").read_text())
    assert report["passed"] and "gensim" in report["not_covered"] and not report["times"]
    assert len(ElementTree.parse("a.xml").findall(".//testcase")) == 3
    regress.assert_no_regression(baseline, seed=1)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(baseline, fault, tmp_path):
    cli("regress", "check", baseline, "--junit", "a.xml", status=1, PYTHONPATH=str(faulty_copy(tmp_path, fault)))
    assert ElementTree.parse("a.xml").find(".//failure").get("message").startswith(FAULTS[fault][0])


def test_upgrade_to_a_local_source_folder(tmp_path, empty_cache):
    source = faulty_copy(tmp_path / "source", "topics shifted by one")
    (source / "pyproject.toml").write_text('[project]\nname = "corextopic"\nversion = "9.9"\n')
    done = cli("regress", "upgrade", "corextopic", "installed", source, "--repeats", 3, status=1)
    for said in ("regressed", "→ 9.9", "Time per fit", "topic ads: lost"):
        assert said in done.stdout
    assert sorted(path.name for path in source.iterdir()) == ["corextopic", "pyproject.toml"]


def test_a_baseline_of_own_data_holds_no_document_and_notices_other_data(tmp_path):
    frame = feedback()
    regress.record(dataset_folder(tmp_path / "a" / "data", frame), out="a/baseline.json", models="corex", repeats=2)
    text = Path("a/baseline.json").read_text()
    assert str(tmp_path) not in text and not any(document in text for document in frame.text)
    shutil.move("a", "b")
    regress.assert_no_regression("b/baseline.json")
    dataset_folder(tmp_path / "b" / "data", feedback(seed=1))
    with pytest.raises(AssertionError, match="other data"):
        regress.assert_no_regression("b/baseline.json")
    with pytest.raises(InputError):
        regress.record(out="b/data/documents.csv")


def record(values=(), **more):
    return Record(
        **{
            "dataset": "d",
            "name": "m",
            "library": None,
            "data": "",
            "settings": {},
            "scores": {"macro_f1": list(values)},
        }
        | more
    )


STEADY = np.array([0.5, 0.501, 0.499, 0.5])


@pytest.mark.parametrize(
    ("old", "new", "verdict", "remark"),
    [
        (record(STEADY), record(STEADY), "identical", ""),
        (record(STEADY), record(STEADY - 0.01), "changed within noise", ""),
        (record(STEADY), record([0.2, 0.6, 0.4]), "changed within noise", "too few repeats"),
        (record([0.5]), record([0.1]), "changed within noise", "too few repeats"),
        (record(STEADY), record(STEADY - 0.03), "regressed", ""),
        (record([0.5] * 2), record([0.4] * 2), "regressed", ""),
        (record(STEADY), record(STEADY + 0.03), "improved", ""),
        (record(STEADY), record(failure="boom"), "newly failing", "boom"),
        (record(failure="boom"), record(STEADY), "fixed", "boom"),
        (record(STEADY), record(STEADY, settings={"a": 1}), "not comparable", "other settings"),
    ],
)
def test_verdicts(old, new, verdict, remark):
    (found,) = judge([old], [new]).verdicts
    assert found.verdict == verdict and remark in found.remark


def test_false_alarms_and_power_on_the_real_fits_of_our_baseline():
    rng, records = np.random.default_rng(0), Baseline.read(ROOT / "results" / "baseline.json").records

    def resampled(loss=0.0):
        drawn = []
        for each in records:
            rows = rng.integers(10, size=10)
            scores = {
                name: (np.array(values)[rows] - loss * (each.name == "corex" and name == "macro_f1")).tolist()
                for name, values in each.scores.items()
            }
            drawn.append(each.model_copy(update={"scores": scores}))
        return drawn

    assert np.mean([not judge(resampled(), resampled()).passed for _ in range(200)]) <= 0.05
    assert np.mean([not judge(resampled(), resampled(0.05)).passed for _ in range(200)]) >= 0.95
