"""Coherence, Google Titles Match, and scores of overlapping clusterings. Each stands alone."""

from typing import TYPE_CHECKING

from topicbench.corpus.lazy import exports

if TYPE_CHECKING:
    from topicbench.metrics.extended_bcubed import bcubed
    from topicbench.metrics.gtm import titles_match
    from topicbench.metrics.mcdaid import overlapping_nmi
    from topicbench.metrics.sampled_nmi import stochastic_nmi
    from topicbench.metrics.topic_coherence import coherence, coverage, diversity

__all__ = ["bcubed", "coherence", "coverage", "diversity", "overlapping_nmi", "stochastic_nmi", "titles_match"]
__getattr__ = exports(
    __name__,
    {
        "bcubed": "extended_bcubed",
        "overlapping_nmi": "mcdaid",
        "stochastic_nmi": "sampled_nmi",
        "titles_match": "gtm",
        **dict.fromkeys(("coherence", "coverage", "diversity"), "topic_coherence"),
    },
)
