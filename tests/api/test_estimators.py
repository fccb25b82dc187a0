"""The window, opened on an estimator that is already fitted."""

import warnings

import numpy as np
import pytest
from sklearn import svm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import kernel_explorer as ke
from kernel_explorer import sklearn as ours
from kernel_explorer.engine.scene_fit import fit_scene
from tests.sklearn.references import HEIGHTS, X, Y, f_of, tight


@pytest.mark.parametrize(
    ("estimator", "y", "scaled"),
    [
        (tight("SVC", C=3, class_weight={0: 2}), Y % 2, False),
        (make_pipeline(StandardScaler(), tight("NuSVC", kernel="poly", nu=0.72)), Y % 2, True),
        (make_pipeline(MinMaxScaler(), tight("SVR")), HEIGHTS, False),
        (make_pipeline(StandardScaler(), ours.KernelRidge(kernel="rbf")), Y % 2, True),
        (tight("OneClassSVM", gamma="auto"), None, False),
    ],
)
def test_the_window_opens_on_an_estimators_own_model(estimator, y, scaled, qapp):
    estimator.fit(X, y)
    with warnings.catch_warnings(action="error"):
        window = ke.explore(X, y, model=estimator, block=False)
    scene = window.document.scene
    window.close()
    np.testing.assert_allclose(fit_scene(scene).values[:, 0], f_of(estimator, X), atol=1e-4)
    assert scene.scaled == scaled


def test_other_points_than_the_estimators_get_a_warning_and_other_estimators_a_refusal(qapp):
    with pytest.warns(UserWarning, match="differs from the estimator"):
        ke.explore(X, Y % 2, model=svm.SVC().fit(X[:50], Y[:50] % 2), block=False).close()
    for estimator, words in [
        (svm.SVC(), "not been fitted"),
        (svm.LinearSVC().fit(X, Y), "no model here for LinearSVC"),
    ]:
        with pytest.raises(ValueError, match=words):
            ke.explore(X, Y, model=estimator)
