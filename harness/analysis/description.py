"""What a dataset and a model's topics look like: counts, sizes and comments to quote."""

import re
from collections.abc import Collection

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.analysis.sizes import corrected_sizes
from topicbench.analysis.tagger import Tagger
from topicbench.corpus.labels import NONE
from topicbench.corpus.values import largest
from topicbench.findings import DatasetFindings, Quote, TopicFindings
from topicbench.run.dataset import Dataset

_QUOTED_CHARACTERS = 280
_QUOTES = 3
_MOST_QUOTED_TOPICS = 100


def describe_dataset(dataset: Dataset) -> DatasetFindings:
    corpus, labels = dataset.corpus, dataset.documents.labels
    words, ids = corpus.vocabulary, corpus.tokens.ids.astype(np.int64)
    owners = corpus.tokens.owners()
    pairs, counts = np.unique((ids[:-1] * len(words) + ids[1:])[owners[:-1] == owners[1:]], return_counts=True)
    lengths = np.fromiter(map(len, corpus.texts), np.int64, len(corpus.texts))
    shares: dict[str, float] = {}
    examples = []
    if labels:
        names = [*dataset.codebook, *(name for name in labels.names if name not in dataset.codebook)]
        shares = dict(zip(names, labels.columns(names).mean(axis=0).tolist(), strict=True))
        short = np.flatnonzero(labels.matrix.any(axis=1) & (lengths[labels.rows] <= 160))
        examples = [_quote(dataset, row, ()) for row in np.random.default_rng(0).permutation(labels.rows[short])[:6]]
    return DatasetFindings(
        name=dataset.name,
        note=dataset.note,
        documents=len(lengths),
        set_aside=len(lengths) - len(corpus.usable),
        scored=len(dataset.scored or ()),
        spent=len(dataset.tuning or ()) + len(dataset.calibration or ()),
        codebook=dataset.codebook,
        seed_words={
            name: [words[w] for w in own] for name, own in zip(dataset.seeds.names, dataset.seeds.words, strict=True)
        },
        label_shares=shares,
        lengths=np.bincount(np.minimum(lengths // 10, 50), minlength=51).tolist(),
        top_words=[(words[w], int(corpus.frequencies[w])) for w in largest(corpus.frequencies, 10)],
        top_pairs=[
            (" ".join(words[w] for w in divmod(pairs[i], len(words))), int(counts[i])) for i in largest(counts, 10)
        ],
        examples=examples,
    )


def describe_topics(dataset: Dataset, tagger: Tagger, tags: Tags) -> list[TopicFindings]:
    labels, shares = dataset.scored, tags.assigned.mean(axis=0)
    lengths = dataset.corpus.tokens.lengths
    ordinary = lengths <= np.quantile(lengths[dataset.corpus.usable], 0.75)  # long comments score high on everything
    found = []
    for k, (name, position) in enumerate(zip(tagger.topics, tagger.positions, strict=True)):
        words = tagger.fit.words[position] if position >= 0 else []
        topic = TopicFindings(name=name, words=words[:10], tagged=shares[k])
        assigned, order = tags.assigned[:, k], tags.order[:, k]
        chosen = {"typical": _ranked(np.flatnonzero(assigned & ordinary), order)}
        if labels and name in dataset.codebook and (truth := labels.columns([name])[:, 0]).any():
            said = assigned[labels.rows]
            topic.precision = float(truth[said].mean()) if said.any() else None
            topic.recall = float(said[truth].mean())
            topic.size = tuple(corrected_sizes(shares[k : k + 1], truth[:, None], said[:, None])[:, 0].tolist())
            chosen["wrongly_tagged"] = _ranked(labels.rows[said & ~truth], order)
            chosen["missed"] = labels.rows[truth & ~said][: 10 * _QUOTES]
        seeds = [dataset.corpus.vocabulary[w] for w in dataset.seeds.words[k]] if name in dataset.codebook else []
        evidence = {part for word in (*words[:10], *seeds) for part in word.split()}
        for kind, rows in chosen.items() if k < _MOST_QUOTED_TOPICS else ():
            distinct = list({dataset.corpus.texts[row]: row for row in rows.tolist()}.values())
            setattr(topic, kind, [_quote(dataset, row, evidence) for row in distinct[:_QUOTES]])
        found.append(topic)
    return found


def _ranked(rows: np.ndarray, order: np.ndarray) -> np.ndarray:
    return rows[largest(order[rows], 10 * _QUOTES)]


def _quote(dataset: Dataset, row: int, evidence: Collection[str]) -> Quote:
    text = dataset.corpus.texts[row]
    text = text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…"
    pieces, end = [], 0
    for word in re.finditer(r"[^\s.,;:!?()\"“”/]+", text):
        if any(token in evidence for token in dataset.normaliser(word[0])):
            pieces += [text[end : word.start()], word[0]]
            end = word.end()
    labels, names = dataset.documents.labels, []
    if labels and (i := np.searchsorted(labels.rows, row)) < len(labels) and labels.rows[i] == row:
        names = [name for name, has in zip(labels.names, labels.matrix[i], strict=True) if has] or [NONE]
    return Quote(pieces=[*pieces, text[end:]], labels=names)
