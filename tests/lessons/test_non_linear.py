"""The numbers that the second course states in words."""

import math

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from kernel_explorer.lessons.measures import measure
from kernel_explorer.lessons.reading import state_after
from tests.lessons.wording import step_of, steps_of

COST, DUAL = "What explicit maps cost", "More features than points"


def test_the_predicted_lambda_halves_the_slope():
    step = step_of("non-linear", "Ridge")
    assert np.var(step.scene.data.items) * 100 == pytest.approx(315, abs=0.5)
    halved = measure("weight 0", state_after(step, {"lambda": float(step.question.answer)}))
    assert halved == pytest.approx(0.418 / 2, abs=5e-4)


@pytest.mark.parametrize("title", [COST, DUAL])
def test_the_digits_are_the_first_threes_and_eights(title):
    data, (pictures, labels) = step_of("non-linear", title).scene.data, load_digits(return_X_y=True)
    rows = np.flatnonzero(np.isin(labels, (3, 8)))[:40]
    assert np.array_equal(data.items, pictures[rows])
    assert [int(data.classes[int(target)]) for target in data.targets] == labels[rows].tolist()


def test_the_dual_gives_the_primals_fit():
    fitted = state_after(step_of("non-linear", DUAL), {"degree": 2}).fitted
    data = fitted.scene.data
    padded = np.column_stack([np.ones(40), math.sqrt(0.001) * data.items])
    i, j = np.triu_indices(65)
    features = padded[:, i] * padded[:, j] * np.where(i == j, 1, math.sqrt(2))
    assert features.shape == (40, 2145)
    assert fitted.values[:, 0] == pytest.approx(Ridge().fit(features, 2 * data.targets - 1).predict(features), abs=1e-8)


def test_the_numbers_about_cost_are_right():
    two, three = (math.comb(64 + degree, degree) for degree in (2, 3))
    assert two < 40 * 64 < three
    assert (two, three) == (2145, 47905) and (two / 65) ** 2 == 1089
    assert round(8 * three**2 / 1e9) == 18
    assert [float(step_of("non-linear", title).question.answer) for title in (COST, DUAL)] == [3, 1089]


@pytest.mark.parametrize("penalty", [1, 100])
def test_each_miss_of_kernel_ridge_is_lambda_times_beta(penalty):
    fitted = state_after(step_of("non-linear", "Kernel ridge"), {"lambda": penalty}).fitted
    x, y = fitted.scene.data.items, fitted.scene.data.targets
    misses = y - KernelRidge(alpha=penalty, kernel="rbf", gamma=4.51).fit(x, y).predict(x)
    assert penalty * fitted.coef[:, 0] == pytest.approx(misses, abs=1e-8)


def test_the_perceptron_needs_fewer_mistakes_with_narrower_bumps():
    step = step_of("non-linear", "The kernel perceptron")
    wider, own, *narrower = (measure("mistakes", state_after(step, {"gamma": g})) for g in (0.1, 0.3, 0.5, 2, 1000))
    assert wider > own > max(narrower)


def test_every_goal_has_a_question_and_a_hint_and_none_is_on_a_test_score():
    for step in steps_of("non-linear"):
        if step.goal:
            assert step.question and step.goal.conditions[0].hint, step.title
            assert not any(each.measure.startswith("test_") for each in step.goal.conditions), step.title
