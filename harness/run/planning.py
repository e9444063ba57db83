"""Which models run on which dataset, and what their topics are scored against."""

from pathlib import Path

from topicbench.analysis.topic_scores import TopicScorer, check_search, default_search
from topicbench.corpus.messages import InputError, listed, notice
from topicbench.reference_corpus.index import Index
from topicbench.reference_corpus.installed import find_reference
from topicbench.run.dataset import Dataset, text_settings
from topicbench.run.tuning import Entry
from topicbench.studies.schema import DatasetSpec, Study


def reference_of(spec: DatasetSpec, study: Study) -> Index | None:
    """The dataset's reference, checked against its normaliser and against the study's search."""
    normaliser = text_settings(spec).normaliser
    index = find_reference(spec.reference, normaliser)
    if index:
        index.require(normaliser)
    check_search(study.search, index)
    return index


def settle_reference(spec: DatasetSpec, index: Index | None) -> None:
    """Write the default reference into the dataset's keys, so that its study repeats after another is installed."""
    if spec.reference is None and index is None:
        form = "" if spec.normalise == "lemma" else f" --normalise {spec.normalise}"
        notice(
            "No reference corpus is installed, so coherence is counted on the documents themselves (npmi_corpus). "
            f"For Wikipedia's: topicbench reference get wikipedia-{spec.language or 'en'}{form}"
        )
    spec.reference = spec.reference or (index.facts["name"] if index else "none")


def topic_scorer(dataset: Dataset, study: Study, reference: Index | None, snapshots: Path | None) -> TopicScorer:
    if study.scores and not reference:
        raise InputError(f"{dataset.name}: the scores {listed(study.scores)} need a --reference.")
    return TopicScorer(
        dataset.normaliser,
        reference,
        study.search or default_search(reference),
        dataset.corpus,
        study.scores,
        snapshots,
    )


def planned(study: Study) -> tuple[list[Dataset], list[Entry]]:
    """The datasets, read and cleaned, and each with the models that can run on it."""
    datasets = [Dataset.prepared(spec, study) for spec in study.datasets]
    return datasets, [entry for dataset in datasets for entry in _entries_of(dataset, study)]


def _entries_of(dataset: Dataset, study: Study) -> list[Entry]:
    entries = []
    for variant in study.models:
        if variant.adapter.seeded and not dataset.codebook:
            if not study.models_by_default:
                raise InputError(f"{variant.name} needs a codebook for {dataset.name}. Give --seeds.")
        elif variant.prior_from_labels and not (dataset.tuning and dataset.codebook):
            notice(f"{dataset.name}: {variant.name} is left out, since its prior needs labels and a codebook.")
        else:
            entries.append(Entry(dataset, variant))
    seeds = dataset.seeds
    shared = sorted(
        {
            dataset.corpus.vocabulary[w]
            for words, own in zip(seeds.words, seeds.unshared(), strict=True)
            for w in {*words} - {*own}
        }
    )
    unable = [entry.variant.name for entry in entries if not entry.variant.adapter.overlapping_seeds]
    if shared and unable:
        notice(
            f"{dataset.name}: {listed(shared)} seed several topics. {', '.join(unable)} cannot do that, and treat "
            "them as ordinary words."
        )
    return entries
