"""The similarity k(x, ·) to one point: over the plane, or as a ranking of the other points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.field import Field, kernel_field
from kernel_explorer.arrays import Array
from kernel_explorer.engine.figures.kernel.trick import chosen_rows
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.pairs import data_kernel
from kernel_explorer.engine.panels import panel_box, passes
from kernel_explorer.kernels import RBF, Kernel, Polynomial, parts, scale_gamma
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.kernel import KernelSettings


@dataclass(frozen=True, eq=False)
class Fields:
    anchor: Array  # x, in the user's units
    panels: list[tuple[Kernel, Field]]
    stacked: bool


@dataclass(frozen=True, eq=False)
class Ranking:
    kernel: Kernel
    row: int  # x
    rows: Array  # every point, the most similar first
    values: Array


def compute(request: Request) -> Iterator[Fields | Ranking]:
    scene, settings = request.fitted.scene, request.view.get(KernelSettings)
    if scene.data.dimension != 2:
        yield _ranking(request, settings)
        return
    if len(settings.anchor) == 2:
        anchor = np.array(settings.anchor, float)
    else:
        anchor = scene.data.items[chosen_rows(scene, settings)[0]] if len(scene.data) else np.ones(2)
    kernels = _local_and_global(scene) if settings.beside else [data_kernel(request.fitted)]
    (box, stacked), centre = panel_box(request, len(kernels)), scene.scaler(anchor[None])
    for fine in passes(request):
        peaks = [1.0 if isinstance(kernel, RBF) else None for kernel in kernels]  # a grid can miss a narrow one
        fields = [
            kernel_field(k, scene.scaler, centre, np.ones(1), box, fine, peak)
            for k, peak in zip(kernels, peaks, strict=True)
        ]
        yield Fields(anchor, list(zip(kernels, fields, strict=True)), stacked)


def _local_and_global(scene: Scene) -> list[Kernel]:
    """The scene's own RBF and polynomial kernels, where it has them, and otherwise ones with its γ."""
    own = [part for _, part in parts(scene.kernel)]
    suited = float(f"{scale_gamma(scene.inputs):.3g}") if len(scene.data) else 1.0
    gamma = scene.kernel.values().get("gamma", suited)
    return [next((part for part in own if isinstance(part, cls)), cls(gamma=gamma)) for cls in (RBF, Polynomial)]


def _ranking(request: Request, settings: KernelSettings) -> Ranking:
    scene = request.fitted.scene
    if not len(scene.data):
        raise Unavailable("There are no points to compare. Add some, or pick a data set.")
    kernel, row = data_kernel(request.fitted), chosen_rows(scene, settings)[0]
    values = kernel.matvec(scene.inputs, scene.inputs[row : row + 1], np.ones(1))
    if not np.isfinite(values).all():
        raise Unavailable("The kernel is not a finite number for these points. Lower γ or the degree.")
    order = np.argsort(-values, kind="stable")
    return Ranking(kernel, row, order, values[order])
