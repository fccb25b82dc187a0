"""The similarity to one point: over the plane, or as a ranking."""

import numpy as np
from PySide6.QtCore import QRectF

from kernel_explorer.engine.figures.kernel.field import Fields, Ranking
from kernel_explorer.engine.overlays.origin import origin
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import number
from kernel_explorer.gui.layers.bars import Bar, bars_that_fit, draw_bars
from kernel_explorer.gui.layers.field import draw_field, draw_panel_frame, draw_signed_key, panel_plots, signed_table
from kernel_explorer.gui.layers.handles import draw_handle
from kernel_explorer.gui.layers.heading import draw_heading, draw_line_key
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.points import marks
from kernel_explorer.gui.overlays.origin import draw_origin
from kernel_explorer.gui.views.base import Sheet, View

_MOST_BARS = 18


def draw_fields(view: View, sheet: Sheet, fields: Fields) -> tuple[Plot, ...]:
    ink, theme, scene, count = sheet.ink, sheet.theme, sheet.fitted.scene, len(fields.panels)
    words = ["How like x is every other place?", "The shade is k(x, z) at each z.", "Drag x around."]
    if count > 1:
        words = ["Local and global", "RBF fades away from x; a polynomial reaches everywhere.", "Drag x around."]
    rect = draw_heading(ink, sheet.rect, *words, share=0.12)
    plots = panel_plots(rect, theme, fields.panels[0][1].box, sheet.scene.view.aspect, count, fields.stacked)
    looks, table = marks(scene, None), signed_table(theme)
    for plot, (kernel, field) in zip(plots, fields.panels, strict=True):
        with ink.clipped(plot.rect):
            draw_field(ink, plot, field, table)
            if (zero := origin(scene, sheet.scene.view)) is not None:
                draw_origin(ink, plot, zero)
            with ink.clipped(plot.rect, 0.6):
                view.draw_points(sheet, plot.rect, plot.pixels(scene.positions), scene.data.ids, looks)
            draw_handle(ink, plot.pixels(fields.anchor), "x", plot.rect)
        draw_panel_frame(ink, plot, kernel.formula())
        draw_signed_key(ink, plot.rect, table, field.reach, field.signed)
    return tuple(plots)


def draw_ranking(sheet: Sheet, ranking: Ranking) -> list[tuple[QRectF, int]]:
    ink, theme, scene = sheet.ink, sheet.theme, sheet.fitted.scene
    own = number(ranking.values[np.argmax(ranking.rows == ranking.row)])
    name, text = item_label(scene.data, ranking.row), scene.data.kind == "text"
    title, subject = f"What is most like {f'point {ranking.row}' if text else name}?", f"x is “{name[:90]}”." * text
    rect = draw_heading(
        ink, sheet.rect, title, subject, f"With itself, k = {own}.", "Select any point to make it x.", share=0.14
    )
    rect = draw_line_key(ink, rect, [(f"k = {ranking.kernel.formula()}", theme.accent, 6, None)])
    others = np.flatnonzero((ranking.rows != ranking.row) | (len(ranking.rows) == 1))
    shown, styles = others[: max(1, min(_MOST_BARS, bars_that_fit(rect, theme)))], marks(scene, None).styles
    bars = [
        Bar(
            item_label(scene.data, row),
            value,
            theme.alarm if value < 0 else theme.accent,
            "",
            styles[row],
            int(scene.data.ids[row]),
        )
        for row, value in zip(ranking.rows[shown].tolist(), ranking.values[shown].tolist(), strict=True)
    ]
    return draw_bars(ink, rect, bars, ("", "k(x, z)"), sheet.hover | sheet.selection)
