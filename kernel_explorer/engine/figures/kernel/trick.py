"""The kernel trick for two points: φ(x)·φ(z) the long way, beside k(x, z)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer.analysis.profiles import polynomial_features
from kernel_explorer.arrays import Array
from kernel_explorer.engine.features import coordinate_names
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_FEATURES
from kernel_explorer.kernels import RBF, Kernel, Linear, Mapped, Taylor
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.kernel import KernelSettings
from kernel_explorer.scene.view_state import ViewState


@dataclass(frozen=True, eq=False)
class Trick:
    rows: tuple[int, int]
    points: Array  # x and z as the model sees them
    names: tuple[str, ...]
    features: Array  # φ(x) and φ(z)
    products: Array
    dot: float
    kernel: Kernel
    value: float  # k(x, z), which never sees the features unless the map is all there is
    relation: Literal["equal", "truncated", "defined"]  # what φ is to the kernel
    agrees: bool  # to rounding


def chosen_rows(scene: Scene, settings: KernelSettings) -> tuple[int, int]:
    """The rows of x and z in a scene with points. Left to itself, x is the first point and z one fairly near it."""
    found = [int(row) for point in settings.points[:2] for row in scene.rows((point,))] or [0]
    if len(found) == 1:
        count, items = len(scene.data), scene.inputs
        apart = np.abs(items - items[found[0]]).sum(axis=1) if scene.data.dimension else np.arange(count) != found[0]
        found.append(int(np.argsort(apart, kind="stable")[min(count - 1, 1 + count // 6)]))
    return found[0], found[1]


def two_points(fitted: SceneFit, view: ViewState) -> Trick:
    scene, settings = fitted.scene, view.get(KernelSettings)
    if len(scene.data) < 2 or not scene.data.dimension:
        raise Unavailable("The trick compares two points with coordinates. Add some.")
    rows, (written, kernel) = chosen_rows(scene, settings), _both_ways(scene, settings.terms)
    points = scene.inputs[list(rows)]
    with np.errstate(all="ignore"):
        features, value = written.features(points), float(kernel(points[:1], points[1:])[0, 0])
        products = features[0] * features[1]
        size = float(np.abs(products).sum())
    if not math.isfinite(size + value):
        raise Unavailable("The features are not finite numbers at these two points. Lower γ or the degree.")
    dot, names = math.fsum(products), written.feature_names(coordinate_names(scene.data.dimension))
    truncated = isinstance(written, Mapped) and isinstance(written.map, Taylor) and isinstance(kernel, RBF)
    defined = isinstance(kernel, Mapped) and kernel.kernel == Linear()
    agrees = abs(dot - value) <= 1e-12 * size
    return Trick(
        rows, points, names, features, products, dot, kernel, value,
        "truncated" if truncated else "defined" if defined else "equal", agrees,
    )  # fmt: skip


def compute(request: Request) -> Iterator[Trick]:
    yield two_points(request.fitted, request.view)


def _both_ways(scene: Scene, terms: int) -> tuple[Kernel, Kernel]:
    """A kernel whose features can be written out, and the one that their dot product is compared with."""
    kernel, dimension = scene.full_kernel, scene.data.dimension
    if scene.feature_map and scene.kernel == Linear():
        return kernel, scene.feature_map.kernel() or kernel
    if isinstance(kernel, RBF):
        degree = max((d for d in range(terms) if polynomial_features(dimension, d) <= MAX_FEATURES), default=0)
        return Mapped(Taylor(gamma=kernel.gamma, degree=degree)), kernel
    count = kernel.feature_count(dimension)
    if count is None:
        raise Unavailable("This kernel has no list of features to write out. Try a polynomial kernel, RBF or a map.")
    if count > MAX_FEATURES:
        raise Unavailable(f"φ has {count:,} features, too many to write out, and yet k needs none. Lower the degree.")
    return kernel, kernel
