"""The reference index: building it, scoring beside gensim, and agreement with people's ratings."""

import csv
import tempfile
from pathlib import Path

import numpy as np

import topicbench
from benchmarks.common import DATA, command, header, row, seconds
from topicbench.corpus.normalise import Encoder, Normaliser
from topicbench.metrics import coherence
from topicbench.metrics.topic_coherence import WINDOWS
from topicbench.reference_corpus import Index
from topicbench.reference_corpus.articles import read_articles


def _beside_gensim(index: Index, topics: list[list[str]]) -> None:
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    encoder = Encoder(Normaliser())
    tokens = encoder.encode(
        article.text for path in sorted((DATA / "wikipedia").iterdir()) for article in read_articles(path)
    )
    words = np.array(list(encoder.numbers), object)
    texts = [document.tolist() for document in np.split(words[tokens.ids], tokens.offsets[1:-1])]
    dictionary = Dictionary(texts)
    ours = seconds(lambda: coherence(topics, index, "c_npmi"), 5)
    theirs = seconds(
        CoherenceModel(topics=topics, texts=texts, dictionary=dictionary, coherence="c_npmi", processes=1).get_coherence
    )
    header("160 topics of 10 words, c_npmi", "Ours (s)", "gensim (s)", "Ratio")
    row("one thread", ours, theirs, f"{theirs / ours:,.0f}×")


def main() -> None:
    with (DATA / "ratings" / "lau2016.tsv").open() as file:
        rated = [line for line in csv.DictReader(file, delimiter="\t") if line["domain"] == "wiki"]
    topics = [line["topic"].split()[:10] for line in rated]
    with tempfile.TemporaryDirectory() as folder:
        header("Text", "Build (s)", "Peak (MB)", "On disk (MB)", "Open (ms)")
        for copies in (10, 1):
            out = Path(folder, "index")
            cost = command("reference", "build", *[DATA / "wikipedia"] * copies, "--out", out)
            size = sum(path.stat().st_size for path in out.iterdir()) / 1e6
            row(
                f"{Index.open(out).facts['tokens']:,} tokens",
                *cost,
                size,
                1e3 * seconds(lambda out=out: Index.open(out), 5),
            )
        scores = topicbench.score_topics(topics, reference=out, measures=list(WINDOWS))
        header("Measure", f"Pearson's r with the ratings of {len(rated)} topics")
        for measure in (*WINDOWS, "gtm_local"):
            row(measure, float(np.corrcoef(scores[measure], [float(line["top-10"]) for line in rated])[0, 1]))
        _beside_gensim(Index.open(out), [words.split(", ") for words in scores.words[:160]])
