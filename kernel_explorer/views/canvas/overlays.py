"""The list of overlays, and the two smallest: the origin, and the centre of an added Gaussian feature."""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.words import draw_tag
from kernel_explorer.engine.frame import Request
from kernel_explorer.kernels import AddGaussian
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Overlay, PaintContext
from kernel_explorer.views.belief.overlay import BeliefOverlay
from kernel_explorer.views.canvas.class_answers import ClassOverlay
from kernel_explorer.views.canvas.exact import ExactOverlay
from kernel_explorer.views.canvas.ghost import GhostOverlay
from kernel_explorer.views.canvas.lesson import LessonOverlay
from kernel_explorer.views.common.panels import draw_origin, origin
from kernel_explorer.views.contest.overlay import ContestOverlay
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.kernel.trick import TrickOverlay
from kernel_explorer.views.probe.overlay import ProbeOverlay


class CentreOverlay(Overlay[Array]):
    _pixel = np.full(2, np.inf)

    @staticmethod
    def compute(request: Request, box: Box) -> Array | None:
        """The centre as a position on the canvas."""
        scene = request.fitted.scene
        if not isinstance(scene.feature_map, AddGaussian):
            return None
        centre = scene.scaler.inverse(np.array([scene.feature_map.x, scene.feature_map.y])[: scene.data.dimension])
        return centre if len(centre) == 2 else np.array([centre[0], box.bottom + 0.06 * box.height])

    def over(self, context: PaintContext, plot: Plot, figure: Array) -> None:
        self._pixel = plot.pixels(figure)
        x, y = self._pixel.tolist()
        context.ink.circle(x, y, 8, context.theme.paper, context.theme.accent, 2)
        context.ink.circle(x, y, 3, context.theme.accent)
        draw_tag(context.ink, x, y - context.theme.px(21), "centre", context.theme.accent)

    def hover(self, pointer: Pointer, plot: Plot, editor: Editor) -> Hover | None:
        near = np.hypot(*(pointer.at - self._pixel)) <= editor.theme.px(11)
        if near and isinstance(editor.scene.feature_map, AddGaussian):
            return Hover(["The centre of the added Gaussian. Drag it."], grab=True)
        return None

    def press(self, pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
        def drag(to: Pointer) -> None:
            editor.apply(lambda scene: _centred(scene, plot.data(to.at)), merge="centre")

        return drag if not pointer.right and self.hover(pointer, plot, editor) else None


def _centred(scene: Scene, position: Array) -> Scene:
    if not isinstance(scene.feature_map, AddGaussian):
        return scene
    centre = scene.scaler(position[: scene.data.dimension]).tolist()
    return replace(scene, feature_map=replace(scene.feature_map, **dict(zip("xy", centre, strict=False))))


class OriginOverlay(Overlay[Array]):
    @staticmethod
    def compute(request: Request, box: Box) -> Array | None:
        return origin(request.fitted.scene, request.view)

    def under(self, context: PaintContext, plot: Plot, figure: Array) -> None:
        draw_origin(context.ink, plot, figure)


OVERLAYS: tuple[type[Overlay], ...] = (  # in drawing order
    LessonOverlay,
    BeliefOverlay,
    ClassOverlay,
    GhostOverlay,
    ExactOverlay,
    OriginOverlay,
    CentreOverlay,
    ContestOverlay,
    TrickOverlay,
    ProbeOverlay,
)


@dataclass(frozen=True, eq=False)
class CanvasFigure:
    overlays: dict[type[Overlay], object]  # the figure of each that is switched on


def overlays(request: Request, box: Box) -> dict[type[Overlay], object]:
    return {cls: figure for cls in OVERLAYS if (figure := cls.compute(request, box)) is not None}


def refined(request: Request, box: Box, found: dict[type[Overlay], object]) -> dict[type[Overlay], object]:
    """The figures once the edits have paused."""
    final = replace(request, live=False)
    return {cls: cls.compute(final, box) if cls.refines and request.live else figure for cls, figure in found.items()}
