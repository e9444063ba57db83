"""The adapter interface. A worker imports this, so it needs only numpy and scipy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from topicbench.adapters.settings import Setting, alpha_vector
from topicbench.corpus.messages import unknown
from topicbench.corpus.values import Corpus, SeedSets, Tokens

State = Mapping[str, np.ndarray]
"""A fitted model as plain arrays."""


@dataclass(frozen=True, eq=False)
class Job:
    """One fit. Every document has a word and every seed set occurs; topics after the seeded ones are free."""

    corpus: Corpus
    seeds: SeedSets
    n_topics: int
    settings: Mapping[str, Any]
    seed: int
    """From 1 to 2**31 - 1."""
    progress: Callable[[float], None] = lambda share: None

    @property
    def n_words(self) -> int:
        return len(self.corpus.vocabulary)

    def alpha(self, more: int = 0) -> np.ndarray:
        """The prior of each topic, and of `more` that the model keeps to itself."""
        return alpha_vector(self.settings, self.seeds.names, self.n_topics + more)


@dataclass(frozen=True, eq=False)
class Tags:
    """Documents × topics: `scores` from 0 to 1, and which topics are `assigned`."""

    scores: np.ndarray
    assigned: np.ndarray
    unclipped: np.ndarray | None = None
    """The same order as `scores` without their ties, for a model whose scores saturate."""

    @property
    def order(self) -> np.ndarray:
        return self.scores if self.unclipped is None else self.unclipped

    def __getitem__(self, rows: Any) -> "Tags":
        return Tags(self.scores[rows], self.assigned[rows], None if self.unclipped is None else self.unclipped[rows])


@dataclass(frozen=True, eq=False)
class Output:
    """What `Adapter.fit` returns."""

    word_weights: np.ndarray
    """Words × topics. Words of weight 0 are not part of the topic."""
    state: State
    tags: Tags | None = None
    """The library's own result for the documents. Without it, they are scored with `Adapter.tag`."""
    trace: Any = field(default_factory=list)
    """Rows of (iteration, objective). Higher is better."""


class Adapter:
    """A model. Subclasses declare what it needs and can do, and write `fit` and `tag`.

    `fit` may run in another environment, so import libraries inside it. `tag` always runs in the main one.
    """

    about: ClassVar[str] = ""
    settings: ClassVar[Mapping[str, Setting]] = {}
    grid: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """The default grid for tuning."""
    packages: ClassVar[tuple[str, ...]] = ()
    """The Python distributions that results depend on, besides numpy and scipy."""
    r_packages: ClassVar[tuple[str, ...]] = ()
    environment: ClassVar[str | None] = None
    """The name of an isolated environment; None is the main one."""
    library: ClassVar[str | None] = None
    """The outside library that it wraps, which regression checks watch."""
    extra: ClassVar[str | None] = None
    """The optional extra that installs its packages."""
    citations: ClassVar[tuple[str, ...]] = ()
    objective: ClassVar[str | None] = None
    """What its trace holds."""
    seeded: ClassVar[bool] = True
    overlapping_seeds: ClassVar[bool] = True
    """Whether a word may seed several topics. If not, use `SeedSets.unshared`."""
    ordered: ClassVar[bool] = True
    """Whether topic k belongs to seed set k. If not, topics are matched to the sets after fitting."""
    free_topics: ClassVar[bool] = True
    needs_text: ClassVar[bool] = False
    compiled: ClassVar[bool] = False
    """Whether it runs our numba kernels, which a tiny fit then compiles beforehand."""
    cost: ClassVar[float] = 1.0
    """Its time per token and sweep relative to `lda`, roughly, so that long fits can start first."""

    def fit(self, job: Job) -> Output:
        raise NotImplementedError

    def tag(self, state: State, corpus: Corpus) -> Tags:
        """Score documents with the model frozen. No document may affect another."""
        raise NotImplementedError

    def log_probabilities(self, state: State, seen: Corpus, hidden: Corpus) -> np.ndarray | None:
        """log p(token | the seen part of its document) for each hidden token, if the model defines it."""
        return None

    def features(self, state: State, corpus: Corpus) -> np.ndarray:
        """The model's own vectors for documents, centred and about 1 long, for calibration to use beside the scores."""
        return np.zeros((len(corpus.tokens), 0), np.float32)

    def inputs(self, settings: Mapping[str, Any]) -> list[str]:
        """Hashes of any files that the settings name, so that a stored fit is not reused after they change."""
        return []

    def warm_up(self) -> None:
        """Import and compile, so that neither counts as fitting."""
        if self.compiled:
            corpus = Corpus(("a", "b", "c"), Tokens.of([[0, 1, 2], [1, 2]]))
            job = Job(corpus, SeedSets(("a", "b"), ((0,), (1,))), 2, self.resolved("", {"iterations": 1}), 1)
            self.tag(self.fit(job).state, corpus)

    def resolved(self, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults with `given` on top, checked."""
        for key in given.keys() - self.settings.keys():
            raise unknown(f"setting of {name}:", key, self.settings)
        return {key: rule.checked(f"{name}.{key}", given.get(key, rule.default)) for key, rule in self.settings.items()}
