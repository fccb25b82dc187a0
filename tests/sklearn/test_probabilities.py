"""`probability=True`, against scikit-learn's own."""

import warnings

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from kernel_explorer import sklearn as ours
from tests.sklearn.references import THEIRS, X, Y, tight

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated:FutureWarning")


@pytest.mark.parametrize(
    ("name", "y", "options", "weights"),
    [
        ("SVC", Y % 2, {}, None),
        ("SVC", np.array(["d", "a", "c", "b"])[Y], {"class_weight": "balanced", "C": 3}, None),
        ("SVC", Y % 3, {"kernel": "linear"}, 1 + np.arange(120) % 3),
        ("SVC", np.append(Y[:-1] % 2, 2), {}, None),  # some folds have one class
        ("NuSVC", Y % 2, {"nu": 0.4}, None),
    ],
)
def test_the_same_seed_gives_scikit_learns_sigmoids_and_probabilities(name, y, options, weights):
    options = {"probability": True, "random_state": 3, **options}
    mine, theirs = getattr(ours, name)(**options).fit(X, y, weights), tight(name, **options).fit(X, y, weights)
    np.testing.assert_allclose([mine.probA_, mine.probB_], [theirs.probA_, theirs.probB_], atol=1e-3)
    shares = mine.predict_proba(0.9 * X)
    np.testing.assert_allclose(shares, theirs.predict_proba(0.9 * X), atol=6e-3)  # where LIBSVM stops coupling
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(np.exp(mine.predict_log_proba(0.9 * X)), shares)


@pytest.mark.parametrize("options", [{}, {"probability": False}, {"probability": True}])
def test_methods_and_warnings_come_and_go_as_in_scikit_learn(options):
    def behaviour(estimator):
        with warnings.catch_warnings(record=True, action="always") as caught:
            offered = [hasattr(estimator, name) for name in ("predict_proba", "predict_log_proba")]
            shape = estimator.fit(X, Y).probA_.shape
        return offered, shape, [each.category for each in caught]

    assert behaviour(ours.SVC(**options)) == behaviour(THEIRS["SVC"](**options))


def test_probabilities_need_a_fit_that_asked_for_them():
    for estimator in (ours.SVC(), ours.SVC().fit(X, Y)):
        with pytest.raises(NotFittedError):
            estimator.set_params(probability=True).predict_proba(X)


def test_a_nu_that_some_folds_do_not_allow_still_gives_probabilities():
    y = (X[:, 0] > np.quantile(X[:, 0], 0.75)).astype(int)
    shares = ours.NuSVC(nu=0.49, probability=True, random_state=0).fit(X, y).predict_proba(X)
    assert np.mean(shares.argmax(axis=1) == y) > 0.85
