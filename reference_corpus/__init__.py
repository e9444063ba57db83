"""Reading Wikipedia and other reference corpora, and the positional index over them."""

from typing import TYPE_CHECKING

from topicbench.corpus.lazy import exports

if TYPE_CHECKING:
    from topicbench.reference_corpus.building import build
    from topicbench.reference_corpus.index import Index
    from topicbench.reference_corpus.wikipedia import get

__all__ = ["Index", "build", "get"]
__getattr__ = exports(__name__, {"Index": "index", "build": "building", "get": "wikipedia"})
