"""Sentence embeddings, taught by Seeded BTM and by the codebook. It reads no labels."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from topicbench.adapters.base import Adapter, Job, Output, State, Tags
from topicbench.adapters.seededbtm import SeededBTM
from topicbench.adapters.settings import Setting
from topicbench.corpus.messages import InputError
from topicbench.corpus.storage import file_hash
from topicbench.corpus.values import Corpus

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The log-odds of a topic is a weighted sum; docs/models.md says how the weights were chosen.
_MEANING, _WORDS, _CODEBOOK, _RIVAL, _OFFSET = 10.0, 4.0, 0.6, 2.5, 4.5
_RIDGE = 0.001
_ROUNDS = 2
_MOST_DOCUMENTS = 100_000


class Semantic(Adapter):
    about = "Sentence embeddings with seeds"
    settings = {
        "encoder": Setting(
            None, f"model-hub name or folder; unset is {ENGLISH}, or for other languages {MULTILINGUAL}"
        ),
        "threshold": Setting(0.5, "score above which a document gets the topic", 0.001, 0.999),
    }
    grid = {"threshold": (0.3, 0.5, 0.7)}
    packages = (*SeededBTM.packages, "onnxruntime", "tokenizers", "huggingface-hub")
    extra = "semantic"
    citations = ("reimers2019",)
    free_topics = False
    needs_text = True
    cost = 50.0

    def inputs(self, settings: Mapping[str, Any]) -> list[str]:
        folder = Path(settings["encoder"] or ENGLISH)
        return [file_hash(path) for path in sorted(folder.rglob("model.onnx"))] if folder.is_dir() else []

    def warm_up(self) -> None:
        SeededBTM().warm_up()

    def fit(self, job: Job) -> Output:
        from topicbench.adapters.encoder import load_encoder

        name = job.settings["encoder"] or (ENGLISH if job.corpus.language == "en" else MULTILINGUAL)
        encode, teacher = load_encoder(name), SeededBTM()
        state = dict(teacher.fit(replace(job, settings=teacher.resolved("seededbtm", {}))).state)
        name = str(Path(name).resolve()) if Path(name).is_dir() else name
        size = len(job.corpus.tokens)
        sample = job.corpus.take(np.unique(np.linspace(0, size - 1, min(size, _MOST_DOCUMENTS)).astype(int)))
        vectors, by_words = encode(sample.texts, keep=True), teacher.tag(state, sample).scores

        # How much nearer a document is to one codebook entry than to the others, standardised.
        entries = encode(
            [
                f"{topic.replace('_', ' ')}: {', '.join(words)}"
                for topic, words in zip(job.seeds.names, job.seeds.entries, strict=True)
            ]
        )
        entries = (entries - entries.mean(axis=0) * (len(entries) > 1)).T
        entries /= (vectors @ entries).std(axis=0).clip(0.01)
        centre = state["centre"] = vectors.mean(axis=0)
        state["cut"] = np.array(job.settings["threshold"])
        state |= {"entries": np.vstack([entries, -centre @ entries]), "encoder": np.array([name, encode.identity])}

        # A ridge regression from embeddings to the current beliefs gives the next beliefs.
        centred = vectors - centre
        gram = (centred.T @ centred).astype(float) / len(centred) + _RIDGE * np.eye(len(centre))
        beliefs = by_words
        for _ in range(_ROUNDS):
            weights = np.linalg.solve(gram, centred.T @ beliefs / len(centred))
            weights = np.vstack([weights, beliefs.mean(axis=0) - centre @ weights])
            # Small topics are shrunk most, so scale up by how low their own documents come out.
            typical = (_affine(vectors, weights) * beliefs).sum(axis=0) / beliefs.sum(axis=0).clip(1e-9)
            state["meaning"] = weights / np.sqrt(typical.clip(1e-3))
            beliefs = self._tags(state, vectors, by_words).scores

        # Top words: frequent in the topic's documents, and more so than elsewhere.
        present = sample.tokens.presence(job.n_words)
        inside = present.T @ beliefs / beliefs.sum(axis=0).clip(1e-9) + 1e-12
        words = (inside * np.log(inside / (np.asarray(present.mean(axis=0)).T + 1e-12))).clip(0)
        return Output(words, state, self._tags(state, vectors, by_words) if len(vectors) == size else None)

    def tag(self, state: State, corpus: Corpus) -> Tags:
        return self._tags(state, _vectors(state, corpus), SeededBTM().tag(state, corpus).scores)

    def features(self, state: State, corpus: Corpus) -> np.ndarray:
        return _vectors(state, corpus) - state["centre"]

    def _tags(self, state: State, vectors: np.ndarray, by_words: np.ndarray) -> Tags:
        scores = expit(log_odds := _log_odds(state, vectors, by_words)).astype(np.float32)
        return Tags(scores, scores > state["cut"], log_odds)


def _vectors(state: State, corpus: Corpus) -> np.ndarray:
    from topicbench.adapters.encoder import load_encoder

    name, identity = state["encoder"].tolist()
    encode = load_encoder(name)
    if encode.identity != identity:
        raise InputError(f"The encoder {name!r} is not the one that the model was fitted with. Restore it, or refit.")
    return encode(corpus.texts)


def _affine(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return vectors @ weights[:-1] + weights[-1]


def _log_odds(state: State, vectors: np.ndarray, by_words: np.ndarray) -> np.ndarray:
    meaning = _affine(vectors, state["meaning"])
    second, best = np.sort(np.pad(meaning, ((0, 0), (1, 0))), axis=1)[:, -2:].T
    rival = np.where(meaning == best[:, None], second[:, None], best[:, None])
    return (
        _MEANING * meaning
        + _WORDS * by_words
        + _CODEBOOK * _affine(vectors, state["entries"])
        - _RIVAL * rival
        - _OFFSET
    )
