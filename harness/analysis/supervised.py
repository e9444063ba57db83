"""A classifier that reads the labels, cross-validated: a reference for what they are worth."""

import numpy as np

from topicbench.adapters.base import Tags
from topicbench.analysis.calibration import best_cuts
from topicbench.corpus.values import Corpus

NAME = "supervised"
FOLDS = 5


def cross_validated(corpus: Corpus, rows: np.ndarray, truth: np.ndarray, seed: int) -> Tags:
    """Tags for these rows, each from logistic regressions on tf-idf that were trained without it."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.linear_model import LogisticRegression

    tokens = corpus.tokens.take(rows)
    features = TfidfTransformer(sublinear_tf=True).fit_transform(tokens.counts(len(corpus.vocabulary)))
    folds = np.random.default_rng(seed).permutation(len(rows)) % FOLDS
    scores = np.zeros(truth.shape, np.float32)
    for fold in np.unique(folds):
        train, test = features[folds != fold], features[folds == fold]
        for k, labels in enumerate(truth[folds != fold].T):
            if labels.any() and not labels.all():
                model = LogisticRegression(C=20, solver="liblinear", random_state=0).fit(train, labels)
                scores[folds == fold, k] = model.predict_proba(test)[:, 1]
    scores[tokens.lengths == 0] = 0
    return Tags(scores, scores > best_cuts(scores))
