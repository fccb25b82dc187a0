"""Scenes on which a page, a model or a kernel is seen at its best."""

import math
from dataclasses import replace

import numpy as np

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.kernels import Linear, parse_kernel, parse_map
from kernel_explorer.models import SVC, GaussianProcess, Model, Ridge
from kernel_explorer.scene.choices import gallery_source, generate, load_gallery, opening_scene
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene, Split
from kernel_explorer.scene.settings import ALL_CLASSES, PairSettings
from kernel_explorer.scene.view_edits import adjust, fit_view
from kernel_explorer.views.probe.terms import ProbeSettings
from kernel_explorer.views.solver.settings import SolverSettings

_USUAL_MODEL = SVC(C=10.0)


def gallery_scene(
    name: str,
    kernel: str = "rbf(gamma=1)",
    model: Model = _USUAL_MODEL,
    n: int | None = None,
    noise: float | None = None,
    feature_map: str = "",
) -> Scene:
    source = gallery_source(name, n, noise)
    mapped = parse_map(feature_map) if feature_map else None
    return fit_view(Scene(generate(source), parse_kernel(kernel), model, mapped, source=source))


def few_points_on_a_wave() -> Scene:
    """They leave gaps, in which a Gaussian process's band widens."""
    return gallery_scene("wave", "rbf(gamma=1.5)", GaussianProcess(noise=0.01), n=10, noise=0.1)


def few_points_for_ridge() -> Scene:
    """They leave a gap, in which a function can stray and still be 0 at them all."""
    table = np.array([(-3, 1), (-2, 2), (-0.8, 0.8), (2, -1.2), (3, 1)])
    data = Dataset(table[:, :1], table[:, 1], (), ("x",), "y")
    return fit_view(Scene(replace(data, name="Example"), parse_kernel("rbf(gamma=1)"), Ridge(lambda_=0.3)))


def with_test_points() -> Scene:
    return hold_out(gallery_scene("moons", n=200, noise=0.3), Split(0.4))


def penguins() -> Scene:
    return load_gallery(opening_scene(), "penguins")


def digits() -> Scene:
    return adjust(hold_out(load_gallery(opening_scene(), "digits"), Split(0.5)), PairSettings, output=ALL_CLASSES)


def drawn_digit() -> Scene:
    two = ((0.3, 0.32), (0.38, 0.2), (0.52, 0.16), (0.65, 0.22), (0.68, 0.36), (0.56, 0.56), (0.3, 0.82), (0.74, 0.82))
    return adjust(load_gallery(opening_scene(), "digits"), ProbeSettings, strokes=(two,))


def primal_by_hand() -> Scene:
    scene = _hard_margin_on([(-1.5, 0.5, 0), (-1, -1.5, 0), (0.5, 1.5, 1), (2, 0, 1)])
    return adjust(scene, SolverSettings, w=(1.1, -0.9), foot=(0.3, -0.4))


def dual_by_hand() -> Scene:
    return _hard_margin_on([(-1, 1, 0), (-1, -1, 0), (-2.5, 0.2, 0), (1, 0.4, 1), (2.2, -1, 1)])


def _hard_margin_on(rows: list[tuple[float, float, int]]) -> Scene:
    table = np.array(rows)
    data = Dataset(table[:, :2], table[:, 2].astype(np.intp), ("-1", "+1"), ("x1", "x2"), "y")
    return fit_view(Scene(replace(data, name="Example"), Linear(), SVC(C=math.inf)))
