import json
import threading
from dataclasses import replace
from queue import SimpleQueue

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import kernel_explorer as ke

X = np.random.default_rng(0).normal(size=(40, 2)) * [1, 3]
Y = np.where(X[:, 0] * X[:, 1] > 0, "same", "other")


def test_the_kernel_does_the_work_and_gives_the_points_back(monkeypatch):
    monkeypatch.setattr("kernel_explorer.jit.prepare_in_background", lambda: None)
    before, sent = set(threading.enumerate()), SimpleQueue()
    widget = ke.widget(X, Y, kernel=ke.RBF(gamma=1.0))
    assert np.array_equal(widget.result().X, X) and set(threading.enumerate()) == before
    widget.send = lambda message, buffers: sent.put(message)

    def from_page(**message):
        widget._handle_custom_msg(message, [])

    def status_becomes(words):
        while words not in json.dumps(json.loads(sent.get(timeout=60)["update"])["regions"].get("status-bar", "")):
            pass

    from_page(view="a", dark=False)
    from_page(view="a", events=[["", "size", [900, 600, 1]], ["canvas", "size", [600, 500, 1]]])
    status_becomes("optimal")
    from_page(view="b", dark=True)  # the notebook's page is loaded again
    status_becomes("optimal")
    click = [
        ["canvas", "mouse", {"did": did, "at": [70, 60], "button": "left", "shift": False}]
        for did in ("press", "release")
    ]
    from_page(view="a", events=click)
    from_page(view="b", events=[*click, ["value-gamma", "change", "0.5"]])
    status_becomes("of 41")
    widget.close()
    result = widget.result()
    assert (len(result.X), result.y[-1], result.kernel.gamma) == (41, "other", 0.5)
    oracle = SVC(C=result.model.C, gamma=0.5, tol=1e-10).fit(*result)
    assert result.fit().decision_function(X) == pytest.approx(oracle.decision_function(X), abs=1e-5)
    assert set(threading.enumerate()) == before


def test_the_fit_leaves_out_held_out_points_and_sees_standardised_ones():
    test = np.arange(40) % 4 == 0
    result = replace(ke.widget(X, Y, kernel=ke.RBF(gamma=1.0)).result(), scaled=True, test=test)
    scaler = StandardScaler().fit(X[~test])
    oracle = SVC(C=result.model.C, gamma=1, tol=1e-10).fit(scaler.transform(X[~test]), Y[~test])
    found = result.fit().decision_function(result.inputs(X[test]))
    assert found == pytest.approx(oracle.decision_function(scaler.transform(X[test])), abs=1e-5)


@pytest.mark.parametrize(
    "arguments",
    [(X, None, None, ke.OneClass()), (X, X[:, 0]), (X @ X.T, Y, "precomputed"), (["a b", "b c", "c d"], [0, 1, 1])],
)
def test_the_fit_of_an_untouched_widget_is_that_of_its_arguments(arguments):
    assert ke.widget(*arguments).result().fit().values == pytest.approx(ke.fit(*arguments).values)
