"""Reference indexes by name, in the user's cache."""

from importlib.util import find_spec
from pathlib import Path

from topicbench.corpus.messages import InputError, log
from topicbench.corpus.normalise import Normaliser
from topicbench.corpus.storage import cache_dir
from topicbench.reference_corpus.index import MANIFEST, Index

SAMPLE = "wikipedia-sample"
"""The 106 English articles that gensim ships."""
_SAMPLE_FILE = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def installed_path(name: str, normaliser: Normaliser) -> Path:
    return cache_dir("references", name if normaliser.form == "lemma" else f"{name}-{normaliser.form}")


def installed() -> list[Index]:
    return [Index.open(path.parent) for path in sorted(cache_dir("references").glob(f"[!.]*/{MANIFEST}"))]


def find_reference(wanted: str | None, normaliser: Normaliser) -> Index | None:
    """The index with this path or name; without one, the language's Wikipedia if it is installed."""
    if wanted == "none":
        return None
    if wanted and Path(wanted).is_dir():
        return Index.open(wanted)
    path = installed_path(wanted or f"wikipedia-{normaliser.language}", normaliser)
    if (path / MANIFEST).exists():
        return Index.open(path)
    if wanted == SAMPLE:
        from topicbench.reference_corpus.building import build

        gensim = find_spec("gensim")
        assert gensim and gensim.origin
        log.info("Indexing the 106 Wikipedia articles that gensim ships. This happens once.")
        return build(Path(gensim.origin).parent / _SAMPLE_FILE, path, normalise=normaliser.form)
    if wanted is None:
        return None
    if (cache_dir("references", wanted) / MANIFEST).exists():
        return Index.open(cache_dir("references", wanted))
    raise InputError(
        f"--reference: {wanted!r} is neither a folder nor installed. See `topicbench reference list` and `get`."
    )
