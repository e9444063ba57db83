"""Each sampler against the posterior of a tiny corpus, enumerated from the model's generative story alone."""

from collections import Counter
from itertools import product
from math import comb, prod

import numpy as np
import pytest
from scipy.special import roots_jacobi

from topicbench.models.btm import BTM
from topicbench.models.dflda import DFLDA
from topicbench.models.forest import Forest
from topicbench.models.lda import LDA
from topicbench.models.seededbtm import SeededBTM
from topicbench.models.seededlda import SeededLDA

SWEEPS = 25_000
CLOSE = 0.03
ALPHA = np.array([0.4, 0.9])
DOCUMENTS = [[0, 1], [2, 0], [3]]
IDS, OFFSETS = np.array([0, 1, 2, 0, 3]), np.array([0, 2, 4, 5])
TOKENS = [(word, d) for d, words in enumerate(DOCUMENTS) for word in words]


def urn(draws, prior):
    """The probability of a sequence under a Dirichlet prior, one draw at a time."""
    seen, probability = Counter(), 1.0
    for n, item in enumerate(draws):
        probability *= (prior[item] + seen[item]) / (sum(prior.values()) + n) if prior.get(item) else 0
        seen[item] += 1
    return probability


def normalised(weights):
    total = sum(weights.values())
    return {state: weight / total for state, weight in weights.items()}


def distance(first, second):
    return sum(abs(first.get(state, 0) - second.get(state, 0)) for state in first.keys() | second.keys()) / 2


def visited(chain, state, sweeps=SWEEPS):
    seen = Counter()
    for _ in range(sweeps):
        chain.sweep()
        seen[state(chain)] += 1
    return normalised(seen)


def token_topics(chain):
    found = {}
    for sites in (chain.plain, chain.special):
        found |= zip(
            zip(sites.first.tolist(), (sites.second - chain.n_words).tolist(), strict=True),
            sites.topics.tolist(),
            strict=True,
        )
    return tuple(found[token] for token in TOKENS)


def words_of(z, k):
    return [word for (word, _), topic in zip(TOKENS, z, strict=True) if topic == k]


def topics_of(z, d):
    return [topic for (_, owner), topic in zip(TOKENS, z, strict=True) if owner == d]


def lda_joint(word_probability, alpha=ALPHA):
    return {
        z: prod(urn(topics_of(z, d), dict(enumerate(alpha))) for d in range(3))
        * prod(word_probability(words_of(z, k)) for k in range(len(alpha)))
        for z in product(range(len(alpha)), repeat=len(TOKENS))
    }


def flat(beta):
    return lambda words: urn(words, dict.fromkeys(range(4), beta))


@pytest.mark.parametrize("beta", [0.3, 0.02])
def test_lda(beta):
    joint = lda_joint(flat(beta))
    chain = LDA(IDS, OFFSETS, 4, ALPHA, beta, seed=1)
    sampled = visited(chain, token_topics)
    assert distance(sampled, normalised(joint)) < CLOSE
    assert distance(sampled, normalised(lda_joint(flat(2 * beta)))) > CLOSE, "a wrong update would be noticed"
    assert chain.log_likelihood() == pytest.approx(np.log(joint[token_topics(chain)]), abs=1e-5)


@pytest.mark.parametrize("n_topics", [1, 8, 9, 21, 77])
def test_draw_for_any_number_of_topics(n_topics):
    """With one word, a lone token's topic follows alpha, and no padding lane is ever drawn."""
    alpha = np.random.default_rng(0).uniform(0.05, 2, n_topics)
    chain = LDA(np.zeros(4000, int), np.arange(4001), 1, alpha, 1.0, seed=2)
    counts = np.zeros(n_topics)
    for _ in range(60):
        chain.sweep()
        counts += np.bincount(chain.plain.topics, minlength=n_topics)
    assert np.abs(counts / counts.sum() - alpha / alpha.sum()).sum() / 2 < 0.012


def test_full_batches_are_exact():
    """Thirty lone tokens of different words fill whole batches, and interact only through the totals."""
    n, beta = 30, 0.01
    words = [prod(n * beta + i for size in (m, n - m) for i in range(size)) for m in range(n + 1)]
    exact = normalised({m: comb(n, m) * ALPHA[0] ** m * ALPHA[1] ** (n - m) / words[m] for m in range(n + 1)})
    chain = LDA(np.arange(n), np.arange(n + 1), n, ALPHA, beta, seed=3)
    assert distance(visited(chain, lambda chain: int(chain.counts.totals[0])), exact) < CLOSE / 2


def tree_probability(words, edges):
    """`edges` maps a node to its children's weights; a word is a leaf."""

    def leaves(node):
        return [leaf for child in edges[node] for leaf in leaves(child)] if node in edges else [node]

    return prod(
        urn([child for word in words for child in children if word in leaves(child)], children)
        for children in edges.values()
    )


def test_dflda_with_general_links():
    """Must-link {0, 1}; cannot-links 0–2 and 2–3. The cliques are {0, 1, 3} and {2}."""
    b, eta = 0.3, 8.0
    closure = {"L": {0: eta * b, 1: eta * b}}
    trees = {
        3 / 4: {"C": {"M": eta * b * 3, 2: b}, "M": {"L": 2 * b, 3: b}} | closure,
        1 / 4: {"C": {"M": eta * b, "L": 2 * b, 3: b}, "M": {2: b}} | closure,
    }
    exact = normalised(
        lda_joint(lambda words: sum(prior * tree_probability(words, tree) for prior, tree in trees.items()))
    )
    chain = DFLDA(IDS, OFFSETS, 4, ALPHA, b, 1, Forest.of(4, [[0, 1]], [[0, 2], [2, 3]]), eta=eta)
    sampled = visited(chain, token_topics)
    assert distance(sampled, exact) < CLOSE < distance(sampled, normalised(lda_joint(flat(b))))

    z, chosen = token_topics(chain), [3 / 4 if chain.inner_mass[0, k] > 2 * b else 1 / 4 for k in range(2)]
    joint = lda_joint(lambda words: 1)[z] * prod(
        prior * tree_probability(words_of(z, k), trees[prior]) for k, prior in enumerate(chosen)
    )
    assert chain.log_likelihood() == pytest.approx(np.log(joint), abs=1e-5)
    for k, prior in enumerate(chosen):
        so_far = tree_probability(words_of(z, k), trees[prior])
        predictive = [tree_probability([*words_of(z, k), word], trees[prior]) / so_far for word in range(4)]
        assert chain.estimates()["phi"][:, k] == pytest.approx(predictive, abs=1e-6)


def test_dflda_with_a_lone_closure_and_free_words():
    b, eta = 0.2, 20.0
    tree = {"root": {"L": 2 * b, 1: b, 3: b}, "L": {0: eta * b, 2: eta * b}}
    chain = DFLDA(IDS, OFFSETS, 4, ALPHA, b, 1, Forest.of(4, [[0, 2]], []), eta=eta)
    assert (
        distance(visited(chain, token_topics), normalised(lda_joint(lambda words: tree_probability(words, tree))))
        < CLOSE
    )


def test_dflda_with_eta_one_is_lda():
    chain = DFLDA(IDS, OFFSETS, 4, ALPHA, 0.3, 1, Forest.of(4, [[0, 1]], [[0, 2]]), eta=1.0)
    assert distance(visited(chain, token_topics), normalised(lda_joint(flat(0.3)))) < CLOSE


def seededlda_posterior(seeds, pi, concentration, beta, seed_beta):
    """Over (z, x), written as z + 8x. ψ is integrated by Gauss–Jacobi quadrature, which is exact for polynomials."""
    nodes, weights = roots_jacobi(6, ALPHA[1] - 1, ALPHA[0] - 1)
    priors = [{0: concentration * (1 + x) / 2, 1: concentration * (1 - x) / 2} for x in nodes]
    allowed = [[g for g in range(2) if set(words) & set(seeds[g])] or [0, 1] for words in DOCUMENTS]
    joint = {}
    for z in product(range(2), repeat=len(TOKENS)):
        documents = sum(
            prod(
                sum(
                    weight * prod(urn(topics_of(z, d), prior) for d in range(3) if groups[d] == g)
                    for weight, prior in zip(weights, priors, strict=True)
                )
                for g in range(2)
            )
            for groups in product(*allowed)
        )
        for x in product(range(2), repeat=len(TOKENS)):
            state = tuple(topic + 8 * switch for topic, switch in zip(z, x, strict=True))
            words = prod(
                flat(beta)(words_of(state, k)) * urn(words_of(state, k + 8), dict.fromkeys(seeds[k], seed_beta))
                for k in range(2)
            )
            own = [[switch for topic, switch in zip(z, x, strict=True) if topic == k] for k in range(2)]
            switches = (
                prod(urn(each, {0: 1, 1: 1}) for each in own)
                if pi is None
                else prod(pi if switch else 1 - pi for switch in x)
            )
            joint[state] = documents * words * switches
    return normalised(joint)


@pytest.mark.parametrize("pi", [0.6, None])
def test_seededlda(pi):
    seeds = [[0], [0, 2]]  # word 0 seeds both topics
    chain = SeededLDA(IDS, OFFSETS, 4, ALPHA, 0.3, 1, seeds, pi=pi, seed_beta=0.5, concentration=3.0)
    sampled = visited(chain, token_topics, 4 * SWEEPS)
    assert distance(sampled, seededlda_posterior(seeds, pi, 3.0, 0.3, 0.5)) < CLOSE
    assert distance(sampled, seededlda_posterior(seeds, pi, 1.0, 0.3, 0.5)) > CLOSE


def test_seededlda_groups_follow_the_seeds():
    seeds = [[1], [2]]
    chain = SeededLDA(IDS, OFFSETS, 4, ALPHA, 0.3, 1, seeds, pi=0.5, seed_beta=0.5, concentration=8.0)
    assert distance(visited(chain, token_topics, 4 * SWEEPS), seededlda_posterior(seeds, 0.5, 8.0, 0.3, 0.5)) < CLOSE


def biterm_joint(pairs, supports, alpha, beta):
    return {
        z: urn(z, dict(enumerate(alpha)))
        * prod(
            urn(
                [word for pair, topic in zip(pairs, z, strict=True) if topic == k for word in pair],
                dict.fromkeys(support, beta),
            )
            for k, support in enumerate(supports)
        )
        for z in product(range(len(alpha)), repeat=len(pairs))
    }


def pair_topics(pairs):
    def state(chain):
        sites = chain.sites
        found = dict(
            zip(zip(sites.first.tolist(), sites.second.tolist(), strict=True), sites.topics.tolist(), strict=True)
        )
        return tuple(found[pair] for pair in pairs)

    return state


def test_btm():
    pairs = [(0, 1), (2, 3), (1, 1), (0, 2), (3, 3)]  # two repeat a word
    joint = biterm_joint(pairs, [range(4)] * 2, ALPHA, 0.4)
    chain = BTM(*np.array(pairs).T, 4, ALPHA, 0.4, seed=1)
    sampled = visited(chain, pair_topics(pairs))
    assert (
        distance(sampled, normalised(joint))
        < CLOSE
        < distance(sampled, normalised(biterm_joint(pairs, [range(4)] * 2, ALPHA, 0.8)))
    )
    assert chain.log_likelihood() == pytest.approx(np.log(joint[pair_topics(pairs)(chain)]), abs=1e-5)


def test_seededbtm():
    """Word 0 seeds topic 0, word 1 topic 1, and word 2 both. Topic 2 is background."""
    pairs, alpha = [(0, 3), (2, 4), (3, 4), (1, 2), (4, 4), (5, 3)], np.array([0.5, 0.7, 1.0])
    joint = biterm_joint(pairs, [[0, 2, 3, 4, 5], [1, 2, 3, 4, 5], [3, 4, 5]], alpha, 0.4)
    chain = SeededBTM(*np.array([*pairs, (0, 1)]).T, 6, alpha, 0.4, 1, [[0, 2], [1, 2]])
    assert len(chain.sites) == len(pairs), "the pair of seeds with no topic in common is left out"
    sampled = visited(chain, pair_topics(pairs))
    assert all(joint[state] > 0 for state in sampled)
    assert distance(sampled, normalised(joint)) < CLOSE
    assert chain.log_likelihood() == pytest.approx(np.log(joint[pair_topics(pairs)(chain)]), abs=1e-5)
