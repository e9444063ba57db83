"""Scoring the top words of many fits at once: coherence, titles match and diversity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from topicbench.analysis.catalogue import TOP_5
from topicbench.corpus.messages import InputError
from topicbench.corpus.normalise import Normaliser
from topicbench.corpus.values import Corpus
from topicbench.metrics.gtm import titles_match
from topicbench.metrics.topic_coherence import coherence, coverage, diversity
from topicbench.reference_corpus.index import Index

Words = Sequence[Sequence[str]]
"""The ranked words of each of one fit's topics."""

LOCAL_FROM = 5_000
"""A reference with this many titled articles is searched by default."""


def default_search(reference: Index | None) -> str:
    return "local" if reference and reference.facts["titled"] >= LOCAL_FROM else "none"


def check_search(search: str | None, reference: Index | None) -> None:
    if search == "local" and not (reference and reference.facts["titled"]):
        raise InputError("--search local needs a --reference whose articles have titles.")
    if search not in (None, "local", "none"):
        from topicbench.metrics.search.fetcher import fetcher_for

        fetcher_for(str(search))


@dataclass
class TopicScorer:
    """`snapshots` is the folder for search results; `dates` gathers when those that were used were made."""

    normaliser: Normaliser
    reference: Index | None
    search: str = "none"
    corpus: Corpus | None = None
    measures: Sequence[str] = ()
    snapshots: Path | None = None

    def __post_init__(self) -> None:
        self.dates: set[str] = set()
        self.complete = True

    @cached_property
    def _own(self) -> Index:
        assert self.corpus
        return Index.from_numbers(self.corpus.tokens, self.corpus.vocabulary)

    def npmi(self, words: Words) -> float:
        """The mean on the reference, or without one on the documents themselves."""
        values = coherence([topic[:10] for topic in words if len(topic) > 1], self.reference or self._own)
        return float(np.mean(values)) if values else np.nan

    def by_topic(self, topics: Sequence[Sequence[str]]) -> dict[str, list[float]]:
        """Each score for each list of words. NaN is a score that is missing."""
        scores = {"npmi_corpus": coherence(topics, self._own)} if self.corpus else {}
        if self.reference:
            scores |= {measure: coherence(topics, self.reference, measure) for measure in ("npmi", *self.measures)}
            scores["coverage"] = coverage(topics, self.reference)
        if self.search != "none":
            normalised = cache(self.normaliser)
            found = zip(topics, self._titles(topics), strict=True)
            matches = [np.nan if titles is None else titles_match(words, titles, normalised) for words, titles in found]
            scores["gtm_local" if self.search == "local" else "gtm"] = matches
        return scores

    def _titles(self, topics: Sequence[Sequence[str]]) -> Sequence[list[str] | None]:
        if self.search == "local":
            from topicbench.reference_corpus.ranking import top_titles

            assert self.reference
            return top_titles(self.reference, topics)
        from topicbench.metrics.search.snapshots import search_all

        queries = [" ".join(words) for words in topics]
        found = search_all(self.search, queries, self.snapshots)
        self.dates.update(snapshot["date"] for snapshot in found.values())
        self.complete &= all(query in found for query in queries)
        return [found[query]["titles"] if query in found else None for query in queries]

    def __call__(self, fits: Sequence[Words]) -> list[dict[str, float]]:
        """Each fit's means over its topics of two words or more. One missing topic makes a mean missing."""
        cuts = {"": 10, TOP_5: 5}
        distinct = list(
            dict.fromkeys(
                tuple(topic[:size]) for fit in fits for topic in fit for size in cuts.values() if len(topic) > 1
            )
        )
        by_topic = (
            {name: dict(zip(distinct, values, strict=True)) for name, values in self.by_topic(distinct).items()}
            if distinct
            else {}
        )
        results = []
        for fit in fits:
            scores = {"diversity": diversity([topic[:10] for topic in fit])}
            for suffix, size in cuts.items():
                if topics := [tuple(topic[:size]) for topic in fit if len(topic) > 1]:
                    scores |= {
                        name + suffix: float(np.mean([values[topic] for topic in topics]))
                        for name, values in by_topic.items()
                    }
            results.append({name: value for name, value in scores.items() if np.isfinite(value)})
        return results

    def describe_reference(self) -> str:
        if not self.reference:
            return ""
        facts = self.reference.facts
        dates = sorted({source["date"] for source in facts["sources"] if "date" in source})
        return (
            f"{facts['name']} ({facts['documents']:,} articles, {facts['tokens']:,} "
            f"tokens{''.join(f', dump of {date}' for date in dates)})"
        )

    def describe_search(self) -> str:
        if self.search in ("none", "local"):
            return "BM25 search over the reference, which is not Google" if self.search == "local" else ""
        dates = " to ".join(dict.fromkeys([min(self.dates), max(self.dates)])) if self.dates else "no answers"
        return f"{self.search.partition(':')[0]} ({dates})"
