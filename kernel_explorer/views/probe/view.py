"""Why this prediction: the terms of f at the probe, or the functions that add up to f."""

import math

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dates import date_text
from kernel_explorer.drawing.bars import Bar, bars_that_fit, draw_bars
from kernel_explorer.drawing.ink import DOTTED
from kernel_explorer.drawing.markers import Marks
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_level_lines, draw_shade, sign_tints
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import draw_heading
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import counted, number
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import marks, pair_marks
from kernel_explorer.views.common.pairs import pair_menu
from kernel_explorer.views.common.panels import (
    draw_field,
    draw_panel_frame,
    draw_signed_key,
    panel_area,
    panel_plots,
    signed_table,
)
from kernel_explorer.views.controls import ControlList
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.probe.figure import RunningSum, compute, depends_on
from kernel_explorer.views.probe.terms import Probe, ProbeSettings, probe_selected, sentence_box

_MOST_BARS = 16


class ProbeView(View[Probe | RunningSum]):
    listing = Listing("Why?")
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    selected = staticmethod(probe_selected)
    settings = ProbeSettings

    def area(self, rect: Rect, theme: Theme) -> Rect:
        return panel_area(rect, theme, 120 if rect.width > rect.height else 180)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return scene.data.dimension == 2 and (name == "page" or scene.view.get(ProbeSettings).page == "sum")

    def controls(self, editor: Editor, figure: Probe | RunningSum | None) -> ControlList:
        return [pair_menu(editor), sentence_box(editor)]

    def draw(self, context: PaintContext, figure: Probe | RunningSum) -> None:
        self._draw_terms(context, figure) if isinstance(figure, Probe) else self._draw_sum(context, figure)

    def _draw_terms(self, context: PaintContext, probe: Probe) -> None:
        scene, theme = context.fitted.scene, context.theme
        rect = draw_heading(
            context.ink, context.rect, _answer(context, probe), *_explanation(context, probe), share=0.18
        )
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
        self.point_rows = draw_bars(context.ink, rect, bars, ("β × k", "term"), context.hover | context.selection)

    def _draw_sum(self, context: PaintContext, running: RunningSum) -> None:
        ink, theme, scene, pair = context.ink, context.theme, context.fitted.scene, running.pair
        fit, added, whole = pair.fitted.fit, len(running.rows), len(running.rows) == running.count
        title = (
            f"f = b + {counted(added, 'function')}" if whole else f"b + {added:,} of the {running.count:,} functions"
        )
        rect = draw_heading(
            ink,
            context.rect,
            f"{title}, for {pair.name}" if pair.name else title,
            "Each point adds the kernel, centred on itself and scaled by its β.",
            "Dotted: the final boundary." if running.goal else "",
            share=0.12,
        )
        one, total = panel_plots(rect, theme, running.surface.box, context.scene.view.aspect, 2, running.stacked)
        looks, ids, positions = pair_marks(context, pair), scene.data.ids[pair.rows], scene.positions[pair.rows]

        def ringed(rows: Array) -> Marks:
            return Marks(looks.styles, np.isin(pair.rows, rows) * Role.FREE, looks.wrong & False, looks.hollow)

        table = signed_table(theme, sign_tints(theme, fit))
        with ink.clipped(one.rect):
            if running.latest:
                draw_field(ink, one, running.latest, table)
            self.draw_points(context, one.rect, one.pixels(positions), ids, ringed(running.rows[-1:]))
        with ink.clipped(total.rect):
            draw_shade(ink, total, running.surface, fit)
            ink.lines(map(total.pixels, running.goal), theme.ink, 1.4, DOTTED)
            draw_level_lines(
                ink, total, running.surface, frozenset({"boundary"} if fit.task != "regression" else {"margins"})
            )
            self.draw_points(context, total.rect, total.pixels(positions), ids, ringed(running.rows))
        caption = f"Nothing added yet: only b = {number(fit.intercepts[0])}"
        if running.latest:
            row = running.rows[-1]
            caption = f"Added last: {number(pair.fitted.coef[row, 0])} · k(<i>x</i><sub>{row}</sub>, ·)"
            draw_signed_key(ink, one.rect, table, running.latest.reach, running.latest.signed)
        draw_panel_frame(ink, one, caption)
        draw_panel_frame(ink, total, "The whole sum: f" if whole else "The sum so far")


def _answer(context: PaintContext, probe: Probe) -> str:
    fit, classes, text = probe.pair.fitted.fit, context.fitted.scene.data.classes, f"f(u) = {number(probe.value)}"
    if fit.task == "classification":
        winner = classes[int(fit.classes[int(probe.value > 0)])]  # type: ignore[index]
        return (
            f"{text}, a vote for {winner}"
            if probe.pair.name
            else f"{text} predicts {context.fitted.scene.data.target} {winner}"
        )
    return text if fit.task == "regression" else f"{text}, so u is {'inside' if probe.predicted > 0 else 'outside'}"


def _explanation(context: PaintContext, probe: Probe) -> list[str]:
    scene, item = context.fitted.scene, probe.item[0]
    if scene.data.kind == "text":
        subject = f"u is “{item if len(item) < 70 else item[:68] + '…'}”."
    elif probe.row is None:
        limits = context.scene.view.limits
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
