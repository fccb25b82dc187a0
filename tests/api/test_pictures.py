"""Pictures, wide data and named points, from Python."""

import numpy as np
import pandas as pd
import pytest
from sklearn import svm

import kernel_explorer as ke
from kernel_explorer.api.scenes import scene_of


def samples(count, classes, *shape):
    random, labels = np.random.default_rng(0), np.arange(count) % classes
    means = random.normal(size=(classes, *shape))
    return means[labels] + 2 * random.normal(size=(count, *shape)), labels, means + 2 * random.normal(size=means.shape)


@pytest.mark.parametrize("sizes", [(83, 4, 2308), (400, 40, 64, 64)])
def test_genes_and_faces_are_predicted_as_scikit_learn_does(sizes):
    X, y, U = samples(*sizes)
    fit = ke.fit(X, y, model=None)
    rival = svm.SVC(C=fit.model.C, gamma=fit.kernel.gamma, break_ties=True).fit(X.reshape(len(X), -1), y)
    assert fit.status == "optimal" and fit.task == "classification"
    assert np.array_equal(fit.predict(U), rival.predict(U.reshape(len(U), -1)))


@pytest.mark.parametrize("pixels", ["3x2", (3, 2)])
def test_pixels_give_the_width_first(pixels):
    X, y, U = samples(20, 2, 2, 3)
    flat, stacked = ke.fit(X.reshape(20, 6), y, pixels=pixels), ke.fit(list(X), y)
    assert scene_of(flat.arguments).data.pixel_shape == scene_of(stacked.arguments).data.pixel_shape == (2, 3)
    np.testing.assert_allclose(flat.decision_function(U), stacked.decision_function(U.reshape(2, 6)))
    with pytest.raises(ValueError, match=r"\(n, 2, 3\)"):
        flat.predict(U.transpose(0, 2, 1))


@pytest.mark.parametrize(
    ("X", "pixels", "words"),
    [
        (np.zeros((2, 6)), "2x2", "4 pixels"),
        (np.zeros((2, 6)), "six", "width and a height"),
        (np.zeros((2, 2, 3)), "2x3", "3 wide and 2 high"),
        (np.zeros((2, 2, 3, 3)), None, "shape"),
        ([np.zeros((2, 3)), np.zeros((3, 3))], None, "one size"),
        (["a", "b"], "1x1", "0 features"),
    ],
)
def test_odd_pictures_are_refused(X, pixels, words):
    with pytest.raises(ValueError, match=words):
        ke.fit(X, [0, 1], pixels=pixels)


def test_the_window_gives_pictures_back_as_they_came(qapp):
    X, y, U = samples(40, 20, 2, 3)
    window = ke.explore(X, y, block=False)
    result = window.result()
    window.close()
    assert np.array_equal(result.X, X) and result.pixel_shape == (2, 3)
    assert np.array_equal(result.fit().predict(U), ke.fit(X, y).predict(U))


def test_the_digits_are_in_the_gallery():
    X, y = ke.gallery("digits")
    fit = ke.fit(X[:500], y[:500], pixels="8x8")
    rival = svm.SVC(gamma=fit.kernel.gamma, break_ties=True, tol=1e-9).fit(X[:500], y[:500])
    assert X.shape == (1797, 64) and np.array_equal(fit.predict(X.reshape(-1, 8, 8)), rival.predict(X))


def test_an_index_of_words_names_the_points():
    frame = pd.DataFrame({"age": [3, 50.0]}, ["Ann", "Bo"])
    assert scene_of(ke.fit(frame, [0, 1]).arguments).data.names.tolist() == ["Ann", "Bo"]
    assert scene_of(ke.fit(frame.reset_index(drop=True), [0, 1]).arguments).data.names is None
