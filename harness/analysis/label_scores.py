"""Scoring tags against labels, with the replicates that intervals need."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.analysis.catalogue import LABEL_METRICS
from topicbench.corpus.values import Labels
from topicbench.metrics.classification import classification_replicates
from topicbench.metrics.extended_bcubed import bcubed_replicates
from topicbench.metrics.mcdaid import onmi_replicates
from topicbench.metrics.pairing import Pairing

GROUPS = 20
_BCUBED = ("bcubed_precision", "bcubed_recall", "bcubed_f1")


class LabelScorer:
    """Each score comes on all labelled documents, then without each of 20 random groups of them.

    That is a jackknife. A bootstrap would repeat documents, and a document agrees with its own copy, which
    raises BCubed and NMI.
    """

    def __init__(
        self,
        labels: Labels,
        topics: Sequence[str],
        seed: int,
        *,
        intervals: bool = True,
        wanted: Collection[str] = LABEL_METRICS,
    ) -> None:
        self.labels, self.topics, self.seed, self.wanted = labels, topics, seed, wanted
        self.n_groups = min(GROUPS, len(labels)) if intervals and len(labels) > 1 else 0
        self.groups = np.random.default_rng([seed, 1]).permutation(len(labels)) % max(self.n_groups, 1)

    @cached_property
    def truth(self) -> np.ndarray:
        return self.labels.columns(self.topics)

    def __call__(self, tags: Tags) -> dict[str, np.ndarray]:
        """Scores of tags for all input rows, whose first columns are the codebook's topics."""
        return self.of_labelled(tags[self.labels.rows])

    def of_labelled(self, tags: Tags) -> dict[str, np.ndarray]:
        scores = {}
        if self.truth.any():
            named = tags[:, : len(self.topics)]
            scores = classification_replicates(self.truth, named.assigned, named.order, self.groups, self.n_groups)
        return {
            name: values for name, values in (scores | self._clustering(tags.assigned)).items() if name in self.wanted
        }

    def _clustering(self, assigned: np.ndarray) -> dict[str, np.ndarray]:
        labels, wanted = self.labels.matrix, self.wanted
        if not labels.any():
            return {}
        pairing = Pairing.of(labels, assigned, self.groups if self.n_groups else None)
        scores = {"onmi": onmi_replicates(pairing)} if "onmi" in wanted else {}
        if "nmi_s" in wanted:
            from topicbench.metrics.sampled_nmi import nmi_replicates

            scores["nmi_s"] = nmi_replicates(pairing, self.seed)
        if any(name in wanted for name in _BCUBED):
            scores |= dict(zip(_BCUBED, bcubed_replicates(pairing), strict=True))
        return scores

    def reference_points(self) -> dict[str, dict[str, float]]:
        """What three predictions that read no text score on these labels."""
        plain = LabelScorer(self.labels, self.topics, self.seed, intervals=False)
        names = [*self.topics, *(name for name in self.labels.names if name not in self.topics)]
        perfect = self.labels.columns(names)
        largest = np.zeros_like(perfect)
        largest[:, (self.truth if self.truth.any() else perfect).sum(axis=0).argmax()] = True
        shuffled = np.random.default_rng([self.seed, 2]).permutation(perfect)
        return {
            name: {
                metric: float(values[0])
                for metric, values in plain.of_labelled(Tags(assigned.astype(np.float32), assigned)).items()
            }
            for name, assigned in (("one cluster", largest), ("random", shuffled), ("perfect", perfect))
        }
