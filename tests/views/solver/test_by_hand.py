import numpy as np
import pytest

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.views.solver.by_hand import hand_dual
from kernel_explorer.views.solver.settings import SolverSettings


@pytest.mark.parametrize("C", [0.05, 1, "inf"])
@pytest.mark.parametrize("intercept", [True, False])
def test_any_pushes_are_allowed_and_stay_below_the_optimum(C, intercept):
    random = np.random.default_rng(0)
    points = [[*random.normal((3 * (i % 2) - 1.5, 0), 0.6).tolist(), i % 2] for i in range(7)]
    model = {"name": "svc", "C": C, "intercept": intercept}
    fitted = fit_scene(
        scene_from_json({"data": {"classes": ["a", "b"], "points": points}, "kernel": "linear", "model": model})
    )
    dual = hand_dual(fitted, SolverSettings())
    for _ in range(200):
        alphas = dual.pushed(int(random.integers(7)), random.uniform(-0.3, 1.2) * dual.most)
        dual = hand_dual(fitted, SolverSettings(alphas=tuple(enumerate(alphas.tolist()))))
        assert dual.alphas == pytest.approx(alphas) and 0 <= alphas.min() <= alphas.max() <= float(C)
        assert dual.objective <= fitted.fit.objective + 1e-12 and (
            not intercept or abs(alphas @ dual.problem.signs) < 1e-8
        )
    best = hand_dual(fitted, SolverSettings(alphas=tuple(enumerate(np.abs(fitted.coef[:, 0]).tolist()))))
    assert best.objective == pytest.approx(fitted.fit.objective) and best.w == pytest.approx(fitted.fit.weights[:, 0])
