"""A sheet of pictures."""

import math
from functools import partial

import numpy as np

from kernel_explorer.drawing.markers import style_colour
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import plain_sign_tints
from kernel_explorer.drawing.words import MARGIN, draw_empty_state, draw_heading
from kernel_explorer.engine.wording import alpha_name
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Linear, computes
from kernel_explorer.scene.choices import choose_kernel, choose_map
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.items import (
    PointTile,
    captions_fit,
    draw_captions,
    draw_hatching_key,
    draw_point_tiles,
    draw_signed_picture,
    short_label,
    tile_places,
)
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.pairs import pair_menu
from kernel_explorer.views.controls import Button, Caption, ControlList, ControlRow
from kernel_explorer.views.feature_space.components import Projection, component_words
from kernel_explorer.views.feature_space.figure import share_of_spread
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.pictures.figure import (
    NEEDS_LINEAR,
    PER_SHEET,
    PicturesSettings,
    PlainSheets,
    PointSheets,
    Sheets,
    WeightSheets,
    compute,
    depends_on,
)
from kernel_explorer.views.probe.terms import probe_selected


class PicturesView(View[Sheets]):
    listing = Listing("Pictures", "The support vectors, the mistakes, w and the principal components, as pictures.")
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    selected = staticmethod(probe_selected)
    settings = PicturesSettings
    has_axes = False
    narrow_shape = 1.1

    def controls(self, editor: Editor, figure: Sheets | None) -> ControlList:
        scene = editor.scene
        page = scene.view.get(PicturesSettings).page
        if page == "w" and scene.data.pixel_shape and not computes(scene.full_kernel, Linear):
            tip, shown = "Fit the same model with the linear kernel.", not editor.in_lesson
            return [Button("use-linear", "Use the linear kernel", tip, lambda: editor.apply(_linear), shown=shown)]
        if figure is None or isinstance(figure, Projection):
            return []
        turner = _sheet_turner(editor, len(figure))
        if page == "mistakes" or isinstance(figure, PlainSheets):
            return [turner]
        return [pair_menu(editor, offers_all=True), turner]

    def draw(self, context: PaintContext, figure: Sheets) -> None:
        match figure:
            case PointSheets():
                self.point_rows = _draw_points(context, figure)
            case PlainSheets():
                self.point_rows = _draw_plain(context, figure)
            case WeightSheets():
                _draw_weights(context, figure)
            case _:
                _draw_components(context, figure)


def _linear(scene: Scene) -> Scene:
    return choose_kernel(choose_map(scene, None), Linear)


def _open_sheet(scene: Scene, count: int) -> range:
    """Which of so many pictures are on show."""
    sheet = min(scene.view.get(PicturesSettings).sheet, max(count - 1, 0) // PER_SHEET)
    return range(sheet * PER_SHEET, min(count, (sheet + 1) * PER_SHEET))


def _sheet_turner(editor: Editor, count: int) -> ControlRow:
    sheet, sheets = _open_sheet(editor.scene, count).start // PER_SHEET, math.ceil(count / PER_SHEET)

    def turner(text: str, icon: str, to: int) -> Button:
        turn, tip = partial(editor.adjust, PicturesSettings, sheet=to), f"Show the {text.lower()} sheet."
        return Button(f"sheet-{text.lower()}", text, tip, turn, icon, icon_only=True, enabled=0 <= to < sheets)

    back, on = turner("Previous", "step-back", sheet - 1), turner("Next", "step", sheet + 1)
    return ControlRow([back, Caption(f"{sheet + 1} of {sheets}"), on], shown=sheets > 1, spacing=2)


def _below_heading(context: PaintContext, title: str, *sentences: str) -> Rect:
    px = context.theme.px
    rect = draw_heading(context.ink, context.rect, title, *sentences, share=0.14)
    return rect.adjusted(px(MARGIN), px(4), -px(MARGIN), -px(4))


def _draw_plain(context: PaintContext, sheets: PlainSheets) -> list[tuple[Rect, int]]:
    scene = context.fitted.scene
    data, styles = scene.data, marks(scene, None).styles
    rows = [int(sheets.rows[i]) for i in _open_sheet(context.scene, len(sheets))]
    title = counted(len(sheets), "training picture" if data.pixel_shape else "training graph")
    rect = _below_heading(
        context, title if len(rows) == len(sheets) else f"{len(rows)} of the {title}", "Under each is its label."
    )
    tiles = [PointTile(row, (short_label(data, row),), style_colour(styles[row], context.theme)) for row in rows]
    return draw_point_tiles(context, rect, tiles)


def _draw_points(context: PaintContext, sheets: PointSheets) -> list[tuple[Rect, int]]:
    fitted, theme = sheets.pair.fitted, context.theme
    data, styles = fitted.scene.data, marks(fitted.scene, None).styles
    rect = _below_heading(context, *_point_words(context, sheets))
    if not len(sheets):
        draw_empty_state(context.ink, rect, _why_none(sheets))
    tiles = []
    for i in _open_sheet(context.scene, len(sheets)):
        row = int(sheets.rows[i])
        label, alpha = short_label(data, row), "test" if data.test[row] else number(sheets.alphas[i], 2)
        tiles.append(PointTile(row, (label, alpha), style_colour(styles[row], theme)))
    if sheets.are_mistakes and fitted.fit.task == "classification":
        answers = [f"→ {data.classes[fitted.predicted[tile.row]]}" for tile in tiles]
        pairs = [(tile.captions[0], answer) for tile, answer in zip(tiles, answers, strict=True)]
        joined = captions_fit(context, rect, [" ".join(pair) for pair in pairs])
        tiles = [
            tile._replace(captions=(" ".join(pair), tile.captions[1]) if joined else pair)
            for tile, pair in zip(tiles, pairs, strict=True)
        ]
    return draw_point_tiles(context, rect, tiles)


def _point_words(context: PaintContext, sheets: PointSheets) -> list[str]:
    fitted, pair = sheets.pair.fitted, sheets.pair
    fit, test, alpha = fitted.fit, fitted.scene.data.test, alpha_name(fitted.fit)
    which = f" in {pair.name}" if pair.name else ""
    own = f"its largest {alpha} against any other class" if fitted.output_count > 1 else f"its {alpha}"
    if sheets.are_mistakes:
        tested = int(test[sheets.rows].sum())
        noun = "mistake" if fit.task == "classification" else "outlier"
        title = counted(len(sheets) - tested, f"training {noun}") + (
            f", {tested:,} on test points" if test.any() else ""
        )
        arrow = (
            "Under each: its class → the model's answer" if fit.task == "classification" else "Under each: its label"
        )
        return [title, f"{arrow}, and {own} if there is room." if len(sheets) else ""]
    total = int((~test[pair.rows]).sum())
    title = (
        f"{len(sheets):,} of {total:,} are support vectors"
        if fit.model.sparse
        else f"{len(sheets):,} pictures have a say"
    )
    return [title + which, f"Under each: its label, and {own}.", "The largest come first."]


def _why_none(sheets: PointSheets) -> str:
    if not sheets.are_mistakes:
        return "No picture has a say in f."
    if sheets.pair.fitted.scene.data.test.any():
        return "Nothing is wrong, on the training points or on the test points."
    return "No training picture is wrong, which proves little. Hold some out in Scores, to see mistakes on unseen ones."


def _draw_weights(context: PaintContext, sheets: WeightSheets) -> None:
    fitted, theme = context.fitted, context.theme
    fit, data = fitted.fit, fitted.scene.data
    if not (shown := _open_sheet(context.scene, len(sheets))):
        draw_empty_state(context.ink, context.rect, NEEDS_LINEAR)
        return
    if fit.task == "classification":
        meaning = "Light at a pixel speaks for the class whose colour it has here."
    else:
        meaning = "Light at a pixel raises f where w is coloured, and lowers it where w is grey."
    rect = _below_heading(context, "w, a weight for each pixel", meaning)
    sides = ("for the first class", "for the second") if fit.task == "classification" else ("lowers f", "raises f")
    rect = draw_hatching_key(context.ink, rect, *sides)
    for i, place in zip(shown, tile_places(rect, theme, data, len(shown), 1, largest=420), strict=True):
        if fit.task != "classification":
            draw_signed_picture(context, place, sheets.weights[i], plain_sign_tints(theme))
            continue
        output = sheets.outputs[i]
        negative, positive = np.asarray(fit.classes)[list(fit.pairs[output])].tolist()
        tints = style_colour(negative, theme), style_colour(positive, theme)
        draw_signed_picture(context, place, sheets.weights[i], tints)
        if theme.grey:  # in which the first is hatched
            draw_captions(context.ink, place, [f"{data.classes[negative]} vs {data.classes[positive]}"])
        else:
            _draw_sides(context, place, (data.classes[negative], data.classes[positive]), tints)


def _draw_sides(context: PaintContext, place: Rect, names: tuple[str, str], tints: tuple[str, str]) -> None:
    """The two classes below a picture, each under a band of its colour."""
    for i, (name, tint) in enumerate(zip(names, tints, strict=True)):
        half = Rect(place.left + i * place.width / 2, place.top, place.width / 2, place.height)
        context.ink.box(Rect(half.left, half.bottom + 2, half.width, context.theme.px(3)), tint)
        draw_captions(context.ink, half.adjusted(2, 0, -2, 1), [name])


def _draw_components(context: PaintContext, found: Projection) -> None:
    scene, values = context.fitted.scene, found.components.eigenvalues
    count = int(np.count_nonzero(values))
    shares = " Under each is its share of the spread." if found.valid else ""
    rect = _below_heading(
        context, f"The first {counted(count, 'kernel principal component')}", component_words(scene) + shares
    )
    rect = draw_hatching_key(context.ink, rect)
    for i, place in enumerate(tile_places(rect, context.theme, scene.data, count, 1)):
        draw_signed_picture(context, place, found.pictures[i], plain_sign_tints(context.theme))
        share = f": {share_of_spread(float(values[i]), found.components.total)}" if found.valid else ""
        draw_captions(context.ink, place, [f"no. {i + 1}{share}"])
