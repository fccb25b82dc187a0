"""The formula that a class shows is the one that counts."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

import kernel_explorer as ke
from kernel_explorer.kernels import KERNELS, Kernel

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 2))
Y = X[:, 0] * X[:, 1] > 0
AXIS = np.linspace(-2, 2, 40)
GRID = np.column_stack([np.tile(AXIS, 40), np.repeat(AXIS, 40)])


def cauchy(a, b):
    return 1 / (1 + cdist(a, b, "sqeuclidean"))


class Formula:
    def evaluate(self, a, b):
        return cauchy(a, b)


@pytest.mark.parametrize("name", [name for name, kind in KERNELS.items() if kind().domain == "vector"])
@pytest.mark.parametrize("mixed_in", [False, True])
def test_an_override_is_what_is_fitted_and_drawn(name, mixed_in):
    bases, members = ((Formula, KERNELS[name]), {}) if mixed_in else ((KERNELS[name],), {"evaluate": Formula.evaluate})
    kernel = type("Cauchy", bases, members)()
    coef = np.ones((len(X), 1))
    taken = kernel.matrix_route(X, X), kernel.sum_route(X, X, coef), kernel.grid_route(AXIS, AXIS, X, coef, False)
    assert {route.name for route in taken} == {"formula"}
    assert not kernel.always_valid and kernel.feature_count(2) is None and "Cauchy" in kernel.formula()
    for whole, formula in ((kernel, cauchy), (2 * kernel * kernel, lambda a, b: 2 * cauchy(a, b) ** 2)):
        fit, theirs = ke.fit(X, Y, whole, ke.SVC(C=1)), SVC(kernel=formula, tol=1e-8).fit(X, Y)
        assert fit.surface(AXIS, AXIS).ravel() == pytest.approx(theirs.decision_function(GRID), abs=1e-4)


def test_an_override_that_is_no_kernel_is_not_called_optimal():
    @dataclass(frozen=True)
    class Disc(ke.RBF):
        def evaluate(self, a, b):
            return 1.0 * (cdist(a, b) < 1)

    assert ke.fit(X, Y, Disc(), ke.SVC(C=1)).status != "optimal"


def test_overriding_a_part_of_the_formula_counts_too():
    class Manhattan(ke.Matern32):
        def scaled_distances(self, a, b):
            return cdist(a, b, "cityblock")

    distances = cdist(X, X, "cityblock")
    assert Manhattan()(X, X) == pytest.approx((1 + distances) * np.exp(-distances))


def test_a_text_kernel_keeps_its_override_once_it_has_met_the_texts():
    class Lengths(ke.Words):
        def evaluate(self, a, b):
            return np.outer([len(text) for text in a], [len(text) for text in b]).astype(float)

    fit = ke.fit(["a", "bb", "cccccc", "ddddddd"], [0, 0, 1, 1], Lengths(), ke.SVC(C=100))
    assert fit.decision_function(["xxxx", "yyyyyy"]) == pytest.approx([0, 1], abs=1e-6)


def test_a_subclass_that_changes_only_a_name_keeps_its_routes():
    class Gaussian(ke.RBF):
        title = "Gaussian"

    assert Gaussian().always_valid and Gaussian().matrix_route(X, X).name == "loop"


def test_a_changed_feature_map_is_what_is_drawn():
    class Doubled(ke.Powers):
        def __call__(self, points):
            return np.tanh(super().__call__(points))

    fit = ke.fit(X, Y, ke.Mapped(Doubled(2)), ke.SVC(C=1))
    assert fit.surface(AXIS, AXIS).ravel() == pytest.approx(fit.decision_function(GRID))


def test_a_formula_that_is_set_after_the_class_was_made_counts_too():
    class Late(ke.RBF):
        pass

    Late.evaluate = lambda self, a, b: 1 / (1 + ((a[:, None] - b) ** 2).sum(axis=2))
    assert Late()(np.zeros((1, 2)), np.array([[2.0, 0.0]])) == pytest.approx(0.2) and not Late().always_valid


def test_a_kernel_s_own_grid_draws_its_surface_and_is_not_inherited_with_another_formula():
    class Flat(Kernel):
        title = "Flat"

        def evaluate(self, a, b):
            return np.ones((len(a), len(b)))

        def grid(self, xs, ys, centres, coef):
            drawn.append(len(centres))
            return np.full((len(ys), len(xs)), coef.sum())

    class Cauchy(Formula, Flat):
        pass

    drawn, coef = [], np.ones((len(X), 1))
    assert (2 * Flat() + Flat()).sums_on_grid(AXIS, AXIS, X, coef, False) == pytest.approx(3 * len(X))
    assert Cauchy().sums_on_grid(AXIS, AXIS, X, coef, False).ravel() == pytest.approx(cauchy(GRID, X).sum(axis=1))
    assert drawn == [len(X)] * 2
