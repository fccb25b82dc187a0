"""The sheet, its ruling and its lines at one moment of the morph."""

import numpy as np

from kernel_explorer.analysis.solid import eased, normals
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.sheet import SheetImage, open_stretches, sheet_image, stretches
from kernel_explorer.drawing.surface import (
    draw_level_lines,
    draw_shade,
    level_stroke,
    shade_table,
    side_styles,
    sign_tints,
)
from kernel_explorer.drawing.theme import colour, greys, rgb
from kernel_explorer.models import Fit
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.feature_space.morph import Moment
from kernel_explorer.views.feature_space.sheet import Carried, Sheet

_LIGHT = np.array([-0.5, -0.62, 0.6])  # from the upper left
_BEYOND = 0.1  # of the last picture's height: the sheet is cut off this far outside it
_SLACK = 5.0  # pixels by which a line may be under the sheet that it lies on
_BEHIND = 0.22  # the opacity of a hidden stretch of the boundary


def draw_sheet(context: PaintContext, moment: Moment, sheet: Sheet, fit: Fit) -> SheetImage | None:
    """Returns its image, if it is shaded."""
    ink, theme, layers, area = context.ink, context.theme, context.scene.view.layers, moment.start.rect
    if sheet.backdrop and moment.leaving:
        with ink.clipped(area, moment.leaving):
            if "surface" in layers:
                draw_shade(ink, moment.start, sheet.backdrop, fit)
            draw_level_lines(ink, moment.start, sheet.backdrop, layers - {"levels"})
    image = None
    with ink.clipped(area, (1 - moment.leaving**3) * (1 - moment.arriving)):
        if sheet.nodes and sheet.shade is not None and "surface" in layers and moment.morph:
            places = moment.seen(sheet.nodes.origins, sheet.nodes.places)
            colours = _lit(context, moment, places, shade_table(theme, side_styles(fit))[sheet.shade, :3])
            density = context.frame.request.density if context.frame else 1.0
            image = sheet_image(area, places, colours, _kept(moment, sheet.nodes), density, still=ink.exact)
            image.draw(ink)
        _draw_ruling(context, moment, sheet, image)
    with ink.clipped(area, (1 - moment.leaving**3) * (1 - moment.arriving**4)):
        _draw_levels(context, moment, sheet, fit, image)
    return image


def draw_number_line(context: PaintContext, moment: Moment, line: Carried, fit: Fit, has_sides: bool) -> None:
    """Where f has two sides, each stretch has the colour of its own."""
    ink, theme, pixels = context.ink, context.theme, moment.seen(line.origins, line.places)[:, :2]
    with ink.clipped(moment.start.rect, 1 - moment.arriving):
        if not has_sides:
            ink.lines([pixels], theme.muted, 1.5)
            return
        above = line.places[:, 1] > moment.level
        for side, tint in zip((~above, above), sign_tints(theme, fit), strict=True):
            ink.lines(stretches(pixels, side | np.append(False, side[:-1])), colour(tint, 0.45), 4)
        for i in np.flatnonzero(np.diff(above)).tolist() if "boundary" in context.scene.view.layers else ():
            before, after = line.places[i : i + 2, 1] - moment.level
            if np.isfinite(share := before / (before - after)):
                x, y = (pixels[i] + share * (pixels[i + 1] - pixels[i])).tolist()
                ink.line(x, y - theme.px(9), x, y + theme.px(9), theme.ink, 2)


def behind_other_side(moment: Moment, image: SheetImage | None, seen: Array, places: Array) -> Array:
    """Which points below the boundary are hidden by a part of the sheet that is above it, or nearly at it."""
    if image is None or not moment.from_above:
        return np.zeros(len(seen), bool)
    depth, cover = -moment.raised(places), image.cover(seen, reach=0)
    return np.asarray((depth > 0) & (cover > 1) & (cover * moment.from_above > 0.8 * depth))


def _kept(moment: Moment, carried: Carried) -> Array:
    """Between 0 and 1 for what has not yet risen or sunk out of the last picture."""
    rest = (moment.level - moment.end.box.bottom) / moment.end.box.height
    heights = rest + (moment.heights(carried.places) - rest) * moment.risen
    return np.asarray((heights + _BEYOND) / (1 + 2 * _BEYOND))


def _lit(context: PaintContext, moment: Moment, places: Array, colours: Array) -> Array:
    """The canvas's own colours while the sheet is flat. As it bends they deepen, and its slopes catch the light."""
    theme, paper = context.theme, rgb(context.theme.paper)
    with np.errstate(all="ignore"):
        facing = normals(places)
    light = (facing @ _LIGHT) * np.tanh(5 * facing[..., 2]) - _LIGHT[2]  # both faces are lit, with no seam at a fold
    bent = eased(moment.risen, 0, 0.25)
    deep = paper + (colours - paper) * (1 + (0.45 if theme.dark else 0.3) * bent)
    lit = (deep * (1 + (0.5 if theme.dark else 0.13) * light[..., None] - (0 if theme.dark else 0.02 * bent))).clip(
        0, 255
    )
    return greys(lit.reshape(-1, 3)).reshape(lit.shape) if theme.grey else lit


def _draw_ruling(context: PaintContext, moment: Moment, sheet: Sheet, image: SheetImage | None) -> None:
    ink, theme = context.ink, context.theme
    seen, kept = moment.seen(sheet.ruling.origins, sheet.ruling.places), _kept(moment, sheet.ruling)
    shown = (kept >= 0) & (kept <= 1) & np.isfinite(seen).all(axis=-1)
    if image:
        shown &= image.cover(seen.reshape(-1, 3)).reshape(shown.shape) < _SLACK
    for lines, opacity in ((slice(4, None), 0.2), (slice(4), 0.45)):
        pixels = seen[lines, :, :2]
        runs = [run for line, flags in zip(pixels, shown[lines], strict=True) for run in stretches(line, flags)]
        ink.lines(runs, colour(theme.ink, opacity), 1 / theme.scale)


def _draw_levels(context: PaintContext, moment: Moment, sheet: Sheet, fit: Fit, image: SheetImage | None) -> None:
    ink, theme, layers = context.ink, context.theme, context.scene.view.layers
    for is_boundary, layer in ((False, "margins"), (True, "boundary")):
        lines = [
            moment.seen(line.origins, line.places)
            for level, line in sheet.levels
            if layer in layers and is_boundary == (level == fit.threshold and fit.task != "regression")
        ]
        stroke = level_stroke(theme, is_boundary)
        if is_boundary and image:
            ink.lines([line[:, :2] for line in lines], colour(theme.ink, _BEHIND), 1)
        ink.lines(open_stretches(image, lines, _SLACK / max(moment.from_above, 1e-9) ** 1.5), *stroke)
