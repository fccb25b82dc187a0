import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.measures import MEASURES, measure, wording
from kernel_explorer.lessons.moves import find_slider, sliders
from kernel_explorer.lessons.replay import read, state_after
from kernel_explorer.lessons.state import State
from tests.lessons.sample import SAMPLE

MOONS = {"source": {"name": "moons", "n": 60, "noise": 0.3, "seed": 5}, "kernel": "rbf(gamma=2)"}


def state(scene, **moves):
    return state_after(Step("", scene_from_json(scene)), moves)


def test_measures_equal_scikit_learn():
    X, y = make_moons(60, noise=0.3, random_state=5)
    theirs = SVC(C=3, gamma=2, tol=1e-10).fit(X, y)
    f, beta, K = theirs.decision_function(X), theirs.dual_coef_[0], rbf_kernel(X, gamma=2)
    norm = math.sqrt(beta @ K[np.ix_(theirs.support_, theirs.support_)] @ beta)
    hinge, same = 60 * hinge_loss(y, f), y[:, None] == y
    expected = {
        "support_vectors": len(beta),
        "at_bound": np.sum(np.abs(beta) == 3),
        "errors": np.sum(theirs.predict(X) != y),
        "test_error": 1 - theirs.score(*make_moons(200, noise=0.2, random_state=1)),
        "margin": 2 / norm,
        "intercept": theirs.intercept_[0],
        f"beta {theirs.support_[0]}": beta[0],
        f"alpha {theirs.support_[0]}": abs(beta[0]),
        "loss": hinge,
        "primal": norm**2 / 2 + 3 * hinge,
        "dual": np.abs(beta).sum() - norm**2 / 2,
        "probe_f": theirs.decision_function([[0.3, 0.1]])[0],
        "similarity_between": K[~same].mean(),
        "similarity_within": (K[same].sum() - 60) / (same.sum() - 60),
        "spread 1": X[:, 1].std(),
        "sigma": 0.5,
    }
    ours = state(MOONS, C=3, test={"name": "moons", "n": 200, "seed": 1}, **{"probe.position": [0.3, 0.1]})
    assert {name: measure(name, ours) for name in expected} == pytest.approx(expected, abs=1e-4)


def test_edits_are_counted_and_a_change_of_f_is_seen():
    edited = state(MOONS, move=[[3, 9, 9]], delete=[4, 5], add=[[0, 0, 1]])
    assert measure("edited_points", edited) == 4
    assert measure("moved 3", edited) == pytest.approx(math.dist(edited.start.data.items[3], (9, 9)))
    assert measure("moved 6", edited) == 0 and math.isnan(measure("moved 4", edited))
    assert measure("drift", edited) > 0.01 and measure("drift", state(MOONS)) == 0


@pytest.mark.parametrize("name", ["moons", "wave", "iris", "sentences", "graphs", "matrix"])
@pytest.mark.parametrize("model", ["svc", "ridge", "logistic", "one-class"])
def test_every_measure_survives_whatever_a_student_turns_the_scene_into(name, model):
    view = {"settings": {"lines": {"lines": [[0, 0, 1, 1]]}}}
    start = scene_from_json(MOONS)
    for moves in ({"keep": list(range(0, 150, 3))}, {"keep": [0]}, {"keep": []}):
        fitted = state({"source": {"name": name}, "model": {"name": model}, "view": view}, **moves).fitted
        for key, found in MEASURES.items():
            for argument in (" 0", " -1", " 0.5", " 999999999") if found.arguments else ("",):
                assert wording(key + argument, measure(key + argument, State(fitted, start)))


def test_a_share_is_never_rounded_to_all_or_none():
    words = [wording("accuracy", value) for value in (0, 1e-5, 0.958, 0.99999, 1, math.nan)]
    assert words == ["0%", "0.1%", "95.8%", "99.9%", "100%", "(none)"]


def test_a_goal_needs_a_finished_fit_and_gives_its_hint():
    step = read_lesson(SAMPLE).steps[0]
    solved = state_after(step, {"C": 0.25})
    assert read(step, solved).met
    unfinished = replace(solved.fitted, fit=replace(solved.fit, interrupted=True))
    assert not read(step, replace(solved, fitted=unfinished)).met
    cheated = read(step, state_after(step, {"move": [[1, 4, 0]]}))
    assert (cheated.met, cheated.hint, cheated.numbers) == (False, "Leave the points alone.", {"margin": "5"})


def test_a_sweep_steps_as_its_slider_does():
    scene = scene_from_json(MOONS | {"kernel": "poly", "view": {"side": "gram"}})
    assert set(sliders(scene)) == {"C", "degree", "gamma", "coef0", "n", "noise", "gram.number"}
    assert find_slider(scene, "gamma").sweep(100, 0.01, 5) == pytest.approx([100, 10, 1, 0.1, 0.01])
    assert find_slider(scene, "degree").sweep() == list(range(1, 11))
    assert len(find_slider(scene, "n").set(scene, 20).data) == 20
    for name, ends in (("gamma", (0, 1)), ("gamma", (2, 2)), ("C", (1, math.inf)), ("epsilon", (0, 1))):
        with pytest.raises(InputError):
            find_slider(scene, name).sweep(*ends)
