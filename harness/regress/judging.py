"""One verdict for each model and score, from two sets of records."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit

from topicbench.analysis.statistics import estimate, holm
from topicbench.regress.baseline import Record

TOLERANCE = 0.02
LEVEL = 0.04
"""The chance of any false alarm. Scores are not quite normal, so this is below the 5% that is promised."""
FAILING = ("regressed", "newly failing")
_NOTICEABLE = 0.05
_TIME_RATIO = 1.5


@dataclass
class Verdict:
    dataset: str
    model: str
    score: str
    verdict: str
    old: float | None = None
    new: float | None = None
    p_value: float | None = None
    remark: str = ""


@dataclass
class Outcome:
    """`versions` maps each changed package to its old and new version."""

    tolerance: float
    verdicts: list[Verdict] = field(default_factory=list)
    versions: dict[str, list[str]] = field(default_factory=dict)
    moved_words: list[str] = field(default_factory=list)
    not_covered: list[str] = field(default_factory=list)
    times: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not any(verdict.verdict in FAILING for verdict in self.verdicts)

    @property
    def compared(self) -> bool:
        return any(verdict.verdict != "not comparable" for verdict in self.verdicts)


def judge(
    old: Sequence[Record], new: Sequence[Record], tolerance: float = TOLERANCE, *, timed: bool = False
) -> Outcome:
    """A change counts if it is larger than `tolerance` and significant. `timed` says that both sides ran just now."""
    outcome = Outcome(tolerance)
    earlier = {(record.dataset, record.name): record for record in old}
    tests: list[tuple[Verdict, list[float], list[float]]] = []
    for after in new:
        before = earlier.get((after.dataset, after.name))
        whole = _whole_model(before, after)
        if before and not (before.unavailable or after.unavailable):
            changed = {
                name
                for name in before.versions | after.versions
                if before.versions.get(name) != after.versions.get(name)
            }
            outcome.versions |= {
                name: [side.versions.get(name, "none") for side in (before, after)] for name in sorted(changed)
            }
        if whole:
            outcome.verdicts.append(Verdict(after.dataset, after.name, "all", whole[0], remark=whole[1]))
            continue
        assert before
        for score, was in before.scores.items():
            now = after.scores.get(score)
            if not now:
                outcome.verdicts.append(
                    Verdict(after.dataset, after.name, score, "newly failing", remark="the score no longer exists")
                )
                continue
            same = now == was and after.fingerprints == before.fingerprints
            verdict = Verdict(
                after.dataset,
                after.name,
                score,
                "identical" if same else "changed within noise",
                float(np.mean(was)),
                float(np.mean(now)),
            )
            outcome.verdicts.append(verdict)
            if not same:
                tests.append((verdict, was, now))
        outcome.moved_words += _moved_words(before, after)
        if timed:
            outcome.times.append(_time(before, after))
    _test(tests, tolerance)
    return outcome


def _whole_model(before: Record | None, after: Record) -> tuple[str, str] | None:
    """The verdict and its reason, where scores cannot be compared."""
    if before is None or before.unavailable:
        return "not comparable", "the baseline has no result for it"
    if before.data != after.data or before.settings != after.settings:
        return "not comparable", "other data" if before.data != after.data else "other settings"
    problem = after.unavailable or after.failure
    if problem:
        return (
            ("not comparable", f"it fails on both sides: {problem}") if before.failure else ("newly failing", problem)
        )
    return ("fixed", f"it failed before: {before.failure}") if before.failure else None


def _test(tests: list[tuple[Verdict, list[float], list[float]]], tolerance: float) -> None:
    """Welch's test, one-sided in the direction of each change. Losses are one family, and gains another."""
    differences = [estimate([np.array(now)[:, None]], [np.array(was)[:, None]]) for _, was, now in tests]
    halves = [difference.p_value() / 2 for difference in differences]
    for sign, word in ((-1, "regressed"), (1, "improved")):
        adjusted = holm(
            [half if sign * difference.mean > 0 else 1 for half, difference in zip(halves, differences, strict=True)]
        )
        for (verdict, was, now), difference, p in zip(tests, differences, adjusted, strict=True):
            if sign * difference.mean > 0 and min(len(was), len(now)) > 1:
                verdict.p_value = float(p)
                if p < LEVEL and abs(difference.mean) > tolerance:
                    verdict.verdict = word
    for (verdict, was, now), difference in zip(tests, differences, strict=True):
        if verdict.verdict != "changed within noise":
            continue
        if min(len(was), len(now)) < 2:
            verdict.remark = "too few repeats to tell"
        elif difference.error > 1e-12:
            smallest = difference.error * stdtrit(difference.freedom, 1 - LEVEL / len(tests))
            if smallest > max(_NOTICEABLE, tolerance):
                verdict.remark = f"too few repeats to tell a change under {smallest:.2f}"


def _moved_words(before: Record, after: Record) -> list[str]:
    moved = []
    for topic, words in before.top_words.items():
        was, now = words.split(", "), after.top_words.get(topic, "").split(", ")
        changes = [
            f"{verb} {', '.join(own)}"
            for verb, a, b in (("lost", was, now), ("gained", now, was))
            if (own := [word for word in a if word and word not in b])
        ]
        if changes:
            moved.append(f"{after.name} on {after.dataset}, topic {topic}: {'; '.join(changes)}")
    return moved


def _time(before: Record, after: Record) -> str:
    was, now = (np.array(record.seconds).clip(1e-3) for record in (before, after))
    change = estimate([np.log(now)[:, None]], [np.log(was)[:, None]])
    clear = change.p_value() < LEVEL and abs(change.mean) > np.log(_TIME_RATIO)
    word = ("slower" if change.mean > 0 else "faster") if clear else "about the same"
    return f"{after.name} on {after.dataset}: {np.median(was):.2f} s, then {np.median(now):.2f} s: {word}"
