"""A bare page shows what its step names, and no more."""

import math

import numpy as np

from kernel_explorer.drawing.ink import DOTTED, Ink
from kernel_explorer.session.panes.feature_table import feature_tables
from tests.student import at_step, commit, settled


def painted(app, monkeypatch, method):
    """The arguments of each call to this method of Ink."""
    calls, real = [], getattr(Ink, method)
    settled(app)
    with monkeypatch.context() as patch:
        patch.setattr(Ink, method, lambda *args, **more: (calls.append(args[1:]), real(*args, **more))[1])
        app.window.grab()
    return calls


def words(app, monkeypatch):
    return " ".join(call[2] for call in painted(app, monkeypatch, "text"))


def test_the_digits_are_plain_pictures_and_their_cost_is_one_curve(launch, monkeypatch):
    app = launch()
    at_step(app, "non-linear", "What explicit maps cost", answered=False)
    assert np.array_equal(app.figure().rows, np.arange(40))
    assert "40 training pictures" in words(app, monkeypatch) and "β" not in words(app, monkeypatch)
    assert not app.window.main.pane.offers_options
    commit(app, "3")
    assert app.figure().counts == {64: [math.comb(64 + degree, degree) for degree in range(1, 11)]}


def test_the_given_matrix_gets_its_verdict_only_once_the_question_is_answered(launch):
    app = launch()
    at_step(app, "non-linear", "A given matrix", answered=False)
    view = app.window.main.picture.view
    assert not app.figure().verdict and view.status(app.document.fitted, app.figure()) == "24 × 24 Gram matrix"
    at_step(app, "non-linear", "A given matrix")
    assert app.figure().verdict.startswith("Passes Mercer's test")


def test_the_perceptron_shows_its_result_and_its_alphas_alone(launch, monkeypatch):
    app = launch()
    at_step(app, "non-linear", "The kernel perceptron")
    app.type_into("value-gamma", "2")
    said = words(app, monkeypatch)
    assert app.figure().finished and "of each point" in said and "support vector" not in said
    assert "main-tabs" not in repr(app.window.main.pane.heading())


def test_the_weights_come_without_the_features_of_each_point(launch):
    app = launch()
    at_step(app, "non-linear", "Polynomial features")
    tables = feature_tables(app.document.fitted, app.scene.view)
    assert len(tables.weights.rows) == 11 and tables.values is None


def test_the_optimum_is_hidden_from_a_student_who_sets_the_heights(launch, monkeypatch):
    app = launch()
    at_step(app, "non-linear", "Fit the bumps by hand", answered=False)
    assert not any(call[3:] == (DOTTED,) for call in painted(app, monkeypatch, "lines"))
    assert "dotted" not in words(app, monkeypatch)
