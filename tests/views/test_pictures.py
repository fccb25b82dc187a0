"""The sheets of pictures, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import datasets, decomposition, pipeline, preprocessing, svm

from kernel_explorer.api.plotted import plotted
from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import RBF, Linear
from kernel_explorer.models import SVC
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.settings import ALL_CLASSES, PairSettings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.pictures.figure import PicturesSettings
from kernel_explorer.views.pictures.view import PicturesView
from tests.made_data import pictures

DIGITS = load_gallery(opening_scene(), "digits")
HALVED = replace(hold_out(DIGITS, Split(0.7)), kernel=RBF(0.0005), model=SVC(C=1.0))
X, y, TRAIN = HALVED.data.items, HALVED.data.targets, HALVED.data.train


def sheets(scene, page, output=ALL_CLASSES):
    scene = adjust(adjust(scene, PicturesSettings, page=page), PairSettings, output=output)
    return final_frame(Request("pictures", PicturesView, fit_scene(scene), scene.view, 400, 400)).figure


def test_the_shipped_digits_are_the_public_ones():
    theirs = datasets.load_digits()
    assert np.array_equal(X.reshape(-1, *DIGITS.data.pixel_shape), theirs.images)
    assert DIGITS.data.labels.astype(int).tolist() == theirs.target.tolist() and not DIGITS.scaled


def test_support_vectors_and_mistakes_are_those_of_scikit_learn_with_the_largest_alpha_first():
    theirs = svm.SVC(gamma=0.0005, tol=1e-9, break_ties=True).fit(X[TRAIN], y[TRAIN])
    alphas = dict(zip(TRAIN[theirs.support_], np.abs(theirs.dual_coef_).max(axis=0), strict=True))
    support, mistakes = sheets(HALVED, "support"), sheets(HALVED, "mistakes")
    assert dict(zip(support.rows, support.alphas, strict=True)) == pytest.approx(alphas, abs=1e-4)
    assert sorted(mistakes.rows) == np.flatnonzero(theirs.predict(X) != y).tolist()
    for found in (support, mistakes):
        assert len(found) > 10 and (np.diff(found.alphas) <= 0).all()


def test_w_is_that_of_scikit_learn_for_each_pair():
    theirs = svm.SVC(kernel="linear", tol=1e-9).fit(X[TRAIN], y[TRAIN]).coef_  # whose first class is positive
    linear = replace(HALVED, kernel=Linear())
    assert sheets(linear, "w").weights == pytest.approx(-theirs, abs=1e-5)
    assert sheets(linear, "w", 28).weights == pytest.approx(-theirs[28:29], abs=1e-5)
    assert not len(sheets(HALVED, "w"))


def test_the_linear_kernel_s_components_are_the_ordinary_ones():
    found, theirs = (
        sheets(replace(HALVED, kernel=Linear()), "components"),
        decomposition.PCA(12, svd_solver="full").fit(X[TRAIN]),
    )
    directions = found.pictures / np.linalg.norm(found.pictures, axis=1, keepdims=True)
    assert np.abs((directions * theirs.components_).sum(axis=1)) == pytest.approx(1)
    assert (X - theirs.mean_) @ directions.T == pytest.approx(found.scores, abs=1e-5)


def test_w_of_thousands_of_pixels_is_that_of_scikit_learn():
    scene = replace(pictures(12, 48, 3), kernel=Linear(), scaled=False)
    theirs = svm.SVC(C=10, kernel="linear", tol=1e-9).fit(scene.data.items, scene.data.targets).coef_
    assert sheets(scene, "w").weights == pytest.approx(-theirs, abs=1e-6)


@pytest.mark.parametrize("step", [preprocessing.StandardScaler(), decomposition.PCA(20)])
def test_a_pipeline_s_points_are_shown_as_the_pictures_that_went_into_it(step):
    model = pipeline.make_pipeline(step, svm.SVC()).fit(X[:200], y[:200])
    scene = plotted(model, (X[:200], y[:200]), "8x8").with_test((X[200:300], y[200:300])).scene
    assert np.array_equal(scene.data.portraits.reshape(300, 64), X[:300]) and scene.data.value_range == (0, 16)
    assert len(sheets(scene, "mistakes")) > 0
