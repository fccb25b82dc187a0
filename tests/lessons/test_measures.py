import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_moons
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process.kernels import RBF, DotProduct, ExpSineSquared
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import rbf_kernel, sigmoid_kernel
from sklearn.svm import SVC

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.measures import MEASURES, measure, wording
from kernel_explorer.lessons.moves import find_slider, sliders
from kernel_explorer.lessons.reading import read, state_after
from kernel_explorer.lessons.state import State
from kernel_explorer.locations import resource
from tests.lessons.sample import SAMPLE

MOONS = {"source": {"name": "moons", "n": 60, "noise": 0.3, "seed": 5}, "kernel": "rbf(gamma=2)"}
X, y = make_moons(60, noise=0.3, random_state=5)
FOUR = {"data": {"classes": ["a", "b"], "points": [[-1, 0, 0], [1, 0, 1], [3, 1, 1], [2, -2, 1]]}, "kernel": "linear"}
CASES = []


def case(function):
    """It returns a state, and the values that measures have there: from scikit-learn, or worked out by hand."""
    CASES.append(cache(function))
    return CASES[-1]


def state(scene, **moves):
    return state_after(Step("", scene_from_json(scene)), moves)


@case
def an_svm_on_moons():
    theirs, opening = (SVC(C=C, gamma=2, tol=1e-10).fit(X, y) for C in (3, 1))
    f, beta, K = theirs.decision_function(X), theirs.dual_coef_[0], rbf_kernel(X, gamma=2)
    norm = math.sqrt(beta @ K[np.ix_(theirs.support_, theirs.support_)] @ beta)
    hinge, same, at_probe = 60 * hinge_loss(y, f), y[:, None] == y, theirs.decision_function([[0.3, 0.1]])[0]
    held_out = theirs.score(*make_moons(200, noise=0.2, random_state=1))
    moves = {"C": 3, "test": {"name": "moons", "n": 200, "seed": 1}, "probe.position": [0.3, 0.1]}
    return state(MOONS | {"model": {"name": "svc", "C": 1}}, **moves), {
        "points": 60,
        "test_points": 200,
        "spread 1": X[:, 1].std(),
        "support_vectors": len(beta),
        "at_bound": np.sum(np.abs(beta) == 3),
        "errors": np.sum(theirs.predict(X) != y),
        "accuracy": theirs.score(X, y),
        "test_accuracy": held_out,
        "test_error": 1 - held_out,
        "margin": 2 / norm,
        "half_margin": 1 / norm,
        "norm": norm,
        "intercept": theirs.intercept_[0],
        f"beta {theirs.support_[0]}": beta[0],
        f"alpha {theirs.support_[0]}": abs(beta[0]),
        "alpha_sum": np.abs(beta).sum(),
        "beta_sum": 0,
        "largest_beta": 3,
        "loss": hinge,
        "primal": norm**2 / 2 + 3 * hinge,
        "dual": np.abs(beta).sum() - norm**2 / 2,
        "drift": np.abs(f - opening.decision_function(X)).max(),
        "C": 3,
        "hard_margin": 0,
        "gamma": 2,
        "sigma": 0.5,
        "probe_f": at_probe,
        "probe_sum": at_probe,
        "probe_gap": 0,
        "kernel_work": 2 * np.count_nonzero(beta),
        "similarity_between": K[~same].mean(),
        "similarity_within": (K[same].sum() - 60) / (same.sum() - 60),
        "panels": 0,
    }


@case
def a_pinned_svm_beside_nine_panels():
    now, pinned = (SVC(gamma=gamma, tol=1e-10).fit(X, y).decision_function(X) for gamma in (2, 0.5))
    scene = MOONS | {"model": {"name": "svc", "C": 1}}
    scene |= {"pinned": scene | {"kernel": "rbf(gamma=0.5)"}, "view": {"side": "compare"}}
    return state(scene, **{"compare.by": "grid"}), {"ghost_gap": np.abs(now - pinned).max(), "panels": 9, "drift": 0}


@case
def edited_points():
    edited = state(FOUR, move=[[2, 6, 5]], delete=[1], add=[[0, 3, 1], [0, 4, 1]])
    return edited, {
        "edited_points": 4,
        "deleted_points": 1,
        "moved 2": 5,
        "moved 3": 0,
        "listed_as 3": 2,
        "classes": 2,
        "imbalance": 3,
    }


@case
def a_hard_margin_and_three_lines():
    """The SVM's line is x = 0. The user's are x = 0.5, x = −0.25 and x = 2.5."""
    lines = [[x, -1, x, 1] for x in (0.5, -0.25, 2.5)]
    return state(FOUR, C="inf", **{"lines.lines": lines, "probe.position": [0.1, 0]}), {
        "hard_margin": 1,
        "margin": 2,
        "weight 0": 1,
        "weight 1": 0,
        "line_half_width 0": 0.5,
        "line_errors 0": 0,
        "line_errors 2": 2,
        "line_side 0": -1,
        "line_side 1": 1,
        "best_line": 0.75,
    }


@case
def ridge_on_a_line():
    x, targets = np.array([[0], [1], [2], [4], [3], [5]]), np.array([1, 3, 2, 6, 5, 6])
    theirs = Ridge(alpha=2).fit(x[:4], targets[:4])
    squares = np.sum((theirs.predict(x[:4]) - targets[:4]) ** 2)
    data = {"features": ["x"], "points": np.column_stack([x, targets]).tolist(), "test": [4, 5]}
    scene = {"data": data, "kernel": "linear", "model": {"name": "ridge", "lambda": 2}}
    return state(scene, **{"curve.coefficients": [[2, 0.5]], "curve.intercept": 1}), {
        "lambda": 2,
        "r_squared": theirs.score(x[:4], targets[:4]),
        "test_r_squared": theirs.score(x[4:], targets[4:]),
        "weight 0": theirs.coef_[0],
        "slope": theirs.coef_[0],
        "f 1.5": theirs.predict([[1.5]])[0],
        "loss": squares,
        "primal": squares + 2 * theirs.coef_[0] ** 2,
        "hand_loss": 3 + 2 * 1,  # f = x + 1 misses three points by 1, and ‖w‖² = 1
    }


@case
def svr_with_its_tube():
    return state({"source": {"name": "curve"}, "model": {"name": "svr"}}, epsilon=0.3), {"epsilon": 0.3}


@case
def logistic_regression():
    theirs = LogisticRegression(C=1 / 2, tol=1e-10).fit(X, y)
    scene = MOONS | {"kernel": "linear", "model": {"name": "logistic", "lambda": 2}}
    return state(scene, **{"probe.position": [1, 0]}), {"probe_probability": theirs.predict_proba([[1, 0]])[0, 1]}


@case
def a_perceptron():
    """It errs on the first point, and then has f = x − 1, which is 0 at the second. After that f = 2x."""
    return state(FOUR | {"model": {"name": "perceptron"}}), {"mistakes": 2}


@case
def an_svm_with_no_intercept():
    """With f = wx, the nearest point, (1, 0), alone holds w at 1."""
    data = {"classes": ["a", "b"], "points": [[-2, 0, 0], [1, 0, 1]]}
    return state({"data": data, "kernel": "linear"}, C=10, intercept=False), {"beta_sum": 1}


@case
def a_polynomial_kernel():
    """k = (x·z + 2)³, and the Kernel view's points are (3, 1) and (2, −2)."""
    return state(FOUR | {"kernel": "poly(degree=3, gamma=1, coef0=2)"}, **{"kernel.points": [2, 3]}), {
        "degree": 3,
        "features": 10,
        "features_for 4": 35,
        "k_at_angle 60": 2.5**3,
        "opposite_ratio": 1 / 27,
        "trick_k": 216,
        "trick_dot": 216,
    }


@case
def an_rbf_kernel_cut_off_after_three_terms():
    """With γ = 1. The Trick page has the points (−1, 0) and (1, 0). The Taylor page has x = 1.5 and slides z."""
    z = np.linspace(-2.5, 4.5, 281)
    cut = np.exp(-(1.5**2) - z**2) * (1 + 3 * z + (3 * z) ** 2 / 2)
    return state(FOUR | {"kernel": "rbf(gamma=1)"}, **{"kernel.points": [0, 1], "kernel.terms": 3}), {
        "trick_k": math.exp(-4),
        "trick_dot": math.exp(-2) * (1 - 2 + 2),
        "trick_gap": math.exp(-2) - math.exp(-4),
        "taylor_gap": np.abs(cut - np.exp(-((1.5 - z) ** 2))).max(),
    }


@case
def a_combined_kernel():
    return state(FOUR | {"kernel": "linear + 2 * rbf + poly"}), {"nonlinear_parts": 2}


@case
def an_indefinite_kernel():
    least = np.linalg.eigvalsh(sigmoid_kernel(X, gamma=1, coef0=-1))[0]
    return state(MOONS | {"kernel": "sigmoid(gamma=1, coef0=-1)"}), {"least_eigenvalue": least}


@case
def an_added_gaussian():
    """The squared distances of class 1 from the centre, (3, 4), are 20, 9 and 37."""
    return state(FOUR, map="gaussian", **{"map-gamma": 0.1, "map-x": 3, "map-y": 4}), {
        "gamma": 0.1,
        "centre_distance": 5,
        "lowest_lift 1": math.exp(-3.7),
        "highest_lift 1": math.exp(-0.9),
    }


@case
def cross_validation_with_one_stray_point():
    """Whatever the folds, only the point of class 1 that lies among class 0 is predicted wrongly."""
    left = [[-5 + math.cos(i) / 4, math.sin(i) / 4, 0] for i in range(5)]
    right = [[5 + math.cos(i) / 4, math.sin(i) / 4, 1] for i in range(4)]
    data = {"classes": ["a", "b"], "points": [*left, *right, [-5, 0, 1]]}
    return state({"data": data, "kernel": "linear"}, C=1), {"cv_score": 0.9}


@case
def solving_by_hand():
    moves = {"C": "inf", "solver.w": [0.3, 0.4], "solver.foot": [0, 0], "solver.alphas": [[0, 0.25], [1, 0.25]]}
    return state(FOUR, **moves, **{"gram.entries": [1, 1, 1, 0.8, 0.8, 0], "feature-space.morph": 0.5}), {
        "hand_norm": 0.5,
        "hand_violations": 3,
        "hand_dual": 0.5 - 0.125,
        "hand_dual_share": 0.375 / 0.5,
        "hand_eigenvalue": 1 - 0.8 * math.sqrt(2),
        "hand_cosine": 0.8,
        "morph": 0.5,
    }


@case
def a_periodic_part():
    return state(MOONS | {"kernel": "linear + periodic(period=3)"}), {"period": 3}


@case
def sums_of_functions():
    K, theirs = (X @ X.T + 2) ** 2, SVC(C=1, kernel="poly", degree=2, gamma=1, coef0=2, tol=1e-10).fit(X, y)
    U, S, V = np.linalg.svd(K)
    scene = MOONS | {"kernel": "poly(degree=2, gamma=1, coef0=2)", "model": {"name": "svc", "C": 1}}
    return state(scene, **{"gram.terms": 3, "probe.position": [0.3, 0.1]}), {
        "coef0": 2,
        "mercer_gap": np.abs(U[:, :3] * S[:3] @ V[:3] - K).max(),
        "probe_dot": theirs.decision_function([[0.3, 0.1]])[0] - theirs.intercept_[0],
    }


@case
def two_bumps_far_apart():
    """K is the identity, so β = y/2, and an extra part of length 2 adds 4."""
    model = {"name": "ridge", "lambda": 1, "intercept": False}
    scene = {"data": {"features": ["x"], "points": [[0, 2], [9, 4]]}, "kernel": "rbf(gamma=1)", "model": model}
    return state(scene, **{"probe.extra": 2, "probe.position": [1]}), {"extra_loss": 5, "extra_penalty": 9}


@case
def one_ripple_of_two():
    """The first term is the mean of the two bumps."""
    scene = {
        "data": {"features": ["x"], "points": [[0, 2], [1, 4]]},
        "kernel": "laplacian(gamma=1)",
        "model": {"name": "ridge"},
    }
    return state(scene), {"ripple_gap": (1 - math.exp(-1)) / 2}


@case
def rates_past_a_threshold():
    theirs, (U, v) = SVC(C=1, gamma=2, tol=1e-10).fit(X, y), make_moons(200, noise=0.2, random_state=1)
    said, tested = (theirs.decision_function(each) > 0.4 for each in (X, U))
    moves = {"threshold": 0.4, "test": {"name": "moons", "n": 200, "seed": 1}}
    components, K = KernelPCA(2, kernel="rbf", gamma=2), rbf_kernel(X, gamma=2)
    second, beta = components.fit_transform(X)[:, 1], (2 * y - 1) / 30
    wrong = [np.sum((second >= cut) != y) for cut in second]
    return state(MOONS | {"model": {"name": "svc", "C": 1}}, **moves), {
        "threshold": 0.4,
        "precision": metrics.precision_score(y, said),
        "recall": metrics.recall_score(y, said),
        "test_precision": metrics.precision_score(v, tested),
        "test_recall": metrics.recall_score(v, tested),
        "test_balanced_accuracy": metrics.balanced_accuracy_score(v, tested),
        "eigenvalue 2": components.eigenvalues_[1],
        "component_errors 2": min(min(wrong), 60 - max(wrong)),
        "mmd": beta @ K @ beta,
        "p_value": 0.001,
    }


@case
def a_forecast_by_kriging_with_an_unknown_mean():
    ppm = np.loadtxt(resource("datasets", "co2.csv"), delimiter=",", skiprows=1, usecols=1)
    gram = (DotProduct(0) + ExpSineSquared(1, 1) + RBF(2))((np.arange(192)[:, None] + 0.5) / 12)
    bordered = np.block([[gram[:144, :144] + 0.25 * np.eye(144), np.ones((144, 1))], [np.ones(144), 0]])
    across = np.vstack([gram[:144, 144:], np.ones(48)])
    weights = np.linalg.solve(bordered, across)
    misses, std = ppm[144:] - ppm[:144] @ weights[:144], np.sqrt(gram.diagonal()[144:] - (weights * across).sum(0))
    scene = {"source": {"name": "co2"}, "split": {"fraction": 0.25, "last": True}, "model": {"name": "gp"}}
    found = state(scene, kernel="linear + periodic(period=1, sharpness=0.5) + rbf(gamma=0.125)", noise_variance=0.25)
    return found, {"test_rmse": np.sqrt(np.mean(misses**2)), "test_in_band": np.mean(np.abs(misses) <= 2 * std)}


@case
def the_leading_eigenvalues():
    return state(MOONS), {"leading_share 10": np.linalg.eigvalsh(rbf_kernel(X, gamma=2))[-10:].sum() / 60}


@case
def a_model_that_gives_up_the_rare_class():
    return state({"source": {"name": "rare"}, "model": {"name": "svc", "C": 0.001}}), {"cv_balanced_accuracy": 0.5}


@case
def a_gaussian_process_on_one_point():
    scene = {"data": {"points": [[0, 2]]}, "kernel": "rbf(gamma=1)"}
    return state(scene | {"model": {"name": "gp", "noise_variance": 3, "intercept": False}}), {
        "noise_variance": 3,
        "std 0": math.sqrt(3 / 4),
        "log_evidence": -(1 + math.log(8 * math.pi)) / 2,
    }


@case
def one_landmark_of_two():
    scene = {"data": {"points": [[0, 1], [1, 1]]}, "kernel": "linear", "feature_map": "nystroem(gamma=1, count=1)"}
    k = math.exp(-1)
    return state(scene | {"model": {"name": "ridge", "lambda": 1, "intercept": False}}), {
        "count": 1,
        "gram_error": (1 - k * k) / 2,
        "exact_gap": (1 + k) / (2 + k) - k * (1 + k) / (2 + k * k),
    }


@case
def a_model_that_learns_nothing():
    scene = {"source": {"name": "step", "noise": 0}, "model": {"name": "ridge", "lambda": 1e9, "intercept": False}}
    return state(scene), {"bias": 1, "variance": 0}


@pytest.mark.parametrize("known", CASES, ids=lambda known: known.__name__)
def test_measures_equal_known_values(known):
    ours, expected = known()
    assert {name: measure(name, ours) for name in expected} == pytest.approx(expected, abs=1e-4)


def test_every_measure_has_a_known_value():
    assert set(MEASURES) == {name.split()[0] for known in CASES for name in known()[1]}


@pytest.mark.parametrize("name", ["moved 1", "alpha 1", "test_error", "r_squared", "lambda", "sigma", "line_errors 0"])
def test_what_a_scene_lacks_has_no_value(name):
    assert wording(name, measure(name, state(FOUR, delete=[1]))) == "(none)"


@pytest.mark.parametrize("name", ["moons", "wave", "iris", "sentences", "graphs", "matrix"])
@pytest.mark.parametrize("model", ["svc", "ridge", "logistic", "one-class"])
def test_every_measure_survives_whatever_a_student_turns_the_scene_into(name, model):
    view = {"settings": {"lines": {"lines": [[0, 0, 1, 1]]}}}
    start, arguments = scene_from_json(MOONS), (" 0", " -1", " 0.5", " 999999999")
    names = [key + each for key, found in MEASURES.items() for each in (arguments if found.arguments else ("",))]
    for moves in ({"keep": list(range(0, 150, 3))}, {"keep": [0]}, {"keep": []}):
        fitted = state({"source": {"name": name}, "model": {"name": model}, "view": view}, **moves).fitted
        values = {each: measure(each, State(fitted, start)) for each in names}
        blank = {each for each, value in values.items() if wording(each, value) == "(none)"}
        assert blank == {each for each, value in values.items() if math.isnan(value)}
        assert values["points"] == len(fitted.scene.data) and ("support_vectors" not in blank) == fitted.fit.has_model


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
    of_the_view = {"gram.number", "gram.terms", "gram.mix"}
    assert set(sliders(scene)) == {"C", "degree", "gamma", "coef0", "n", "noise"} | of_the_view
    assert find_slider(scene, "gamma").sweep(100, 0.01, 5) == pytest.approx([100, 10, 1, 0.1, 0.01])
    assert find_slider(scene, "degree").sweep() == list(range(1, 11))
    assert len(find_slider(scene, "n").set(scene, 20).data) == 20
    for name, ends in (("gamma", (0, 1)), ("gamma", (2, 2)), ("C", (1, math.inf)), ("epsilon", (0, 1))):
        with pytest.raises(InputError):
            find_slider(scene, name).sweep(*ends)
