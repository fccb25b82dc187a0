"""Why this prediction: the terms of f at the probe, or the functions that add up to f."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dates import date_text
from kernel_explorer.engine.figures.probe import RunningSum
from kernel_explorer.engine.probing import Probe
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import counted, number
from kernel_explorer.gui.controls.pair_menu import PairMenu
from kernel_explorer.gui.controls.probe_subject import subject_controls
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.bars import Bar, bars_that_fit, draw_bars
from kernel_explorer.gui.layers.field import (
    draw_field,
    draw_panel_frame,
    draw_signed_key,
    panel_area,
    panel_plots,
    signed_table,
)
from kernel_explorer.gui.layers.heading import draw_heading
from kernel_explorer.gui.layers.ink import DOTTED
from kernel_explorer.gui.layers.points import Marks, marks
from kernel_explorer.gui.layers.pulls import sign_tints
from kernel_explorer.gui.layers.surface import draw_level_lines, draw_shade
from kernel_explorer.gui.theme import Theme
from kernel_explorer.gui.views.base import Sheet
from kernel_explorer.gui.views.linked import LinkedView, pair_marks
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.probe import ProbeSettings

_MOST_BARS = 16


class ProbeView(LinkedView):
    settings = ProbeSettings

    def area(self, rect: QRectF, theme: Theme) -> QRectF:
        return panel_area(rect, theme, 120 if rect.width() > rect.height() else 180)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return scene.data.dimension == 2 and (name == "page" or scene.view.get(ProbeSettings).page == "sum")

    def controls(self, document: Document) -> list[QWidget]:
        return [PairMenu(document), *subject_controls(document)]

    def draw(self, sheet: Sheet) -> None:
        (self._draw_terms if isinstance(sheet.figure, Probe) else self._draw_sum)(sheet, sheet.figure)

    def _draw_terms(self, sheet: Sheet, probe: Probe) -> None:
        scene, theme = sheet.fitted.scene, sheet.theme
        rect = draw_heading(sheet.ink, sheet.rect, _answer(sheet, probe), *_explanation(sheet, probe), share=0.18)
        tints, styles = sign_tints(theme, probe.pair.fitted.fit), marks(scene, None).styles
        room = max(1, min(_MOST_BARS, bars_that_fit(rect, theme) - 3))
        shown = min(room + (len(probe.terms) == room + 1), len(probe.terms))
        if probe.terms.any():
            shown = min(shown, int(np.count_nonzero(probe.terms)))

        def bar(label: str, value: float, total: bool = False) -> Bar:
            return Bar(label, value, tints[int(value > 0)], total=total)

        bars = []
        for i in np.argsort(-probe.terms[:shown], kind="stable"):
            row, term = int(probe.rows[i]), float(probe.terms[i])
            detail = f"{number(probe.coef[i])} × {number(probe.similarities[i])}"
            bars.append(
                Bar(item_label(scene.data, row), term, tints[term > 0], detail, styles[row], int(scene.data.ids[row]))
            )
        if shown < len(probe.terms):
            bars.append(bar(f"{len(probe.terms) - shown:,} more", math.fsum(probe.terms[shown:])))
        bars += [bar("b", probe.intercept), bar("sum", probe.value, True)]
        self.point_rows = draw_bars(sheet.ink, rect, bars, ("β × k", "term"), sheet.hover | sheet.selection)

    def _draw_sum(self, sheet: Sheet, running: RunningSum) -> None:
        ink, theme, scene, pair = sheet.ink, sheet.theme, sheet.fitted.scene, running.pair
        fit, added, whole = pair.fitted.fit, len(running.rows), len(running.rows) == running.count
        title = (
            f"f = b + {counted(added, 'function')}" if whole else f"b + {added:,} of the {running.count:,} functions"
        )
        rect = draw_heading(
            ink,
            sheet.rect,
            f"{title}, for {pair.name}" if pair.name else title,
            "Each point adds the kernel, centred on itself and scaled by its β.",
            "Dotted: the final boundary." if running.goal else "",
            share=0.12,
        )
        one, total = panel_plots(rect, theme, running.surface.box, sheet.scene.view.aspect, 2, running.stacked)
        looks, ids, positions = pair_marks(sheet, pair), scene.data.ids[pair.rows], scene.positions[pair.rows]

        def ringed(rows: Array) -> Marks:
            return Marks(looks.styles, np.isin(pair.rows, rows) * Role.FREE, looks.wrong & False, looks.hollow)

        table = signed_table(theme, sign_tints(theme, fit))
        with ink.clipped(one.rect):
            if running.latest:
                draw_field(ink, one, running.latest, table)
            self.draw_points(sheet, one.rect, one.pixels(positions), ids, ringed(running.rows[-1:]))
        with ink.clipped(total.rect):
            draw_shade(ink, total, running.surface, fit)
            ink.lines(map(total.pixels, running.goal), theme.ink, 1.4, DOTTED)
            draw_level_lines(
                ink, total, running.surface, frozenset({"boundary"} if fit.task != "regression" else {"margins"})
            )
            self.draw_points(sheet, total.rect, total.pixels(positions), ids, ringed(running.rows))
        caption = f"Nothing added yet: only b = {number(fit.intercepts[0])}"
        if running.latest:
            row = running.rows[-1]
            caption = f"Added last: {number(pair.fitted.coef[row, 0])} · k(<i>x</i><sub>{row}</sub>, ·)"
            draw_signed_key(ink, one.rect, table, running.latest.reach, running.latest.signed)
        draw_panel_frame(ink, one, caption)
        draw_panel_frame(ink, total, "The whole sum: f" if whole else "The sum so far")


def _answer(sheet: Sheet, probe: Probe) -> str:
    fit, classes, text = probe.pair.fitted.fit, sheet.fitted.scene.data.classes, f"f(u) = {number(probe.value)}"
    if fit.task == "classification":
        winner = classes[int(fit.classes[int(probe.value > 0)])]  # type: ignore[index]
        return (
            f"{text}, a vote for {winner}"
            if probe.pair.name
            else f"{text} predicts {sheet.fitted.scene.data.target} {winner}"
        )
    return text if fit.task == "regression" else f"{text}, so u is {'inside' if probe.predicted > 0 else 'outside'}"


def _explanation(sheet: Sheet, probe: Probe) -> list[str]:
    scene, item = sheet.fitted.scene, probe.item[0]
    if scene.data.kind == "text":
        subject = f"u is “{item if len(item) < 70 else item[:68] + '…'}”."
    elif probe.row is None:
        limits = sheet.scene.view.limits
        axes = zip(item, scene.dated_axes, (limits.width, limits.height), strict=False)
        place = [date_text(value, size / 500) if dated else number(value) for value, dated, size in axes]
        subject = f"The probe u is at ({', '.join(place)})."
    else:
        subject = f"u is {item_label(scene.data, probe.row)}; select another to ask about it."
    votes = (
        f"This is {probe.pair.name}; the vote of all pairs goes to {scene.data.classes[int(probe.predicted)]}."
        if probe.pair.name
        else ""
    )
    lost = (
        probe.pair.fitted.fit.solved_weights is not None
        and abs(probe.total - probe.value) > 1e-3 * abs(probe.value) + 1e-9
    )
    return [
        "The terms are too large to add up without rounding, so their sum comes from w." if lost else "",
        subject,
        votes,
        "No point with a say resembles u at all, so b alone decides." if not probe.terms.any() else "",
        "Each point adds its weight β times its similarity k to u.",
    ]
