"""The run's conclusion in plain sentences."""

from topicbench.analysis.diagnostics import PLATEAU
from topicbench.findings import Estimate, Findings

BASELINE = "keyword"
_LABELS_PER_TOPIC = 30
_FEWEST_LABELS = 300
_CLOSE = 0.05


def verdict(findings: Findings) -> list[str]:
    datasets = findings.datasets
    if not findings.contenders:
        return ["No model finished, so there is nothing to compare."]
    if len(datasets) > 1 and (overall := findings.ranking()):
        sentences = _leaders(overall, f"Over the {len(datasets)} datasets")
    else:
        sentences = []
        for dataset in datasets:
            if ranking := findings.ranking(dataset):
                sentences += _leaders(ranking, f"On {dataset.name}")
            elif dataset.scored:
                sentences.append(
                    f"No label of {dataset.name} names a topic of a codebook, so there is no macro-F1 and no winner."
                )
            else:
                wanted = max(_FEWEST_LABELS, -(-_LABELS_PER_TOPIC * len(dataset.codebook) // 50) * 50)
                sentences.append(
                    f"{dataset.name} has no labels, so no winner is named: coherent topics need not tag comments "
                    f"rightly. Label about {min(wanted, dataset.documents):,} comments chosen at random, with (none) "
                    "where no topic applies, and run again."
                )
    rising = [
        name for dataset in datasets for name, model in dataset.models.items() if (model.late_gain or 0) > PLATEAU
    ]
    if rising:
        sentences.append(
            f"Still improving when stopped: {_joined(list(dict.fromkeys(rising)))}. More iterations may help."
        )
    return sentences


def _joined(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _leaders(ranking: list[tuple[str, Estimate]], where: str) -> list[str]:
    (best, score), *others = ranking
    interval = " (95% interval {:.3f} to {:.3f})".format(*score.interval) if score.interval else ""
    sentences = [f"{where}, {best} {'leads with' if others else 'has'} a macro-F1 of {score.mean:.3f}{interval}."]
    open_cases = {name: score.mean - other.mean for name, other in others if best not in other.below}
    if close := [name for name, gap in open_cases.items() if gap <= _CLOSE]:
        sentences.append(f"Not reliably worse: {_joined(close)}.")
    if unsure := [f"{name} ({score.mean - gap:.3f})" for name, gap in open_cases.items() if gap > _CLOSE]:
        sentences.append(f"Well behind, but it takes more repeats or labels to be sure: {_joined(unsure)}.")
    if others and not open_cases:
        sentences.append("Every other model is reliably worse.")
    if others and (baseline := dict(ranking).get(BASELINE)):
        better = [name for name, _ in ranking if name in baseline.below]
        subject = f"{_joined(better)} reliably beat{'s' * (len(better) == 1)}" if better else "No model reliably beats"
        sentences.append(f"{subject} keyword matching ({baseline.mean:.3f}).")
    return sentences
