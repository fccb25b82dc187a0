import math

import pytest

import kernel_explorer as ke
from kernel_explorer.errors import InputError
from tests.session.front_end import shown_controls


def test_only_the_controls_that_apply_are_declared_as_shown(start):
    app = start()
    assert {"gamma", "C", "n", "noise"} <= set(shown := shown_controls(app.session.sidebar.controls()))
    assert "degree" not in shown
    app.control("menu-kernel").action(ke.Polynomial)
    assert app.control("degree").value == app.scene.kernel.degree
    app.session.sidebar.show_only(frozenset({"C"}))
    assert set(shown_controls(app.session.sidebar.controls())) == {"C", "switch-C"}


def test_a_drag_is_one_undo_step_and_hard_margin_goes_back_to_its_value(start):
    app = start()
    before = app.scene.model.C
    for value in (2.0, 3.0, 4.0):
        app.control("C").action(value)
    app.control("switch-C").action(True)
    assert math.isinf(app.scene.model.C)
    app.control("switch-C").action(False)
    assert app.scene.model.C == 4
    for _ in range(3):
        app.session.commands["undo"].run()
    assert before == app.scene.model.C


def test_mistyped_values_are_refused_and_change_nothing(start):
    app = start()
    before = app.scene
    app.control("gamma").typed("-1")
    app.control("link-combine").action()
    with pytest.raises(InputError):
        app.control("formula-expression").action("rbf(")
    assert app.scene is before and app.session.messages.shown.complaint
