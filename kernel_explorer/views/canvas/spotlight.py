"""The parts of a picture that a lesson's words can light up."""

import re

import numpy as np

from kernel_explorer.analysis.contours import Lines
from kernel_explorer.analysis.profiles import sigma
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.theme import colour
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import RBF, computes
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings

TARGETS = ("points", "test", "support", "bound", "mistakes", "boundary", "margin", "w", "reach")
GLOW, GLOW_WIDTH = 0.4, 10
_NUMBERED = re.compile(r"(point|class)( \d{1,9})+", re.ASCII)


def check_target(target: str) -> None:
    if target not in TARGETS and not _NUMBERED.fullmatch(target):
        raise InputError(f"{target[:40]!r} cannot be shown. Name point N, class N, or one of {', '.join(TARGETS)}.")


def lit_points(target: str, scene: Scene, fitted: SceneFit | None) -> frozenset[int]:
    """`fitted` is None where the model is not to be given away."""
    if not target:
        return frozenset()
    data, numbers = scene.data, list(map(int, target.split()[1:])) if _NUMBERED.fullmatch(target) else []
    if target.startswith("point "):
        return frozenset(numbers)
    if numbers or target in ("points", "test"):
        lit = np.isin(data.targets, numbers) if numbers else data.test == (target == "test")
        return frozenset(data.ids[lit].tolist())
    if fitted is None or target not in ("support", "bound", "mistakes"):
        return frozenset()
    lit = {"support": fitted.roles != 0, "bound": fitted.roles == Role.BOUND, "mistakes": fitted.wrong}[target]
    return frozenset(fitted.scene.data.ids[lit].tolist())


def draw_spotlight(ink: Ink, plot: Plot, target: str, fitted: SceneFit, boundary: Lines, margins: Lines) -> None:
    """Where w is not drawn as an arrow, the band that it makes stands in for it."""
    scene, lines = fitted.scene, fitted.scene.view.get(LinesSettings)
    band = [] if lines.normal or lines.rebuilt else [*boundary, *margins]
    lit = {"boundary": boundary, "margin": margins, "w": band}.get(target, [])
    ink.lines((near_pixels(plot, line) for line in lit), colour(ink.theme.accent, GLOW), GLOW_WIDTH)
    if target == "reach" and computes(kernel := scene.full_kernel, RBF) and fitted.coef.size:
        angles = np.linspace(0, 2 * np.pi, 64)
        spread = 1 if scene.scaler.spread is None else scene.scaler.spread
        ring = sigma(kernel.gamma) * np.column_stack([np.cos(angles), np.sin(angles)]) * spread
        if scene.data.dimension == 1:
            ring = np.column_stack([ring[[0, 32], 0], [0, 0]])
        for row in np.argsort(-np.abs(fitted.coef).max(axis=1), kind="stable")[:3]:
            ink.lines([plot.pixels(scene.positions[row] + ring)], colour(ink.theme.accent, 2 * GLOW), 3)
