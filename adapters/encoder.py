"""Sentence embeddings on the ONNX runtime, cached by content."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from filelock import FileLock

from topicbench.corpus.storage import atomic, cache_dir, digest, file_hash

_LONGEST = 256
_TOKENS_PER_BATCH = 1024
_SHARD = 20_000


class Encoder:
    """A model-hub name or a folder with `tokenizer.json` and `onnx/model.onnx` (or `model.onnx`).

    Token vectors are averaged, unless a folder's `1_Pooling/config.json` asks for the first token.
    """

    def __init__(self, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        model, vocabulary = _files(name)
        self.identity = digest(file_hash(model), file_hash(vocabulary))
        pooling = vocabulary.parent / "1_Pooling" / "config.json"
        self._first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_LONGEST)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        self._folder = cache_dir("embeddings", self.identity)
        self._last: tuple[np.ndarray, np.ndarray] = np.zeros(0, "S16"), np.zeros(0)

    def __call__(self, texts: Sequence[str], *, keep: bool = False) -> np.ndarray:
        """One unit vector for each text. With `keep`, new vectors are added to the cache."""
        keys = np.array(
            [hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts], "S16"
        )
        keys, examples, back = np.unique(keys, return_index=True, return_inverse=True)
        if np.array_equal(keys, self._last[0]) and not keep:  # calibration asks for what was just tagged
            return self._last[1][back].astype(np.float32)
        vectors = np.empty((len(keys), self._compute(["word"]).shape[1]), np.float16)
        missing = np.ones(len(keys), bool)
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):  # repeats of one fit wait for the first, instead of redoing its work
            for path in self._folder.glob("[!.]*.npz"):
                with np.load(path) as shard:
                    at = np.searchsorted(keys, stored := shard["keys"]).clip(max=len(keys) - 1)
                    if (found := keys[at] == stored).any():
                        vectors[at[found]], missing[at[found]] = shard["vectors"][found], False
            todo = np.flatnonzero(missing)
            for start in range(0, len(todo), _SHARD):
                rows = todo[start : start + _SHARD]
                vectors[rows] = self._compute([texts[i] for i in examples[rows]])
                if keep:
                    with atomic(self._folder / f"{digest(keys[rows].view(np.uint8))}.npz") as path:
                        np.savez(path, keys=keys[rows], vectors=vectors[rows])
        self._last = keys, vectors
        return vectors[back].astype(np.float32)

    def _compute(self, texts: list[str]) -> np.ndarray:
        """Texts of equal length go through together, so that no time is spent on padding."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
        order = sorted(range(len(texts)), key=lambda i: len(tokens[i]))
        pooled = []
        for length, group in groupby(order, key=lambda i: len(tokens[i])):
            ids = np.array([tokens[i] for i in group], np.int64)
            for batch in np.array_split(ids, min(len(ids), 1 + len(ids) * length // _TOKENS_PER_BATCH)):
                given = {
                    "input_ids": batch,
                    "attention_mask": np.ones_like(batch),
                    "token_type_ids": np.zeros_like(batch),
                }
                needed = {need.name: given[need.name] for need in self._session.get_inputs()}
                states = self._session.run(None, needed)[0]
                pooled.append(states[:, 0] if self._first_token else states.mean(axis=1))
        vectors = np.concatenate(pooled)[np.argsort(order)]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def load_encoder(name: str) -> Encoder:
    return Encoder(name)


def _files(name: str) -> tuple[Path, Path]:
    folder = Path(name)
    if folder.is_dir():
        nested = folder / "onnx" / "model.onnx"
        return nested if nested.exists() else folder / "model.onnx", folder / "tokenizer.json"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetch(file: str) -> Path:
        cached = try_to_load_from_cache(name, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))

    try:
        return fetch("onnx/model.onnx"), fetch("tokenizer.json")
    except (OSError, ValueError) as error:
        raise RuntimeError(
            f"The encoder {name!r} is no folder, and its onnx/model.onnx could not be downloaded. "
            f"Name another with --set semantic.encoder=NAME. ({type(error).__name__})"
        ) from error
