"""What a step offers of a strip, and of the kernel builder."""

import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.allowed import Allowance, without_hidden_settings
from kernel_explorer.lessons.lesson_file import lesson_from_json
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.validation import validate
from kernel_explorer.session.controls.declarations import Group
from kernel_explorer.views.contest.edits import reveal
from kernel_explorer.views.curve.figure import CurveSettings
from tests.lessons.wording import step_of
from tests.session.front_end import shown_controls


def step_with(*controls):
    scene = {"source": {"name": "wave", "n": 10}, "kernel": "rbf(gamma=1) + periodic()", "model": {"name": "gp"}}
    document = {"title": "T", "steps": [{"title": "S", "scene": scene, "controls": list(controls)}]}
    return validate(lesson_from_json(document), typeset_formulas=False).steps[0]


def test_a_strip_shows_only_the_controls_that_the_step_names(start):
    app = start(step_with().scene)

    def shown(*controls):
        app.session.stage.set_step(step_with(*controls))
        pane = app.session.main
        return set(shown_controls(Group(pane.controls()))) if pane.offers_options else set()

    assert shown("gamma") == set()
    assert shown("maximise-evidence") == {"maximise-evidence"}
    assert shown("curve.bumps", "gram.terms") == {"setting-curve-bumps"}
    assert shown("curve-options", "curve.bumps") > {"setting-curve-bumps", "belief-samples", "maximise-evidence"}


@pytest.mark.parametrize(
    ("title", "named"),
    [
        ("Primal meets dual", {"solver-back", "solver-play", "solver-forward", "solver-scrub"}),
        ("Where the trick wins", {"pad-clear"}),
    ],
)
def test_a_button_brings_its_row_and_no_tabs(start, title, named):
    step = step_of("margins", title)
    app = start(step.scene)
    app.session.stage.set_step(step)
    assert set(shown_controls(Group(app.session.main.controls()))) == named
    assert "main-tabs" not in shown_controls(app.session.main.heading())


def test_the_game_of_lines_can_be_offered_without_the_sum_for_w(start):
    step = step_of("margins", "The widest band wins")
    app = start(reveal(step.scene, True))
    app.session.stage.set_step(step)
    assert set(shown_controls(Group(app.session.main.controls()))) == {"lines-add", "lines-reveal", "lines-done"}


def test_the_short_builder_has_only_the_sliders_that_are_named(start):
    app = start(step_with().scene)
    app.session.sidebar.show_only(frozenset({"add-kernel", "period"}))
    assert set(shown_controls(app.session.sidebar.controls())) == {"link-add", "menu-kernel", "kernel-remove", "period"}


def test_a_goal_counts_what_a_single_control_can_change_and_no_more():
    step = step_with("maximise-evidence", "curve.bumps")
    assert not Allowance.of(step).exceeded(apply_moves(step.scene, {"gamma": 3, "period": 1, "noise_variance": 2}))
    assert Allowance.of(step).exceeded(apply_moves(step.scene, {"kernel": "linear"})) == ["the kernel"]
    both = apply_moves(step.scene, {"curve.bumps": True, "curve.by_hand": True})
    assert without_hidden_settings(step, both).view.get(CurveSettings) == CurveSettings(bumps=True)


@pytest.mark.parametrize("name", ["curve.bump", "curve.intercept", "tuning.page"])
def test_a_setting_without_a_control_in_the_strip_is_refused(name):
    with pytest.raises(InputError, match="not the name of a control"):
        step_with(name)
