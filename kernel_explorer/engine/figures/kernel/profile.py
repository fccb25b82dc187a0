"""k against the distance or the angle between two points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.profiles import along_line, round_circle, sigma
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.pairs import data_kernel
from kernel_explorer.kernels import RBF, Kernel, Linear, Polynomial, Product, Scaled, Sigmoid, Sum, Taylor, parts
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.kernel import KernelSettings

DEGREES = range(1, 11)


@dataclass(frozen=True, eq=False)
class Profile:
    kernel: Kernel
    centre: float | None  # where x is on the line; None against the angle
    xs: Array  # places on the line, or degrees
    values: Array
    parts: list[tuple[Kernel, Array]]  # of a kernel made of others
    degrees: list[Array]  # the same polynomial at each of DEGREES; then every curve is divided by its largest size
    sigma: float | None


def by_angle(scene: Scene, settings: KernelSettings) -> bool:
    if settings.against != "auto":
        return settings.against == "angle"
    if scene.feature_map and (scene.data.dimension == 1 or isinstance(scene.feature_map, Taylor)):
        return False
    return all(isinstance(part, Linear | Polynomial | Sigmoid | Scaled) for _, part in parts(scene.kernel))


def compute(request: Request) -> Iterator[Profile]:
    scene, settings = request.fitted.scene, request.view.get(KernelSettings)
    kernel, dimension, angle = data_kernel(request.fitted), scene.data.dimension, by_angle(scene, settings)
    if angle and dimension == 1 and scene.feature_map:
        raise Unavailable("This map takes a single coordinate, which leaves no angle to turn. Choose Distance.")
    width = sigma(kernel.gamma) if isinstance(kernel, RBF) and not angle else None
    xs = np.linspace(-180, 180, 361) if angle else _line(scene, settings.centre, width)

    def traced(each: Kernel) -> Array:
        with np.errstate(all="ignore"):
            return (
                round_circle(each, max(2, dimension), xs) if angle else along_line(each, dimension, settings.centre, xs)
            )

    values, family = traced(kernel), []
    if not (np.abs(values) < 1e100).any():
        raise Unavailable("The kernel is not a finite number here. Lower γ or the degree.")
    if settings.degrees and isinstance(kernel, Polynomial):
        values, family = _relative(values), [_relative(traced(replace(kernel, degree=degree))) for degree in DEGREES]
    pieces = (
        kernel.parts if isinstance(kernel, Sum | Product) else (kernel.kernel,) if isinstance(kernel, Scaled) else ()
    )
    yield Profile(
        kernel, None if angle else settings.centre, xs, values, [(p, traced(p)) for p in pieces], family, width
    )


def _relative(values: Array) -> Array:
    return values / (np.abs(values[np.isfinite(values)]).max(initial=0) or 1)


def _line(scene: Scene, centre: float, width: float | None) -> Array:
    """About as long as the data, so that γ visibly changes the shape, unless a Gaussian would then be lost."""
    span = float(np.ptp(scene.inputs[:, 0])) if len(scene.data) else 0.0
    half = 2.0 ** round(np.log2(0.7 * span)) if span > 1e-100 else 2.0
    half = max(half if width is None else min(max(half, 2.5 * width), 12 * width), 1e-9 * abs(centre))
    middle = centre - float(np.clip(centre, -half / 2, half / 2))
    return np.union1d(np.linspace(middle - half, middle + half, 481), [centre])
