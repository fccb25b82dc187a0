"""Each route can be forced by name, says that it ran, and gives the fit of the plain route."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons

from kernel_explorer.kernels import RBF, Linear
from kernel_explorer.models import SVC, SVR, Logistic, NuSVC, OneClass, Ridge
from kernel_explorer.routes import forcing
from kernel_explorer.solvers.routes import PROGRAM_ROUTES
from tests.models.problems import assert_optimal, fit_to

X, Y = make_moons(320, noise=0.3, random_state=1)


@pytest.mark.parametrize("model", [SVC(5), SVC(5, intercept=False), SVR(2), NuSVC(0.4), OneClass(0.2)], ids=repr)
def test_every_route_of_a_program_agrees_with_the_plain_one(model):
    y = Y + X[:, 0] if isinstance(model, SVR) else Y
    fits = {}
    for route in PROGRAM_ROUTES:
        if route != "batch" or isinstance(model, SVC):
            with forcing(route):
                fits[route] = fit_to(X, y, RBF(8), model)
    for route, found in fits.items():
        assert_optimal(found)
        assert found.solver_routes == (route,)
        np.testing.assert_allclose(found.values, fits["plain"].values, atol=1e-7)


@pytest.mark.parametrize("model", [Ridge(0.1), Logistic(0.1)], ids=repr)
@pytest.mark.parametrize("route", ["conjugate", "factored"])
def test_every_route_of_a_smooth_loss_agrees_with_the_dense_one(model, route):
    with forcing("dense"):
        dense = fit_to(X, Y, RBF(2), model)
    with forcing(route):
        found = fit_to(X, Y, RBF(2), model)
    assert (dense.solver_routes, found.solver_routes) == (("dense",), (route,))
    np.testing.assert_allclose(found.values, dense.values, atol=1e-6)


@pytest.mark.parametrize(
    ("dimension", "classes", "kernel", "model", "compiled", "plain"),
    [
        (2, 2, RBF(), SVC(), "band", "plain-blocks"),
        (2, 2, Linear(), SVC(), "blocks", "plain-blocks"),
        (10, 2, RBF(0.05), SVC(), "descent", "plain-blocks"),
        (10, 5, RBF(0.05), SVC(), "batch", "plain"),
        (2, 2, RBF(), Logistic(), "conjugate", "factored"),
        (2, 2, Linear(), Logistic(), "weights", "weights"),
    ],
)
def test_the_usual_choices(without_loops, dimension, classes, kernel, model, compiled, plain):
    points, labels = make_blobs(700, dimension, centers=classes, cluster_std=4, random_state=0)
    assert fit_to(points, labels, kernel, model).solver_routes == (compiled,)
    with without_loops():
        assert fit_to(points, labels, kernel, model).solver_routes == (plain,)


def test_a_route_that_cannot_do_the_work_is_passed_over_and_an_unknown_one_is_refused():
    with forcing("descent"):
        assert fit_to(X, Y, Linear(), SVC()).solver_routes == ("blocks",)
    with forcing("fastest"), pytest.raises(ValueError, match="no solver route named 'fastest'"):
        fit_to(X, Y, RBF(), SVC())
