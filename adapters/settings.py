"""Settings and their valid ranges, declared as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicbench.corpus.messages import InputError


@dataclass(frozen=True)
class Setting:
    """A number from `low` to `high` or one of `choices`. With neither declared, any text."""

    default: Any
    about: str
    low: float | None = None
    high: float = 1e6
    whole: bool = False
    choices: tuple[str, ...] = ()
    per_topic: bool = False
    """Whether a list, or a table by topic name, may stand for the number."""

    def checked(self, name: str, value: Any) -> Any:
        if self.per_topic and isinstance(value, Mapping) and value:
            return {str(topic): self._number(name, item) for topic, item in value.items()}
        if self.per_topic and isinstance(value, list | tuple) and value:
            return [self._number(name, item) for item in value]
        if isinstance(value, str) and (value in self.choices or (self.low is None and not self.choices)):
            return value
        return None if value is None and self.default is None else self._number(name, value)

    def _number(self, name: str, value: Any) -> float:
        number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
        if not number or self.low is None or not self.low <= value <= self.high or (self.whole and value % 1):
            raise InputError(f"{name} is {value!r}, but must be {self.valid}.")
        return int(value) if self.whole else float(value)

    @property
    def valid(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        forms = [] if self.low is None else [f"{kind} from {self.low:g} to {self.high:g}"]
        forms += ["one such for each topic"] * self.per_topic + [repr(choice) for choice in self.choices]
        return " or ".join(forms) or "text"


def sweeps(default: int | None) -> Setting:
    return Setting(default, "Gibbs sweeps" + ("" if default else "; unset stops when converged"), 1, 1e7, whole=True)


def priors(alpha: float = 0.1, beta: float = 0.01, *, asymmetric: bool = False) -> dict[str, Setting]:
    """The settings of the two Dirichlet priors."""
    choices = ("learn", "labels") if asymmetric else ()
    return {
        "alpha": Setting(alpha, "prior on each topic's share", 1e-6, choices=choices, per_topic=asymmetric),
        "alpha_sum": Setting(None, "if set, alpha is scaled to this sum over the topics (α·K)", 1e-3),
        "beta": Setting(beta, "prior on each word's share of a topic", 1e-6),
    }


PRIOR_GRID: dict[str, Sequence[Any]] = {"alpha": (0.02, 0.1, 0.5), "beta": (0.001, 0.01, 0.1)}
SEED_GRID: dict[str, Sequence[Any]] = {"alpha": PRIOR_GRID["alpha"], "seed_weight": (0.1, 1.0, 10.0)}
SEED_WEIGHT = Setting(1.0, "prior of a seed word in its topic, as a multiple of its frequency", 1e-3, 1e3)


def alpha_vector(settings: Mapping[str, Any], names: Sequence[str], n_topics: int) -> np.ndarray:
    """One alpha for each topic. A topic that a table of alphas does not name gets their mean."""
    given = settings["alpha"]
    if isinstance(given, Mapping):
        mean = np.mean(list(given.values()))
        named = [*names, *(f"free {k + 1}" for k in range(n_topics - len(names)))]
        alpha = np.array([given.get(name, mean) for name in named])
    else:
        alpha = np.full(n_topics, 0.1 if given == "learn" else float(given))
    return alpha if settings["alpha_sum"] is None else alpha * (settings["alpha_sum"] / alpha.sum())
