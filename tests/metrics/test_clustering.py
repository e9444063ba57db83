import json

import bcubed as peer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from support import DATA, needs_data
from topicbench import InputError
from topicbench.metrics import bcubed, overlapping_nmi, stochastic_nmi
from topicbench.metrics.classification import classification_replicates
from topicbench.metrics.extended_bcubed import bcubed_replicates
from topicbench.metrics.mcdaid import onmi_replicates
from topicbench.metrics.pairing import Pairing

EXACT = [overlapping_nmi, lambda labels, clusters: bcubed(labels, clusters).f1]


def documents(most, fewest_clusters=0):
    sets = [st.sets(st.integers(0, most), min_size=fewest) for fewest in (1, fewest_clusters)]
    return st.lists(st.tuples(*sets), min_size=1, max_size=25).map(
        lambda rows: [list(side) for side in zip(*rows, strict=True)]
    )


@needs_data
def test_golden_vectors():
    checked = 0
    for case in json.loads((DATA / "golden" / "clustering.json").read_text())["cases"]:
        sides = [[set(ids) for ids in case[side]] for side in ("labels", "clusters")]
        found = {f"bcubed_{name}": value for name, value in bcubed(*sides)._asdict().items()}
        found |= {
            "onmi": overlapping_nmi(*sides),
            "onmi_all_pairs": overlapping_nmi(*sides, all_pairs=True),
            "nmi_s": stochastic_nmi(*sides),
        }
        for name, expected in case["expected"].items():
            assert found[name] == pytest.approx(expected["value"], abs=expected["tol"]), (case["id"], name)
            checked += 1
    assert checked > 100


@given(st.one_of(documents(4, 1), documents(14, 1)))
def test_bcubed_agrees_with_the_package(sides):
    labels, clusters = (dict(enumerate(side)) for side in sides)
    assert bcubed(*sides)[:2] == pytest.approx((peer.precision(clusters, labels), peer.recall(clusters, labels)))


def test_an_unassigned_document_scores_nothing():
    assert bcubed([{0}, {0}], [{0}, set()])[:2] == (0.5, 0.25)
    assert bcubed([{0}, {1}], [set(), set()]) == (0, 0, 0)
    assert overlapping_nmi([{0}, {1}], [set(), set()]) == 0


@pytest.mark.parametrize("metric", EXACT)
@given(sides=documents(5))
def test_invariances(metric, sides):
    labels, clusters = sides
    value = metric(labels, clusters)
    assert 0 <= value <= 1
    assert metric(labels, labels) == pytest.approx(1)
    assert metric(labels[::-1], clusters[::-1]) == pytest.approx(value)
    assert metric(labels, [{f"c{9 - k}" for k in own} for own in clusters]) == pytest.approx(value)
    assert metric([*labels, set()], [*clusters, {0}]) == pytest.approx(value), "unlabelled documents are dropped"
    arrays = [np.array([[k in own for k in range(6)] for own in side], int) for side in sides]
    assert metric(*arrays) == pytest.approx(value) == metric(*(array.tolist() for array in arrays))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 30)), min_size=1, max_size=40))
def test_stochastic_nmi_of_partitions_is_information_over_joint_entropy(rows):
    first, second = zip(*rows, strict=True)
    joint = [100 * a + b for a, b in rows]
    entropy = sk.mutual_info_score(joint, joint)
    expected = sk.mutual_info_score(first, second) / entropy if entropy > 1e-9 else 1
    assert stochastic_nmi([{a} for a in first], [{b} for b in second]) == pytest.approx(expected, abs=1e-9)
    assert stochastic_nmi([{b} for b in second], [{a} for a in first]) == pytest.approx(expected, abs=1e-9)


def test_replicates_are_the_scores_without_each_group():
    rng = np.random.default_rng(0)
    truth, order = rng.random((200, 9)) < rng.random((200, 1)), rng.integers(6, size=(200, 9))
    assigned, groups = truth ^ (order > 4), np.arange(200) % 4
    pairing = Pairing.of(truth, assigned, groups)
    found = classification_replicates(truth, assigned, order, groups, 4)
    for replicate in range(5):
        y, tags, scores = (part[groups != replicate - 1] for part in (truth, assigned, order))
        assert onmi_replicates(pairing)[replicate] == pytest.approx(overlapping_nmi(y, tags))
        assert bcubed_replicates(pairing)[:, replicate] == pytest.approx(bcubed(y, tags))
        assert found["macro_f1"][replicate] == pytest.approx(sk.f1_score(y, tags, average="macro"))
        assert found["micro_f1"][replicate] == pytest.approx(sk.f1_score(y, tags, average="micro"))
        assert found["macro_ap"][replicate] == pytest.approx(sk.average_precision_score(y, scores))
        assert found["size_error"][replicate] == pytest.approx(np.abs(y.mean(axis=0) - tags.mean(axis=0)).mean())


@pytest.mark.parametrize("sides", [([{0}], [{0}, {1}]), ([set()], [{0}]), (["a"], ["b"]), (np.array([[0.3]]), [{0}])])
def test_bad_input_is_named(sides):
    with pytest.raises(InputError):
        bcubed(*sides)
