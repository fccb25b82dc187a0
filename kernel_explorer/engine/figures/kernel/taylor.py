"""The RBF kernel's endless map in one dimension, cut off after a few terms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.profiles import along_line, taylor_sums
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.kernels import RBF, Taylor, parts
from kernel_explorer.scene.settings.kernel import KernelSettings
from kernel_explorer.scene.view_state import ViewState


@dataclass(frozen=True, eq=False)
class Convergence:
    gamma: float
    own: bool  # whether that γ is the scene's
    x: float
    zs: Array
    exact: Array
    features: Array  # φₙ(z), a column per term
    sums: Array  # φ(x)·φ(z) after each term
    gap: float  # the last sum's largest distance from the kernel


def convergence(fitted: SceneFit, view: ViewState) -> Convergence:
    """A scene with the truncated map shows that very map. x is away from 0, where one term would already be exact."""
    scene, terms = fitted.scene, view.get(KernelSettings).terms
    gammas = [part.gamma for _, part in parts(scene.kernel) if isinstance(part, RBF)]
    if isinstance(scene.feature_map, Taylor):
        gammas, terms = [scene.feature_map.gamma], scene.feature_map.degree + 1
    gamma = gammas[0] if gammas else 1.0
    unit = gamma**-0.5
    x, zs = float(f"{1.5 * unit:.2g}"), np.linspace(-2.5 * unit, 4.5 * unit, 281)
    exact, (features, sums) = along_line(RBF(gamma=gamma), 1, x, zs), taylor_sums(gamma, terms, x, zs)
    return Convergence(gamma, bool(gammas), x, zs, exact, features, sums, float(np.abs(sums[:, -1] - exact).max()))


def compute(request: Request) -> Iterator[Convergence]:
    yield convergence(request.fitted, request.view)
