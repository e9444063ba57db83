"""By simulation: intervals cover, tests keep their level, and corrected sizes are right."""

import numpy as np
import pytest
from scipy import stats

from topicbench.adapters.base import Tags
from topicbench.analysis.diagnostics import geweke, stability, worst_gain
from topicbench.analysis.label_scores import LabelScorer
from topicbench.analysis.sizes import corrected_sizes, wilson
from topicbench.analysis.statistics import estimate, holm, reliably_below
from topicbench.corpus.values import Labels
from topicbench.metrics import bcubed

SIZES = np.array([0.4, 0.25, 0.15, 0.1])
TOPICS = tuple("abcd")


def simulated(rng, n, errors, repeats=3, wanted=("macro_f1",)):
    """Each model's scores on one sample of documents. Its error rate varies between fits; hard documents are shared."""
    truth, hardness = rng.random((n, 4)) < SIZES, rng.random((n, 4))
    scorer = LabelScorer(Labels(TOPICS, np.arange(n), truth), TOPICS, 0, wanted=wanted)
    found = []
    for error in errors:
        wrong = [
            np.where(rng.random((n, 4)) < 0.5, hardness, rng.random((n, 4))) < error + rng.normal(0, 0.01)
            for _ in range(repeats)
        ]
        fits = [scorer(Tags((truth ^ own).astype(float), truth ^ own)) for own in wrong]
        found.append({metric: [np.array([fit[metric] for fit in fits])] for metric in wanted})
    return found


def test_intervals_cover():
    rng, wanted = np.random.default_rng(0), ("macro_f1", "onmi", "bcubed_f1", "nmi_s")
    true = {metric: estimate(sample).mean for metric, sample in simulated(rng, 6000, [0.1], 40, wanted)[0].items()}
    trials = [simulated(rng, 500, [0.1], wanted=wanted)[0] for _ in range(120)]
    for metric in wanted:
        low, high = np.array([estimate(trial[metric]).interval() for trial in trials]).T
        assert np.mean((low < true[metric]) & (true[metric] < high)) >= 0.9, metric
        assert np.mean(high - low) < 7 * np.std((low + high) / 2), "and they are not uselessly wide"


def test_tests_keep_their_level_and_have_power():
    rng = np.random.default_rng(1)

    def below(errors):
        return reliably_below({str(i): own["macro_f1"] for i, own in enumerate(simulated(rng, 400, errors))}, 1)

    assert np.mean([any(below([0.1] * 4).values()) for _ in range(300)]) <= 0.05
    assert np.mean([below([0.1, 0.1, 0.2])["2"] == ["0", "1"] for _ in range(40)]) > 0.7


def test_resampling_with_replacement_would_bias_bcubed():
    rng = np.random.default_rng(2)
    labels, clusters = np.eye(40, dtype=bool)[rng.integers(40, size=(2, 200))]
    resampled = [bcubed(labels[rows], clusters[rows]).f1 for rows in rng.integers(200, size=(20, 200))]
    assert np.mean(resampled) > bcubed(labels, clusters).f1 + 0.08


def test_without_groups_the_test_is_welchs():
    first, second = np.array([0.5, 0.6, 0.55, 0.7]), np.array([0.4, 0.42, 0.45])
    assert estimate([first[:, None]], [second[:, None]]).p_value() == pytest.approx(
        stats.ttest_ind(first, second, equal_var=False).pvalue
    )
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
    assert estimate([first[:1, None]]).interval() is None


def test_convergence_checks_and_stability():
    rng, sweeps = np.random.default_rng(0), np.arange(200)
    settled = [list(zip(sweeps, rng.normal(-1000, 1, 200), strict=True)) for _ in range(100)]
    rising = list(zip(sweeps, rng.normal(-1000, 1, 200) + sweeps, strict=True))
    assert np.mean([abs(geweke(trace)) < 2 for trace in settled]) > 0.85 and geweke(rising) < -2
    assert abs(worst_gain(settled[:1])) < 0.001 < worst_gain([settled[0], rising, []])
    assert stability([[["a", "b"], ["c"]], [["c"], ["a", "x"]]]) == pytest.approx((1 + 1 / 3) / 2)


@pytest.mark.parametrize("weighted", [False, True])
def test_corrected_sizes_cover_and_beat_the_labels_alone(weighted):
    rng, sizes = np.random.default_rng(3), np.array([0.4, 0.15, 0.05, 0.01])
    weights = rng.uniform(0.2, 3, 20_000) if weighted else np.ones(20_000)
    truth = rng.random((20_000, 4)) < sizes * (0.5 + weights[:, None] / 3)
    tags = rng.random(truth.shape) < np.where(truth, 0.65, 0.01)
    true, tagged = (np.average(part, 0, weights) for part in (truth, tags))
    samples = rng.integers(20_000, size=(300, 300))
    size, low, high = np.stack(
        [corrected_sizes(tagged, truth[rows], tags[rows], weights[rows]) for rows in samples], axis=1
    )
    assert ((low <= true) & (true <= high)).mean(axis=0).min() >= 0.9
    assert size.mean(axis=0) == pytest.approx(true, abs=0.005)
    if not weighted:
        assert ((high - low).mean(axis=0) < np.ptp(wilson(true, np.array(300)), axis=0)).all()
