"""The shipped steps, after the things that they invite a student to do."""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import describe_point, without_advice
from kernel_explorer.kernels.graph import Graph, WeisfeilerLehman
from kernel_explorer.lessons.catalogue import shipped_names
from kernel_explorer.lessons.measures import measure
from kernel_explorer.lessons.moves import sliders, within_reach
from kernel_explorer.lessons.reading import blanks, read, state_after
from kernel_explorer.lessons.state import State
from kernel_explorer.locations import resource
from kernel_explorer.scene.view_edits import toggle_side
from tests.lessons.wording import plain, step_of, steps_of, words

AMONG_THE_ORANGE = {"move": [[39, -8, -5]]}


def invited(step):
    """Each shown slider at both ends, each shown switch, a point dragged across, and classes erased."""
    scene, data = step.scene, step.scene.data
    few = {"keep": data.ids[:: max(1, len(data) // 50)].tolist()} if len(data) > 200 else {}  # for speed
    for name, ref in sliders(scene).items():
        if name in step.controls or ("." in name and within_reach(step, name)):
            yield from (few | {name: end} for end in (ref.parameter.slider.low, ref.parameter.slider.high))
    if "C" in step.controls and scene.task == "classification":
        yield few | {"C": "inf"}
    if "intercept" in step.controls:
        yield {"intercept": False}
    others = data.targets != data.targets[0]
    if data.dimension in (1, 2):
        yield few | {"move": [[int(data.ids[0]), *scene.positions[others].mean(axis=0).tolist()]]}
    if data.classes:
        yield {"keep": data.ids[others][:20].tolist()}
    yield from ({"keep": data.ids[:count].tolist()} for count in (0, 1))


@pytest.mark.parametrize("course", shipped_names())
def test_no_invited_move_shows_a_number_without_a_value(course):
    found = [
        (step.title, str(moves)[:60], names)
        for step in steps_of(course)
        for moves in invited(step)
        if (names := blanks(step, state_after(step, moves)))
    ]
    assert found == []


@pytest.mark.parametrize("course", shipped_names())
def test_every_step_has_a_task_and_every_goal_a_solution_on_the_sliders(course):
    for step in steps_of(course):
        assert step.task and (step.goal is None or step.goal.solution), step.title
        for name, value in step.goal.solution.items() if step.goal else ():
            if ref := sliders(step.scene).get(name):
                assert ref.parameter.slider.low <= value <= ref.parameter.slider.high, step.title


def test_the_courses_set_at_least_ten_goals():
    assert sum(step.goal is not None for course in shipped_names() for step in steps_of(course)) >= 10


@pytest.mark.parametrize(
    ("course", "title", "moves", "said", "unsaid"),
    [
        ("margins", "Many lines separate", {}, "A says orange, B says blue and C says orange", "Reset"),
        ("margins", "Many lines separate", {"probe.position": [-3, -2]}, "A says blue, B says orange", "Reset"),
        ("margins", "Many lines separate", AMONG_THE_ORANGE, "Reset brings", "each get every"),
        ("margins", "The widest band wins", AMONG_THE_ORANGE, "No line separates", "half-widths are"),
        ("margins", "The margin is 2/‖w‖", AMONG_THE_ORANGE, "no solution", "of length"),
        ("margins", "The Lagrangian and the dual", AMONG_THE_ORANGE, "No line separates", "adding up"),
        ("margins", "Only support vectors matter", {}, "outside the band, on its own side", "so far"),
        ("margins", "Only support vectors matter", {"keep": [5, 24, 39]}, "Only the support vectors are", "finishes"),
        ("margins", "Only support vectors matter", AMONG_THE_ORANGE, "no single separating line", "has changed"),
        ("margins", "A line fails", {"C": "inf"}, "no solution at all", "still returns"),
        ("margins", "Lift it", {"map-x": 0.5}, "moved the hill", "(none)"),
        ("margins", "A similarity that is no kernel", {}, "fails the test", "passes the test on"),
        ("margins", "A similarity that is no kernel", {"coef0": 1}, "passes the test on", "negative squared"),
        ("margins", "Regularise", {"C": 1000, "keep": list(range(0, 1000, 20))}, "narrower.", "is small"),
        ("margins", "γ and C", {"C": "inf"}, "opens with one of those", "this boundary"),
        ("margins", "Judge it on new points", {"C": "inf", "gamma": 1.9}, "Only new points tell them apart", "smoo"),
        ("margins", "Judge it on new points", {"C": 1, "gamma": 2}, "gets some training points wrong", "perfect"),
        ("non-linear", "C and γ, side by side", {}, "exactly the same size", "whole plane"),
        ("non-linear", "C and γ, side by side", {"add": [[1.1, 1.4, 0]]}, "whole plane", "are support vectors"),
        ("non-linear", "Kernels from kernels", {"kernel": "poly(degree=2)"}, "Use only linear", "A product of two"),
        ("non-linear", "Kernels from kernels", {"kernel": " * ".join(["linear"] * 5)}, "It is now", "Use only linear"),
    ],
)
def test_the_words_fit_what_the_student_did(course, title, moves, said, unsaid):
    text = words(step_of(course, title), moves)
    assert said in text and unsaid not in text


def test_a_margin_that_is_called_hard_is_hard():
    for title in ("The margin is 2/‖w‖", "The Lagrangian and the dual", "Only support vectors matter"):
        step = step_of("margins", title)
        assert math.isinf(step.scene.model.C) and not state_after(step, AMONG_THE_ORANGE).fit.has_model


def test_alpha_is_0_outside_the_band_only_on_a_points_own_side():
    state = state_after(step_of("margins", "Hinge loss and the soft margin"), {"move": [[39, -8, -9]]})
    assert state.fitted.values[39, 0] > 1 and measure("alpha 39", state) == pytest.approx(0.1)
    entries = resource("help", "glossary.md").read_text(encoding="utf-8").splitlines()
    assert all("own side" in entry for entry in entries if "outside the band" in entry)


def test_the_point_to_recruit_is_called_what_hovering_calls_it():
    step, moves = step_of("margins", "Recruit a support vector"), {"delete": [0, 1]}
    state = state_after(step, moves)
    assert describe_point(state.fitted, state.row(32))[0].startswith("Point 30 ")
    assert "Find point 30," in words(step, moves)


def test_the_text_notices_that_the_panels_are_gone():
    step = step_of("non-linear", "C and γ, side by side")
    reading = read(step, State(fit_scene(toggle_side(step.scene, "compare")), step.scene))
    assert "panels are closed" in plain(reading.blocks(step.text), reading.numbers)
    assert "panels are closed" not in words(step, {})


def test_the_top_row_gives_the_plane_to_the_larger_class():
    step, grid = step_of("non-linear", "C and γ, side by side"), np.random.default_rng(0).uniform(-4, 4, (500, 2))
    for gamma in (0.1, 1, 5):
        for larger in (0, 1):
            fitted = state_after(step, {"C": 0.001, "gamma": gamma, "add": [[1.1, 1.4, larger]]}).fitted
            theirs = SVC(C=0.001, gamma=gamma).fit(fitted.scene.data.items, fitted.scene.data.targets)
            assert set(theirs.predict(grid)) == set(fitted.fit.predictions(fitted.outputs(grid))) == {larger}


def test_a_small_gamma_is_not_blamed_on_c_alone():
    message = state_after(step_of("non-linear", "Scale first"), {"gamma": 0.001, "scale": True}).fit.message
    assert "kernel" in message and without_advice(message) == "No point reaches the margin."
    message = state_after(step_of("margins", "The margin is 2/‖w‖"), AMONG_THE_ORANGE).fit.message
    assert without_advice(message).endswith("cannot separate the classes, or only by a rounding error.")


def test_weisfeiler_lehman_cannot_tell_one_ring_from_two():
    six = Graph((0,) * 6, tuple((i, (i + 1) % 6) for i in range(6)))
    threes = replace(six, edges=((0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)))
    assert WeisfeilerLehman(rounds=5)(np.array([six]), np.array([threes]))[0, 0] == pytest.approx(1)
    text = step_of("non-linear", "Kernels on graphs").text
    assert "one ring of six looks like two rings of three" in text and "everything within" not in text


def test_the_default_of_c0_is_credited_to_the_right_class():
    assert (SVC().coef0, KernelRidge().coef0) == (0, 1)
    assert "SVC but not of its KernelRidge" in words(step_of("non-linear", "The polynomial kernel"), {})
