"""The Gram matrix, its eigenvalues and eigenfunctions, with Mercer's verdict under each."""

from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import draw_heading, draw_verdict
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.panels import panel_area
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.gram.figure import GramFigure, GramSettings, compute, depends_on
from kernel_explorer.views.gram.matrix import HeatMap, draw_matrix
from kernel_explorer.views.gram.spectrum import draw_eigenvalues, draw_vector


class GramView(View[GramFigure]):
    listing = Listing("Gram", "The Gram matrix, its eigenvalues, and Mercer's test.", "Ctrl+4", "Gram", "gram")
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    settings = GramSettings
    heat_map: HeatMap | None = None
    bars: tuple[tuple[Rect, int, float], ...] = ()  # each eigenvalue's column, number and value

    def area(self, rect: Rect, theme: Theme) -> Rect:
        return panel_area(rect, theme, 125 if rect.width > theme.px(700) else 150)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name == "page" or scene.view.get(GramSettings).page == "eigenfunction"

    def forget(self) -> None:
        super().forget()
        self.heat_map, self.bars = None, ()

    def draw(self, context: PaintContext, gram: GramFigure) -> None:
        ink, theme, total = context.ink, context.theme, len(context.fitted.scene.data.train)
        title, *sentences = _words(context, gram)
        if len(gram.rows) < total:
            title += f" (a sample: {len(gram.rows)} of {total:,})"
        rect = draw_verdict(ink, context.rect, gram.verdict, theme.good if gram.valid else theme.alarm)
        rect = draw_heading(ink, rect, title, *sentences, share=0.18)
        if gram.page == "matrix":
            self.heat_map = draw_matrix(context, rect, gram)
        elif gram.vector is None:
            self.bars = draw_eigenvalues(context, rect, gram.spectrum)
        else:
            draw_vector(self, context, rect, gram)

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        if self.heat_map and (found := self.heat_map.under(pointer.at)):
            return found
        for rect, rank, value in self.bars:
            if rect.contains(*pointer.at.tolist()):
                return Hover([f"Eigenvalue {rank} is {number(value, 4)}."])
        return super().hover(pointer, editor)

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        """A click on a cell selects its two points."""
        if self.heat_map and (found := self.heat_map.under(pointer.at)):
            editor.set_interaction(selection=found.ids)
            return None
        return super().press(pointer, editor)


def _words(context: PaintContext, gram: GramFigure) -> list[str]:
    spectrum, data, count = gram.spectrum, context.fitted.scene.data, len(gram.rows)
    if gram.page == "matrix":
        by_target = bool(data.labelled and (data.classes or not data.dimension))
        keys = [data.target] * by_target + list(data.features[: min(1, data.dimension)])
        order = f"Rows and columns are sorted by {', then by '.join(keys)}." * bool(keys)
        return ["The Gram matrix", "Each cell is k for two points: all that the model ever sees of them.", order]
    if gram.page == "eigenfunction" and gram.index is not None:
        last = context.scene.view.get(GramSettings).number > gram.index + 1
        meaning = "One of the kernel's own features: k is the sum of λ·ψ(x)·ψ(z) over all of them."
        return [
            f"Eigenfunction {gram.index + 1}, λ = {number(spectrum.values[gram.index])}",
            "It is the last that rounding does not drown." if last else "",
            meaning,
        ]
    if gram.vector is not None:
        return [
            f"Weights c with cᵀKc = {number(spectrum.least)}",
            "For a true kernel cᵀKc is a squared length, ‖Σ cᵢφ(xᵢ)‖², and cannot be negative. So no φ exists.",
        ]
    if gram.page == "mercer":
        rule = "A true kernel has cᵀKc ≥ 0 for all weights c, which is to say no negative eigenvalue."
        advised = context.advises and data.dimension > 0
        return ["No negative eigenvalue", rule, "Try the sigmoid kernel to see one fail." * advised]
    if spectrum.negative:
        return ["Eigenvalues", f"Of {count}, {spectrum.positive} are positive and {spectrum.negative} negative."]
    spanned = "the number of directions that the points span in feature space"
    return ["Eigenvalues", f"{spectrum.positive} of {count} are above 0 by more than rounding: {spanned}."]
