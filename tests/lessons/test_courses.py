"""The shipped steps, after the things that they invite a student to do."""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import describe_point, without_advice
from kernel_explorer.errors import InputError
from kernel_explorer.kernels.graph import Graph, WeisfeilerLehman
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.catalogue import shipped_document, shipped_names
from kernel_explorer.lessons.measures import measure
from kernel_explorer.lessons.prose import contents
from kernel_explorer.lessons.reading import read, state_after
from kernel_explorer.lessons.state import State
from kernel_explorer.locations import resource
from kernel_explorer.scene.view_edits import toggle_side
from tests.lessons.courses import assert_tasks_and_solutions
from tests.lessons.wording import plain, recruiting, step_of, steps_of, words

AMONG_THE_ORANGE = {"move": [[39, -8, -5]]}


COURSES = ("margins", "non-linear", "beyond")


@pytest.mark.parametrize("course", shipped_names())
def test_every_step_has_a_task_and_every_goal_a_solution_on_the_sliders(course):
    assert_tasks_and_solutions(course)


@pytest.mark.parametrize("course", COURSES)
def test_a_course_asks_for_work_in_short_chapters_and_ends_on_unseen_points(course):
    steps = steps_of(course)
    starts = [index for index, step in enumerate(steps) if step.chapter]
    ends = [steps[index - 1] for index in [*starts[1:], len(steps)]]
    assert sum(bool(step.goal or step.question) for step in steps) >= 0.8 * len(steps)
    assert starts[0] == 0 and set(np.diff([*starts, len(steps)])) <= {3, 4, 5, 6}
    assert all(step.goal or step.question for step in ends) and all(step.slide.line for step in steps)
    assert ends[-1].continues and ends[-1].scene.data.test.any()
    assert not steps[-2].scene.data.test.any()


@pytest.mark.parametrize("course", COURSES)
def test_classes_keep_their_labels_and_bold_terms_are_in_the_glossary(course):
    steps = steps_of(course)
    planes = [step.scene.data for step in steps if step.scene.data.dimension == 2]
    assert {data.classes for data in planes if len(data) > 2} == {("-1", "+1")}  # a lone pair is named x and z
    glossary = resource("help", "glossary.md").read_text(encoding="utf-8").casefold()
    terms = {run.content.casefold() for step in steps for run in contents(step.texts, "text") if run.bold}
    assert [term for term in terms if len(term) < 40 and term.removesuffix("s") not in glossary] == []


@pytest.mark.parametrize(
    ("course", "title", "moves", "said", "unsaid"),
    [
        ("margins", "How wide is the band?", AMONG_THE_ORANGE, "No band fits", "Watch the margin"),
        ("margins", "Only support vectors matter", {"keep": [5, 24, 39]}, "Only the support vectors are", "finishes"),
        ("margins", "A line fails", {"C": "inf"}, "no solution at all", "still returns"),
        ("margins", "Lift it", {"map-x": 0.5}, "moved the hill", "(none)"),
        ("non-linear", "C and γ, side by side", {}, "exactly the same size", "whole plane"),
        ("non-linear", "C and γ, side by side", {"add": [[1.1, 1.4, 0]]}, "whole plane", "same size"),
        ("beyond", "Say what you know", {"kernel": "linear + periodic(period=2)"}, "same year twice", "Add a part"),
        ("beyond", "What is left over", {"kernel": "linear + periodic(period=1) + rbf()"}, "will scatter", "drift:"),
        ("beyond", "The hidden years", {}, "too sure of itself", "0%"),
    ],
)
def test_the_words_fit_what_the_student_did(course, title, moves, said, unsaid):
    text = words(step_of(course, title), moves)
    assert said in text and unsaid not in text


@pytest.mark.parametrize("course", shipped_names())
def test_a_course_has_ids_of_its_own_in_its_file(course):
    lesson = shipped_document(course)
    questions = [step["question"] for step in lesson["steps"] if "question" in step]
    options = [option for question in questions for option in question.get("options", [])]
    assert all(each.get("id") for each in (lesson, *lesson["steps"], *questions, *options))


@pytest.mark.parametrize("course", COURSES)
def test_every_wrong_option_has_a_remark_that_does_not_quote_the_answer(course):
    for step in steps_of(course):
        if step.question and len(step.question.options) > 2:
            key = AnswerKey(step)
            remarks = [key.mark(each.text).first_remark for each in step.question.options if each.text != key.best()]
            assert all(remark and key.best().casefold() not in remark.casefold() for remark in remarks), step.title


def test_the_trick_wins_on_odd_and_even_digits_and_its_saving_is_counted_in_work():
    step = step_of("margins", "Where the trick wins")
    digits, data = GALLERY["digits"].make(), step.scene.data
    assert data.classes == ("even", "odd") and np.array_equal(data.targets, digits.targets % 2)
    for degree, wrong in ((1, 114), (4, 15)):
        theirs = SVC(kernel="poly", degree=degree, gamma=0.001, coef0=1, C=10, tol=1e-8)
        theirs.fit(data.items[data.train], data.targets[data.train])
        assert (theirs.predict(data.items[data.test]) != data.targets[data.test]).sum() == wrong
        assert measure("test_error", state_after(step, {"degree": degree})) == pytest.approx(wrong / data.test.sum())
    said = words(step, step.goal.solution)
    assert f"{64 * len(theirs.support_):,} products" in said and f"needs {math.comb(68, 4):,}" in said


def test_a_prior_that_awaits_its_points_is_no_obstacle():
    step = step_of("beyond", "Pin it down")
    reading = read(step, state_after(step, {}))
    assert not reading.met and not reading.obstacle


def test_classes_keep_their_names_when_the_points_are_made_again():
    data = state_after(step_of("beyond", "More points"), {"n": 200}).scene.data
    assert len(data) == 200 and data.classes == ("-1", "+1")


def test_group_needs_a_name_for_every_class():
    with pytest.raises(InputError, match="each of the 2 classes"):
        state_after(step_of("margins", "A line fails"), {"group": ["one"]})


def test_what_was_false_is_stated_rightly():
    assert "how wrong the *average* of those fits is" in step_of("beyond", "Bias and variance").text
    assert "narrow" in step_of("beyond", "Kernel PCA").question.prompt
    assert r"|g(u) - h(u)| \le \|g - h\|\; \sqrt{k(u, u)}" in step_of("margins", "Functions are vectors").text


def test_a_margin_that_is_called_hard_is_hard():
    for title in ("How wide is the band?", "Only support vectors matter"):
        step = step_of("margins", title)
        assert math.isinf(step.scene.model.C) and not state_after(step, AMONG_THE_ORANGE).fit.has_model


def test_alpha_is_0_outside_the_band_only_on_a_points_own_side():
    state = state_after(step_of("margins", "Only support vectors matter"), {"C": 0.1, "move": [[39, -8, -9]]})
    assert state.fitted.values[39, 0] > 1 and measure("alpha 39", state) == pytest.approx(0.1)
    entries = resource("help", "glossary.md").read_text(encoding="utf-8").splitlines()
    assert all("own side" in entry for entry in entries if "outside the band" in entry)


def test_the_point_to_recruit_is_called_what_hovering_calls_it():
    step, moves = recruiting(), {"delete": [0, 1]}
    state = state_after(step, moves)
    assert describe_point(state.fitted, state.row(11))[0].startswith("Point 9 ")
    assert "Find point 9," in words(step, moves)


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
    assert "kernel" in message and without_advice(message) == "Every point is inside the band."
    message = state_after(step_of("margins", "How wide is the band?"), AMONG_THE_ORANGE).fit.message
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
