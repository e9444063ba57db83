"""Recording a baseline, and checking against it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from topicbench.adapters.registry import adapter_for, locations
from topicbench.corpus.messages import InputError, notice, unknown
from topicbench.regress.baseline import Baseline, measure
from topicbench.regress.judging import TOLERANCE, Outcome, judge
from topicbench.regress.outputs import markdown
from topicbench.run.manifest import resolved_study
from topicbench.studies.inputs import FILE_KEYS
from topicbench.studies.loading import load_study
from topicbench.studies.schema import Study, split_names

REPEATS = 10
_QUICK = {"iterations": 100, "passes": 3}


def wrapped_models() -> dict[str, str]:
    """The models that wrap an outside library, each with that library."""
    return {name: library for name in locations() if (library := adapter_for(name).library)}


def fixed_study(documents: Any, seeds: Any, default_models: Sequence[str], **options: Any) -> Study:
    """The user's study; or, with no study file, these models with short fits and ten repeats."""
    sources = documents if isinstance(documents, list | tuple) else [documents]
    if options.get("study") is None and not any(
        str(source).lower().endswith(".toml") for source in sources if isinstance(source, str | Path)
    ):
        asked = options.pop("models", None)
        models = [
            {
                "model": name,
                "settings": {
                    key: value
                    for key, value in _QUICK.items()
                    if name in locations() and key in adapter_for(name).settings
                },
            }
            for name in split_names(asked or default_models)
        ]
        options["study"] = {"repeats": REPEATS, "models": models, "models_by_default": asked is None}
    study = load_study(documents, seeds, **options)
    study.sweeps, study.scores, study.search, study.supervised = [], [], "none", False
    for spec in study.datasets:
        spec.reference = "none"
    return study


def record(documents: Any = None, seeds: Any = None, *, out: str | Path, **options: Any) -> Baseline:
    """Run a study and write its baseline. The options are those of `topicbench.compare`.

    The baseline names the input files, relative to itself, and holds none of the documents.
    """
    out = Path(out)
    if out.exists():
        Baseline.read(out)  # refuse to overwrite anything else
    study = fixed_study(documents, seeds, list(wrapped_models()), **options)
    content = resolved_study(study)
    for spec, named in zip(study.datasets, content["datasets"], strict=True):
        for key in named.keys() & FILE_KEYS:
            if not isinstance(getattr(spec, key), str):
                raise InputError(f"A baseline reads its {key} again at each check, so give them as a file.")
            named[key] = Path(os.path.relpath(named[key], out.resolve().parent)).as_posix()
    records = measure(study)
    for each in records:
        if problem := each.unavailable or each.failure:
            notice(f"{each.name} {'is unavailable' if each.unavailable else 'failed'}: {problem}")
    if study.models_by_default:
        records = [each for each in records if not each.unavailable]
        content["models"] = [
            model for model in content["models"] if any(each.name == model["name"] for each in records)
        ]
    baseline = Baseline(study=content, records=records)
    baseline.write(out)
    return baseline


def check(
    baseline: str | Path, *, models: str | Sequence[str] | None = None, tolerance: float = TOLERANCE, **options: Any
) -> Outcome:
    """Fit the baseline's study again, never from a store, and judge the change.

    `options` may give `jobs` or another `seed`.
    """
    path = Path(baseline)
    stored = Baseline.read(path)
    names = [model["name"] for model in stored.study["models"]]
    for name in set(split_names(models or ())) - set(names):
        raise unknown("model of the baseline:", name, names)
    datasets = [
        spec | {key: str(path.resolve().parent / spec[key]) for key in spec.keys() & FILE_KEYS}
        for spec in stored.study["datasets"]
    ]
    records = measure(load_study(study=stored.study | {"datasets": datasets}, models=models, **options))
    outcome = judge(stored.records, records, tolerance)
    judged = {verdict.model for verdict in outcome.verdicts if verdict.verdict != "not comparable"}
    outcome.not_covered = sorted(
        set(wrapped_models().values()) - {each.library for each in records if each.name in judged}
    )
    return outcome


def assert_no_regression(baseline: str | Path, **options: Any) -> None:
    """A baseline as a test in your own suite. It also fails if nothing could be compared.

    def test_topic_models():
        topicbench.regress.assert_no_regression("baseline.json")
    """
    __tracebackhide__ = True
    outcome = check(baseline, **options)
    if not (outcome.passed and outcome.compared):
        raise AssertionError(markdown(outcome))
