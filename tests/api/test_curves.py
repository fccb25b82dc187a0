"""That these are the window's numbers is tested through the copied script, in tests/files/test_script_pages.py."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import kernel_explorer as ke
from kernel_explorer.analysis.cross_validation import deal

X, Y = ke.gallery("moons", n=60, noise=0.3)
X_TEST, Y_TEST = ke.gallery("moons", n=40, noise=0.3, seed=1)


def test_the_validation_curve_is_scikit_learns_on_the_same_folds():
    curve = ke.validation_curve(
        X, Y, "rbf(gamma=2)", parameter="C", values=[0.3, 30], test=(X_TEST, Y_TEST), folds=3, seed=4, scaled=True
    )
    fold = deal(np.unique(Y, return_inverse=True)[1], 3, 4)
    assert list(curve) == [0.3, 30]
    for C, errors in curve.items():
        model = make_pipeline(StandardScaler(), SVC(C=C, gamma=2, tol=1e-9))
        scores = [model.fit(X[fold != i], Y[fold != i]).score(X[fold == i], Y[fold == i]) for i in range(3)]
        model.fit(X, Y)
        assert 1 - np.array(errors) == pytest.approx([model.score(X, Y), np.mean(scores), model.score(X_TEST, Y_TEST)])


def test_a_test_frame_is_matched_by_the_names_of_its_columns():
    frame, test = (pd.DataFrame(each, columns=["a", "b"]) for each in (X, X_TEST))
    expected = ke.validation_curve(X, Y, values=[1], test=(X_TEST, Y_TEST))
    assert ke.validation_curve(frame, Y, values=[1], test=(test[["b", "a"]], Y_TEST)) == expected


def test_the_default_gamma_suits_the_standardised_points():
    assert ke.bias_and_variance(1024 * X, Y, scaled=True) == ke.bias_and_variance(X, Y, scaled=True)


def test_class_weights_name_labels_in_their_own_type():
    numbers = np.unique(Y, return_inverse=True)[1] + 5
    by_class = ke.validation_curve(X, numbers, values=[1], class_weight={5: 4})
    assert by_class == ke.validation_curve(X, numbers, values=[1], sample_weight=np.where(numbers == 5, 4, 1))


def test_a_generator_gives_fresh_samples_larger_than_its_own_points():
    assert max(ke.learning_curve(ke.Generated("two-blobs", n=20), kernel="linear", model=ke.KernelMean())) == 1_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameter": "nu"}, "not one of the parameters: C, gamma"),
        ({"values": [-1]}, "gamma"),
        ({"folds": 1}, "folds"),
        ({"folds": 40}, "only 30 training points"),
        ({"seed": 0.5}, "seed"),
        ({"threshold": np.nan}, "threshold must be a finite number"),
        ({"classes": ["other"]}, "classes lacks"),
        ({"classes": [*Y]}, "twice"),
        ({"class_weight": {"other": 2}}, "not among the classes"),
        ({"model": ke.OneClass()}, "no score to tune"),
        ({"test": X_TEST}, "test must be"),
        ({"test": (X_TEST[:, :1], Y_TEST)}, "same columns"),
        ({"test": (X_TEST[:0], Y_TEST[:0])}, "no points"),
        ({"test": (X_TEST, Y)}, "one value for each of the 40 rows"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ke.validation_curve(X, Y, **options)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (ke.Generated("nothing"), {}, "no data set"),
        (ke.Generated("moons", held_out=[100]), {}, "from 0 to 99"),
        (ke.Generated("moons", features=["x3"]), {}, "does not pick"),
        (ke.Generated("moons"), {"y": Y}, "brings its own y"),
        (ke.Generated("moons"), {"classes": ["one"]}, "a name for each class"),
        (ke.Generated("moons"), {"model": ke.Ridge(), "task": "regression"}, "is for classification"),
    ],
)
def test_a_bad_generator_is_refused(source, options, message):
    with pytest.raises(ValueError, match=message):
        ke.learning_curve(source, **options)
