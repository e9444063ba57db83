"""`seeds suggest`: further seeds, themes that a codebook lacks, or a first codebook."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from topicbench.adapters.fit import Fit, fit_model
from topicbench.adapters.registry import adapter_for
from topicbench.analysis.seed_check import cleaned, one_dataset
from topicbench.corpus.cells import key
from topicbench.corpus.codebook import Codebook, codebook_csv
from topicbench.corpus.messages import InputError
from topicbench.corpus.normalise import Encoder
from topicbench.corpus.storage import write_bytes
from topicbench.corpus.values import Corpus, SeedSets, largest
from topicbench.studies.inputs import FILE_KEYS

_MOST_DOCUMENTS = 100_000
_MOST_WORDS = 100
"""Of one document, so that a long one does not make the pairs of words quadratic."""
_FURTHER_WORDS, _THEME_WORDS = 5, 6
_LEAST_EVIDENCE = 0.3
_STRONG = 4.0
"""A pair's log-likelihood ratio from which it is not chance (p about 0.005)."""


@dataclass(frozen=True)
class Suggestions:
    """`codebook` is the old one with the further `words` and the new `themes`, which are DataFrames."""

    codebook: Codebook
    words: Any
    themes: Any


def suggest_seeds(
    documents: Any, seeds: Any = None, *, topics: int = 12, out: str | Path | None = None, **options: Any
) -> Suggestions:
    """Propose up to `topics` new themes. The other options are the text options of `topicbench.compare`."""
    import pandas as pd

    spec = one_dataset(documents, seeds, **options)
    inputs = [getattr(spec, name) for name in FILE_KEYS if isinstance(getattr(spec, name), str)]
    if out is not None and (Path(out).suffix.lower() != ".csv" or str(Path(out).resolve()) in inputs):
        raise InputError(f"--out {out}: name a .csv file that is not one of the inputs.")
    codebook, whole, sets, normaliser = cleaned(spec)
    corpus, sets = _sample(whole), sets.for_fitting()
    themes = _missing_themes(corpus, sets, topics) if codebook else _draft(corpus, topics)
    further = _further_words(corpus, sets) if sets else {}

    # A stem or lemma need not clean to itself, so each word is written in a form that the documents have.
    encoder, forms = Encoder(normaliser), dict[str, str]()
    encoder.encode(corpus.texts)
    for form in sorted(
        {word for chunk in encoder for word in normaliser.words(chunk)}, key=lambda word: (len(word), word)
    ):
        forms.setdefault(normaliser.reduce(form), form)

    def written(words: list[int]) -> list[str]:
        terms = [corpus.vocabulary[word] for word in words]
        return [term if normaliser(term) == [term] else forms.get(term, term) for term in terms]

    grown = {topic: entries + written(further.get(topic, [])) for topic, entries in codebook.items()}
    present = whole.tokens.presence(len(whole.vocabulary)).tocsc()
    rows = []
    for words in themes:
        name = "_".join(written(words[:2]))
        while key(name) in {*map(key, grown), "id", "topics"}:
            name += "_new"
        grown[name] = written(words)
        rows.append((name, int(np.count_nonzero(present[:, words].sum(axis=1))), ", ".join(grown[name])))
    if out is not None:
        write_bytes(Path(out), codebook_csv(grown))
    added = [(topic, ", ".join(grown[topic][len(entries) :])) for topic, entries in codebook.items()]
    return Suggestions(
        grown,
        pd.DataFrame(added, columns=["topic", "words"]),
        pd.DataFrame(rows, columns=["theme", "documents", "words"]),
    )


def _sample(corpus: Corpus) -> Corpus:
    corpus = corpus.take(corpus.usable[:: 1 + len(corpus.usable) // _MOST_DOCUMENTS])
    return replace(corpus, tokens=corpus.tokens.where(corpus.tokens.places() < _MOST_WORDS))


def _fitted(model: str, corpus: Corpus, seeds: SeedSets, n_free: int = 0) -> Fit:
    adapter = adapter_for(model)
    return fit_model(adapter, model, corpus, seeds, n_free=n_free, settings=adapter.resolved(model, {}))


def _draft(corpus: Corpus, n_topics: int) -> list[list[int]]:
    """LDA's topics, each by the frequent words that belong to it most."""
    if not n_topics:
        raise InputError("Without a codebook, --topics must be 1 or more.")
    phi = _fitted("lda", corpus, SeedSets(), n_topics).state["phi"]
    scores = phi * (phi / phi.sum(axis=1, keepdims=True)) ** 2 * (phi == phi.max(axis=1, keepdims=True))
    return [words for column in scores.T if (words := largest(column, _THEME_WORDS, 0).tolist())]


def _further_words(corpus: Corpus, seeds: SeedSets) -> dict[str, list[int]]:
    """For each set, the words that Seeded BTM takes as the strongest evidence of it, after its seeds."""
    state = _fitted("seededbtm", corpus, seeds).state
    evidence = -np.expm1(-state["hazards"]) * ~state["seeds"].any(axis=1, keepdims=True)
    strong = (evidence > _LEAST_EVIDENCE) & (evidence == evidence.max(axis=1, keepdims=True))
    scores = strong * evidence * np.log1p(corpus.frequencies)[:, None]
    return {name: largest(scores[:, k], _FURTHER_WORDS, 0).tolist() for k, name in enumerate(seeds.names)}


def _missing_themes(corpus: Corpus, seeds: SeedSets, most: int) -> list[list[int]]:
    """Themes from the comments that have fewer seeds than others of their length.

    A theme begins with a word that such comments often have and that keeps regular company, and takes in that
    word's closest companions. The comments that it reaches then count for less.
    """
    present = corpus.tokens.presence(len(corpus.vocabulary))
    member = seeds.matrix(present.shape[1])
    lengths, frequencies = np.diff(present.indptr), np.bincount(present.indices, minlength=present.shape[1])
    hits, kind = (present @ member > 0).sum(axis=1), np.minimum(lengths, 30)
    usual = np.bincount(kind, hits) / np.bincount(kind).clip(1)
    unexplained = (usual[kind] - hits + 0.01 * (hits == 0)) / np.sqrt(lengths)

    pairs = (present.T @ present).tocoo()
    chance = 1.5 * frequencies[pairs.row] * frequencies[pairs.col] / len(lengths)
    ratios = pairs.data * np.log(pairs.data / chance) - (pairs.data - chance)
    close = (pairs.row != pairs.col) & (pairs.data > np.maximum(chance, 1)) & (ratios > _STRONG)
    company = csr_matrix((ratios[close], (pairs.row[close], pairs.col[close])), pairs.shape)
    appeal = np.sqrt(company.sum(axis=1).A1 / (frequencies + 10) + 0.1) / (frequencies + 5) ** 0.25

    free, themes = member.sum(axis=1) == 0, list[list[int]]()
    while len(themes) < most and (words := largest((present.T @ unexplained) * appeal * free, 1, 0).tolist()):
        closeness = company[words[0]].toarray()[0] * free / np.sqrt(frequencies + 5)
        words += largest(closeness, _THEME_WORDS - 1, 0).tolist()
        free[words] = False
        unexplained[present[:, words].sum(axis=1).A1 > 0] *= 0.3
        themes.append(words)
    return themes
