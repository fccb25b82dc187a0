"""The Gram matrix, its eigenvalues and eigenfunctions, with Mercer's verdict under each."""

import numpy as np

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.mathematics import with_subscript
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import draw_heading, draw_verdict
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.formatting import counted, number
from kernel_explorer.parameters import Range
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.panels import panel_area
from kernel_explorer.views.gestures import ARROWS, Drag, Editor, Hover, Pointer
from kernel_explorer.views.gram.by_hand import CELLS, STEP, HandGram, draw_hand_gram, with_entry
from kernel_explorer.views.gram.figure import AnyGramFigure, GramFigure, GramSettings, compute, depends_on
from kernel_explorer.views.gram.matrix import HeatMap, draw_approximation, draw_matrix, draw_sum
from kernel_explorer.views.gram.mix import Mixes, MixPlane, draw_mixes
from kernel_explorer.views.gram.pair import PairTest, draw_pair_test
from kernel_explorer.views.gram.ripples import Ripples, draw_ripples
from kernel_explorer.views.gram.spectrum import EigenvalueBar, draw_eigenvalues, draw_vector

_DRAG = 100  # pixels for a change of 1
_MOST_ON_SLIDER = 50  # terms; more can be typed


class GramView(View[AnyGramFigure]):
    listing = Listing("Gram", "The Gram matrix, its eigenvalues, and Mercer's test.", "Ctrl+4", "Gram", "gram")
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    settings = GramSettings
    shows_fit = False
    has_axes = False
    narrow_shape = 1.0
    heat_map: HeatMap | None = None
    bars: tuple[EigenvalueBar, ...] = ()
    cells: tuple[tuple[Rect, int], ...] = ()  # of the matrix that is edited by hand, each with its entry
    mix_plane: MixPlane | None = None
    _chosen: int | None = None  # the entry that the keys change

    def area(self, rect: Rect, theme: Theme) -> Rect:
        return panel_area(rect, theme, 125 if rect.width > theme.px(700) else 150)

    @staticmethod
    def status(fitted: SceneFit, gram: AnyGramFigure) -> str:
        if isinstance(gram, HandGram):
            return f"your 3 × 3 matrix · least eigenvalue {number(gram.eigenvalues[-1], 2)}"
        if isinstance(gram, PairTest):
            return f"two points · k(x, z) = {number(gram.between)}"
        if isinstance(gram, Mixes):
            return f"2 × 2 Gram matrix · eigenvalues {' and '.join(map(number, gram.eigenvalues[::-1]))}"
        size, spectrum = len(gram.rows), gram.spectrum
        if isinstance(gram, GramFigure) and not gram.verdict:
            return f"{size} × {size} Gram matrix"
        return f"{size} × {size} Gram matrix · {spectrum.positive} eigenvalues above 0, {spectrum.negative} below"

    def shows_setting(self, name: str, scene: Scene) -> bool:
        page = scene.view.get(GramSettings).page
        return {"number": page == "eigenfunction", "terms": page == "sum", "mix": page == "mix"}.get(name, False)

    @staticmethod
    def slider_range(name: str, scene: Scene) -> Range | None:
        return None if name == "mix" else Range(1, min(_MOST_ON_SLIDER, max(2, len(scene.data.train))))

    def selected(self, ids: list[int], editor: Editor) -> None:
        scene = editor.scene
        if len(ids) == 1 and scene.data.dimension == 1 and scene.view.get(GramSettings).page == "sum":
            editor.adjust(GramSettings, point=ids[0])

    def forget(self) -> None:
        super().forget()
        self.heat_map, self.bars, self.cells, self.mix_plane = None, (), (), None

    def draw(self, context: PaintContext, gram: AnyGramFigure) -> None:
        match gram:
            case HandGram():
                held = context.scene.view.get(GramSettings).held
                self.cells = tuple(draw_hand_gram(context, gram, self._chosen, held))
            case Ripples():
                draw_ripples(self, context, gram)
            case PairTest():
                draw_pair_test(context, gram)
            case Mixes():
                self.mix_plane = draw_mixes(context, gram, context.scene.view.get(GramSettings).mix)
            case _:
                self._draw_gram(context, gram)

    def _draw_gram(self, context: PaintContext, gram: GramFigure) -> None:
        ink, total = context.ink, len(context.fitted.scene.data.train)
        title, *sentences = _words(context, gram)
        if len(gram.rows) < total:
            title += f" (a sample: {len(gram.rows)} of {total:,})"
        rect = draw_verdict(ink, context.rect, *_verdict(context, gram))
        rect = draw_heading(ink, rect, title, *sentences, share=0.18)
        if gram.page == "matrix" and gram.exact is not None:
            draw_approximation(context, rect, gram)
        elif gram.page == "matrix":
            self.heat_map = draw_matrix(context, rect, gram)
            self.point_rows = self.heat_map.items
        elif gram.sums:
            draw_sum(context, rect, gram)
        elif gram.vector is None:
            self.bars = draw_eigenvalues(context, rect, gram.spectrum)
        else:
            draw_vector(self, context, rect, gram)

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        if self.heat_map and (found := self.heat_map.under(pointer.at)):
            return found
        if self._entry_at(pointer) is not None or self._mix_plane_at(pointer):
            return Hover(grab=True)
        for rect, rank, value in self.bars:
            if rect.contains(*pointer.at.tolist()):
                return Hover([f"Eigenvalue {rank} is {number(value, 4)}."])
        return super().hover(pointer, editor)

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        """A click on a cell selects its two points."""
        if self.heat_map and (found := self.heat_map.under(pointer.at)):
            editor.set_interaction(selection=found.ids)
            return None
        if plane := self._mix_plane_at(pointer):

            def turn(to: Pointer) -> None:
                editor.apply(lambda scene: adjust(scene, GramSettings, mix=plane.degrees_towards(to.at)), "mix")

            turn(pointer)
            return turn
        if (index := self._entry_at(pointer)) is None:
            return super().press(pointer, editor)
        start, self._chosen = editor.scene.view.get(GramSettings).entries[index], None
        return lambda to: _set_entry(editor, index, start + (to.at[0] - pointer.at[0]) / editor.theme.px(_DRAG))

    def key_pressed(self, name: str, editor: Editor) -> bool:
        """Up and Down choose an entry, and Left and Right change it."""
        arrow = ARROWS.get(name.removeprefix("Shift+"))
        if not (arrow and self.cells):
            return False
        right, down = arrow
        free = sorted({index for _, index in self.cells})
        index = free[(free.index(self._chosen) + down) % len(free)] if self._chosen in free else CELLS.index((0, 1))
        self._chosen = index
        _set_entry(editor, index, editor.scene.view.get(GramSettings).entries[index] + right * STEP)
        return True

    def blur(self) -> None:
        self._chosen = None

    def _mix_plane_at(self, pointer: Pointer) -> MixPlane | None:
        return self.mix_plane if self.mix_plane and self.mix_plane.rect.contains(*pointer.at.tolist()) else None

    def _entry_at(self, pointer: Pointer) -> int | None:
        return next((index for cell, index in self.cells if cell.contains(*pointer.at.tolist())), None)


def _set_entry(editor: Editor, index: int, value: float) -> None:
    settings = editor.scene.view.get(GramSettings)
    if (changed := with_entry(settings.entries, index, value, settings.held)) != settings.entries:
        editor.apply(lambda scene: adjust(scene, GramSettings, entries=changed), "entry")


def _verdict(context: PaintContext, gram: GramFigure) -> tuple[str, str]:
    theme = context.theme
    if gram.page == "matrix" and gram.exact is not None:
        if not gram.error:
            return "The two are equal, to rounding error.", theme.good
        return f"They typically differ by {number(gram.error, 2)} (the root mean square).", theme.muted
    if not gram.valid:
        return gram.verdict, theme.alarm
    if gram.sums is None:
        return context.ink.caption(gram.verdict), theme.good
    _, latest_sum = gram.sums
    gap = float(np.abs(latest_sum - gram.spectrum.matrix).max())
    if gap <= gram.spectrum.noise:
        return "The sum is the kernel, to rounding error.", theme.good
    return f"The sum differs from the kernel by at most {number(gap, 2)}.", theme.muted


def _matrix_headline(gram: GramFigure, data: Dataset) -> str:
    matrix, classes = gram.spectrum.matrix, data.targets[gram.rows]
    same = classes[:, None] == classes
    within = same & ~np.eye(len(classes), dtype=bool)
    if data.classes and within.any() and not same.all():
        return f"Mean k: {number(matrix[within].mean(), 2)} within classes, {number(matrix[~same].mean(), 2)} between"
    return f"k runs from {number(matrix.min(), 2)} to {number(matrix.max(), 2)}"


def _words(context: PaintContext, gram: GramFigure) -> list[str]:
    spectrum, data, count = gram.spectrum, context.fitted.scene.data, len(gram.rows)
    if gram.page == "matrix" and gram.exact is not None:
        return ["The Gram matrix, approximate and exact", "Each cell is a pair of points, x and z."]
    if gram.page == "matrix":
        keys = []
        if data.labelled and (data.classes or not data.dimension):
            keys.append(data.target)
        if data.dimension and not data.pixel_shape:
            keys.append(with_subscript(data.features[0]))
        order = f"Rows and columns are sorted by {', then by '.join(keys)}." if keys else ""
        return [
            _matrix_headline(gram, data),
            "Each cell is k for two points: all that the model ever sees of them.",
            order,
        ]
    if gram.page == "sum" and gram.index is not None:
        value = spectrum.values[gram.index]
        latest = f"Term {gram.index + 1} has μ = {number(value if abs(value) > spectrum.noise else 0)}."
        return [f"Mercer's sum: {gram.index + 1} of {count} terms", "Each cell is a pair of points, x and z.", latest]
    if gram.page == "eigenfunction" and gram.index is not None:
        last = context.scene.view.get(GramSettings).number > gram.index + 1
        meaning = "One of the kernel's own features: k is the sum of μ·ψ(x)·ψ(z) over all of them."
        return [
            f"Eigenfunction {gram.index + 1}, μ = {number(spectrum.values[gram.index])}",
            "It is the last that rounding does not drown." if last else "",
            meaning,
        ]
    if gram.vector is not None:
        return [
            f"Weights v with vᵀKv = {number(spectrum.least)}",
            "For a true kernel vᵀKv is a squared length, ‖Σ vᵢφ(xᵢ)‖², and cannot be negative. So no φ exists.",
        ]
    if gram.page == "mercer":
        rule = "A true kernel has vᵀKv ≥ 0 for all weights v, which is to say no negative eigenvalue."
        advice = "Try the sigmoid kernel to see one fail." if context.advises and data.dimension > 0 else ""
        return ["No negative eigenvalue", rule, advice]
    if spectrum.negative:
        title = f"{counted(spectrum.negative, 'negative eigenvalue')}, of {count}"
        return [title, "A true kernel's Gram matrix has none."]
    spanned = "the number of directions that the points span in feature space"
    above = f"None is negative. {spectrum.positive} of {count} are above 0 by more than rounding: {spanned}."
    return ["Eigenvalues, largest first", above]
