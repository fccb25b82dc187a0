"""What the kernel measures, and the trick itself: a module per page."""

from collections.abc import Callable, Iterator

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import describe_kernel
from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.kernels import RBF, Polynomial, Scaled, Taylor, computes, parts
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.panels import panel_area, panel_key
from kernel_explorer.views.controls import ControlList, Switch
from kernel_explorer.views.gestures import ARROWS, Drag, Editor, Hover, Pointer
from kernel_explorer.views.kernel import count, field, graphs, profile, taylor, training, trick
from kernel_explorer.views.kernel.count import Counts, draw_counts
from kernel_explorer.views.kernel.field import Fields, Ranking, draw_fields, draw_ranking
from kernel_explorer.views.kernel.graphs import TwoGraphs, draw_two_graphs
from kernel_explorer.views.kernel.profile import Profile, by_angle, draw_profile
from kernel_explorer.views.kernel.settings import KernelSettings, open_page
from kernel_explorer.views.kernel.taylor import Convergence, draw_convergence
from kernel_explorer.views.kernel.training import TwoWays, draw_two_ways
from kernel_explorer.views.kernel.trick import Trick, chosen_rows, draw_trick

KernelFigure = Profile | Fields | Ranking | Trick | TwoGraphs | Convergence | Counts | TwoWays
_PAGES: dict[str, Callable[[Request], Iterator[KernelFigure]]] = {
    "profile": profile.compute,
    "field": field.compute,
    "trick": trick.compute,
    "graphs": graphs.compute,
    "taylor": taylor.compute,
    "count": count.compute,
    "training": training.compute,
}


class KernelView(View[KernelFigure]):
    listing = Listing("Kernel", "What the kernel measures, and the trick itself.", "Ctrl+3", "Kernel", "kernel")
    settings = KernelSettings
    shows_fit = False
    planes: tuple[Plot, ...] = ()  # of the field page, as last drawn
    _anchor = np.zeros(2)

    @staticmethod
    def depends_on(request: Request) -> object:
        scene = request.fitted.scene
        return (
            scene.data,
            scene.full_kernel,
            scene.scaled,
            scene.task,
            request.view.get(KernelSettings),
            panel_key(request),
        )

    @staticmethod
    def compute(request: Request) -> Iterator[KernelFigure]:
        return _PAGES[open_page(request.fitted.scene, request.view.get(KernelSettings))](request)

    @staticmethod
    def status(fitted: SceneFit, figure: KernelFigure) -> str:
        shown = fitted.scene.kernel
        if isinstance(figure, Trick) and computes(figure.kernel, Polynomial):  # which a map's dot product may equal
            shown = figure.kernel
        if len(parts(shown)) > 1:
            titles = dict.fromkeys(part.title for _, part in parts(shown) if not isinstance(part, Scaled))
            return f"kernel: built from {' and '.join(titles)}"
        return f"kernel: {describe_kernel(shown)}"

    def area(self, rect: Rect, theme: Theme) -> Rect:
        return panel_area(rect, theme, 105 if rect.width > rect.height else 140)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        settings, kernel = scene.view.get(KernelSettings), scene.full_kernel
        page = open_page(scene, settings)
        series = page == "trick" and computes(kernel, RBF)
        return {
            "against": False,  # a switch shows what "auto" has chosen
            "centre": page == "profile" and not by_angle(scene, settings),
            "degrees": page == "profile" and computes(kernel, Polynomial),
            "beside": page == "field" and scene.data.dimension == 2,
            "terms": series or (page == "taylor" and not isinstance(scene.feature_map, Taylor)),
        }[name]

    def controls(self, editor: Editor, figure: KernelFigure | None) -> ControlList:
        def turn(on: bool) -> None:
            editor.adjust(KernelSettings, against="angle" if on else "distance")

        scene, settings = editor.scene, editor.scene.view.get(KernelSettings)
        tip, shown = "Turn z round the unit circle, instead of sliding it.", open_page(scene, settings) == "profile"
        return [Switch("kernel-by-angle", "By angle", tip, turn, by_angle(scene, settings), shown=shown)]

    def selected(self, ids: list[int], editor: Editor) -> None:
        """Two selected points become x and z. One becomes x, and the x before it z."""
        scene = editor.scene
        settings = scene.view.get(KernelSettings)
        if len(ids) <= 2 and len(scene.data) and open_page(scene, settings) in ("field", "trick", "graphs"):
            before = scene.data.ids[list(chosen_rows(scene, settings))].tolist()
            editor.adjust(KernelSettings, points=tuple(dict.fromkeys([*ids, *before]))[:2], anchor=())

    def forget(self) -> None:
        super().forget()
        self.planes = ()

    def draw(self, context: PaintContext, figure: KernelFigure) -> None:
        match figure:
            case Profile():
                draw_profile(context, figure)
            case Fields():
                self.planes, self._anchor = draw_fields(self, context, figure), figure.anchor
            case Ranking():
                self.point_rows = draw_ranking(context, figure)
            case Trick():
                draw_trick(self, context, figure)
            case TwoGraphs():
                draw_two_graphs(context, figure)
            case Convergence():
                draw_convergence(context, figure)
            case TwoWays():
                draw_two_ways(context, figure)
            case _:
                draw_counts(context, figure)

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        plot = next((plot for plot in self.planes if plot.contains(pointer.at)), None)
        if plot is None:
            return super().press(pointer, editor)

        def drag(to: Pointer) -> None:
            _move_anchor(editor, plot, to.at)

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        found = super().hover(pointer, editor)
        found.grab = any(plot.contains(pointer.at) for plot in self.planes)
        return found

    def key_pressed(self, name: str, editor: Editor) -> bool:
        nudge = ARROWS.get(name.removeprefix("Shift+"))
        if nudge and self.planes:
            anchor = editor.scene.view.get(KernelSettings).anchor
            pixel = self.planes[0].pixels(np.array(anchor) if len(anchor) == 2 else self._anchor)
            _move_anchor(editor, self.planes[0], pixel + 8 * np.array(nudge))
        return bool(nudge and self.planes)


def _move_anchor(editor: Editor, plot: Plot, pixel: Array) -> None:
    place = plot.data(plot.clamped(pixel)).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    editor.adjust(KernelSettings, anchor=tuple(place.tolist()))
