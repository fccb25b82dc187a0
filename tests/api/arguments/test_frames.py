import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import kernel_explorer as ke

X, y = datasets.load_iris(return_X_y=True)
FRAME = pd.DataFrame(X, columns=list("abcd"))
FIT = ke.fit(FRAME, y, model=ke.Logistic())
EXPECTED = ke.fit(X, y, model=ke.Logistic())


class Polars:
    def __init__(self, frame):
        self.columns, self._values = list(frame.columns), frame.to_numpy()

    def __array__(self, dtype=None, copy=None):
        return self._values


class Arrow(Polars):
    def __init__(self, frame):
        super().__init__(frame)
        self._names, self.columns = self.columns, list(self._values.T)

    @property
    def column_names(self):
        return self._names

    def select(self, places):
        return self._values[:, places]


@pytest.mark.parametrize("method", ["predict", "decision_function", "outputs", "probability"])
@pytest.mark.parametrize("library", [pd.DataFrame, Polars, Arrow])
def test_columns_are_matched_by_name_and_others_ignored(method, library):
    fit = ke.fit(library(FRAME), y, model=ke.Logistic())
    other = FRAME.assign(note="text", gap=np.nan, day=pd.Timestamp(0))[["note", "d", "gap", "b", "a", "day", "c"]]
    for points in (library(FRAME[list("dcba")]), library(other), X, X.tolist(), pd.DataFrame(X)):
        np.testing.assert_allclose(getattr(fit, method)(points), getattr(EXPECTED, method)(X), atol=1e-9)


@pytest.mark.parametrize("names", [[0, 1, 2, 3], [7, 2, 1, 0], pd.MultiIndex.from_product([["p", "q"], [1, 2]])])
def test_names_need_not_be_text(names):
    frame = pd.DataFrame(X, columns=names)
    assert (ke.fit(frame, y).predict(frame.iloc[:, ::-1]) == ke.fit(X, y).predict(X)).all()


def test_missing_columns_are_refused_by_name():
    with pytest.raises(ValueError, match=r"lack .*: 'b', 'd'\."):
        FIT.predict(FRAME.rename(columns={"b": "B", "d": "e"}))
    with pytest.raises(ValueError, match=r"lack .*: 'c'\."):
        FIT.predict(FRAME.iloc[0].drop("c"))


def test_repeated_names_match_only_in_their_own_order():
    frame = pd.DataFrame(X, columns=list("aabc"))
    fit = ke.fit(frame, y, model=ke.Logistic())
    assert (fit.predict(frame) == EXPECTED.predict(X)).all()
    for model, points in [(fit, frame.iloc[:, ::-1]), (fit, FRAME), (FIT, FRAME[list("abcda")])]:
        with pytest.raises(ValueError, match=r"share a name.*'a'"):
            model.predict(points)


def test_a_series_is_a_row_or_the_column_of_a_single_feature():
    row = FRAME.iloc[70, ::-1]
    np.testing.assert_allclose(FIT.outputs(row), EXPECTED.outputs(X[70:71]))
    np.testing.assert_allclose(FIT.outputs([row, FRAME.iloc[71]]), EXPECTED.outputs(X[70:72]))
    single, expected = ke.fit(FRAME[["c"]], y), ke.fit(X[:, 2], y).outputs(X[:, 2])
    np.testing.assert_allclose(single.outputs(FRAME["c"]), expected)
    np.testing.assert_allclose(single.outputs(row), expected[70:71])
    np.testing.assert_allclose(ke.fit(pd.DataFrame(X[:, 2]), y).outputs(FRAME["c"]), expected)


def test_a_fit_keeps_its_own_names_through_pickling_and_warm_starts():
    turned, expected = FRAME[list("dcba")], EXPECTED.outputs(X)
    assert b"pandas" not in pickle.dumps(FIT)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(FIT)).outputs(turned), expected)
    warm = ke.fit(turned, y, model=ke.Logistic(), start=FIT)
    for points in (FRAME, turned.to_numpy()):
        np.testing.assert_allclose(warm.outputs(points), expected, atol=1e-6)
    assert ke.fit(X, y, model=ke.Logistic(), start=FIT).columns is None
    old = pickle.loads(pickle.dumps(FIT))
    del old.__dict__["columns"]  # as 1.1.0 pickled it
    np.testing.assert_allclose(old.outputs(FRAME), expected)


def test_a_given_matrix_is_matched_by_its_points_names():
    gram, names = ke.RBF()(X[::5], X[::5]), [f"p{i}" for i in range(30)]
    frame, expected = pd.DataFrame(gram, names, names), ke.fit(gram, y[::5], ke.Precomputed())
    for given in (frame, frame.iloc[:, ::-1]):
        fit = ke.fit(given, y[::5], ke.Precomputed())
        np.testing.assert_allclose(fit.outputs(frame.sample(frac=1, axis=1, random_state=0)), expected.outputs(gram))
    with pytest.raises(ValueError, match="'p3'"):
        fit.predict(frame.drop(columns="p3"))
    with pytest.raises(ValueError, match="30 similarities"):
        expected.predict(ke.RBF()(X[:4], X[:31]))


def test_a_frame_of_texts_is_not_mistaken_for_its_names():
    texts = ["red apple", "red cherry", "blue sky", "blue sea"]
    fit = ke.fit(texts, [0, 0, 1, 1])
    assert fit.predict(pd.DataFrame({"text": texts})).tolist() == [0, 0, 1, 1]
    with pytest.raises(ValueError, match="one column"):
        fit.predict(pd.DataFrame({"text": texts, "more": texts}))


def test_an_index_in_another_order_is_refused_and_any_other_is_ignored():
    with pytest.raises(ValueError, match="same index in different orders"):
        ke.fit(FRAME.sample(frac=1, random_state=0), pd.Series(y))
    fit = ke.fit(FRAME[::2], pd.Series(y[::2]))
    assert (fit.predict(FRAME) == ke.fit(X[::2], y[::2]).predict(X)).all()
