"""The verdicts here are those of a stopwatch, in Pyodide. Its worst move of a slider is given in seconds."""

from dataclasses import replace

import pytest

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.lessons.catalogue import shipped_names, shipped_path
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.models import MODELS
from kernel_explorer.scene.edits import delete_points
from kernel_explorer.web.slowness import is_slow, slow_steps
from tests.scenes_to_explain import scene_of


@pytest.mark.parametrize(
    ("data", "kernel", "model", "n", "seconds"),
    [
        ("moons", "rbf", "svc", 500, 0.3),
        ("moons", "rbf", "svc", 2_000, 1.8),
        ("moons", "linear", "svc", 2_000, 0.4),
        ("moons", "linear", "logistic", 5_000, 0.02),
        ("moons", "rbf", "logistic", 1_000, 0.6),
        ("moons", "rbf", "logistic", 2_000, 1.4),
        ("moons", "rbf", "mean", 2_000, 0.4),
        ("wave", "rbf", "ridge", 1_000, 0.3),
        ("wave", "rbf", "ridge", 5_000, 1.9),
        ("wave", "rbf", "gp", 1_000, 0.3),
        ("wave", "rbf", "gp", 2_000, 2.5),
        ("motifs", "words", "svc", 300, 0.04),
        ("motifs", "subsequence", "svc", 300, 2.2),
        ("strokes", "rbf", "svc", 200, 0.2),
        ("strokes", "rbf", "svc", 1_000, 1.8),
    ],
)
def test_a_scene_is_slow_if_it_was_measured_to_be(data, kernel, model, n, seconds):
    assert is_slow(scene_of(data, kernel, MODELS[model](), n=n)) == (seconds > 1)


@pytest.mark.parametrize("name", shipped_names())
def test_no_shipped_step_is_slow(name):
    assert slow_steps(read_lesson(shipped_path(name))) == []


def test_only_the_sliders_and_the_numbers_that_a_step_shows_count():
    plain = Step("Plain", scene_of("moons", "rbf(gamma=1)", n=2_000))
    logistic = Step("Logistic", scene_of("moons", "rbf(gamma=1)", MODELS["logistic"](), n=600))
    steps = plain, replace(plain, controls=frozenset({"gamma"})), logistic, replace(logistic, text="It is {variance}.")
    assert slow_steps(Lesson("Sizes", steps)) == [1, 3]


@pytest.mark.parametrize("kept", [0, 1])
def test_a_scene_with_next_to_no_points_is_quick(kept):
    scene = scene_of("moons")
    assert slow_steps(Lesson("Few", (Step("Few", delete_points(scene, scene.data.ids[kept:])),))) == []


def test_it_can_be_cancelled():
    def cancel():
        raise Cancelled

    scene = scene_of("moons")
    with interruptible(Interrupter(cancel)), pytest.raises(Cancelled):
        is_slow(scene)
