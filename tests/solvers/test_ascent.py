"""With a narrow kernel, the plain route needs no step of SMO."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import kernel_explorer as ke
from kernel_explorer.datasets.generators import moons
from kernel_explorer.routes import forcing
from kernel_explorer.solvers import plain


@pytest.mark.parametrize("C", [1e-3, 1, 1e4])
def test_the_ascent_leads_to_the_optimum(C, monkeypatch):
    data = moons(200, 0.3, 1).take(np.arange(170))
    monkeypatch.delattr(plain, "take_smo_steps")
    with forcing(solver="plain"):
        fit = ke.fit(data.items, data.targets, ke.RBF(60), ke.SVC(C))
    y, beta = 2 * data.targets - 1, fit.coef.ravel()
    alpha, margins = y * beta, y * (rbf_kernel(data.items, gamma=60) @ beta + fit.intercepts[0])
    assert fit.status == "optimal"
    assert 0 <= alpha.min() <= alpha.max() <= C and abs(beta.sum()) < 1e-12 * alpha.sum()
    assert (margins[alpha < C] > 1 - 1e-9).all() and (margins[alpha > 0] < 1 + 1e-9).all()
