"""Beside a fit on random features or landmarks: the fit with the kernel that they approximate, and the landmarks."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import marker_radius
from kernel_explorer.drawing.painter import Sprites
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.engine.frame import Request
from kernel_explorer.formatting import counted
from kernel_explorer.kernels import Approximation, Linear, computes
from kernel_explorer.kernels.maps.approximating import Nystroem
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import KeyRow, Overlay, PaintContext
from kernel_explorer.views.canvas.ghost import other_fit
from kernel_explorer.views.common.key import line_row

_MOST_RINGED = 300


@dataclass(frozen=True, eq=False)
class Exact:
    lines: Lines
    caption: str
    landmarks: Array  # their positions on the canvas


def exact_scene(scene: Scene) -> Scene | None:
    """None unless the scene's whole kernel is an approximation."""
    if not (isinstance(scene.feature_map, Approximation) and computes(scene.kernel, Linear)):
        return None
    return replace(scene, feature_map=None, kernel=scene.feature_map.kernel())


def _landmarks(scene: Scene) -> Array:
    rows, feature_map = scene.counted_rows, scene.feature_map
    return scene.positions[rows[feature_map.chosen(len(rows))] if isinstance(feature_map, Nystroem) else rows[:0]]


class ExactOverlay(Overlay[Exact]):
    refines = True

    @staticmethod
    def compute(request: Request, box: Box) -> Exact | None:
        scene = request.fitted.scene
        if (exact := exact_scene(scene)) is None or not request.fitted.fit.has_model:
            return None
        if request.live and len(scene.data.train) > 2_000:  # the exact fit must not hold up the quick one
            return Exact([], "the exact fit is on its way", _landmarks(scene))
        fitted, lines = other_fit(request, box, exact, "exact", 0.2 if scene.data.dimension == 2 else 0.5)
        caption = "with the exact RBF kernel"
        if fitted.fit.status in ("unconverged", "no-model"):
            caption += f": {fitted.fit.status.replace('-', ' ')}"
        return Exact(lines, caption, _landmarks(scene))

    def under(self, context: PaintContext, plot: Plot, figure: Exact) -> None:
        ink, theme = context.ink, context.theme
        ink.lines((near_pixels(plot, line) for line in figure.lines), colour(theme.faint, 0.75), 5)
        radius = marker_radius(len(context.scene.data), plot.rect, theme)
        pixels = plot.pixels(figure.landmarks if len(figure.landmarks) <= _MOST_RINGED else figure.landmarks[:0])
        pixels = pixels[(np.abs(pixels) < 1e4).all(axis=1)]
        if ink.exact:
            for x, y in pixels.tolist():
                _draw_landmark(ink, x, y, radius + 4.5)
        elif len(pixels):
            ink.painter.sprites(_sprite(theme, radius + 4.5), pixels, np.zeros(len(pixels), int))

    def key(self, context: PaintContext, figure: Exact) -> list[KeyRow]:
        ink, count = context.ink, len(figure.landmarks)
        rows = [line_row(ink, figure.caption, colour(context.theme.faint, 0.75), 5)]
        if count:
            text = counted(count, "landmark")
            if count > _MOST_RINGED:
                text += ", too many to mark"
            rows.append(KeyRow(text, lambda x, y: _draw_landmark(ink, x, y, 6)))
        return rows


def _draw_landmark(ink: Ink, x: float, y: float, half: float) -> None:
    half, tint = half * ink.theme.scale, ink.theme.accent
    ink.box(Rect(x - half, y - half, 2 * half, 2 * half), colour(tint, 0.16), tint, 2, 1.4)


@lru_cache(8)
def _sprite(theme: Theme, half: float) -> Sprites:
    return Sprites(np.array([theme.px(half + 1)]), lambda painter, _: _draw_landmark(Ink(painter, theme), 0, 0, half))
