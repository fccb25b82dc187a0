"""Draws a Gaussian process's belief, and offers its controls."""

import numpy as np

from kernel_explorer.drawing.ink import DASHED, Ink
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import label_line
from kernel_explorer.drawing.theme import Colour, Theme, colour, ramp_colour
from kernel_explorer.drawing.words import draw_tag
from kernel_explorer.errors import MAX_SEED
from kernel_explorer.formatting import number
from kernel_explorer.views.base import KeyRow, Overlay, PaintContext
from kernel_explorer.views.belief.figure import BeliefSettings, CurveBelief, PlaneBelief, belief
from kernel_explorer.views.common.evidence import evidence_button
from kernel_explorer.views.common.key import line_row
from kernel_explorer.views.controls import Button, ControlList, ControlRow, Switch
from kernel_explorer.views.gestures import Editor

_MOST_FADING = 0.6  # the share of its colour that the plane loses where f is least certain


class BeliefOverlay(Overlay[CurveBelief | PlaneBelief]):
    compute = staticmethod(belief)
    refines = True

    def under(self, context: PaintContext, plot: Plot, figure: CurveBelief | PlaneBelief) -> None:
        ink, theme = context.ink, context.theme
        if isinstance(figure, PlaneBelief):
            _draw_uncertainty(ink, plot, figure)
            return
        if figure.band is not None:
            xs, mean, std = figure.band.T
            upper, lower = (near_pixels(plot, np.column_stack([xs, mean + side * std])) for side in (2, -2))
            ink.fill(np.vstack([upper, lower[::-1]]), _band_tint(theme))
            if figure.prior:
                ink.lines([plot.pixels(figure.band[:, :2])], theme.ink, 1.2, DASHED)
        for i, line in enumerate(figure.samples):
            ink.lines([near_pixels(plot, line)], _sample_tint(theme, i), _sample_width(figure))

    def over(self, context: PaintContext, plot: Plot, figure: CurveBelief | PlaneBelief) -> None:
        if isinstance(figure, CurveBelief):
            settings = context.scene.view.get(BeliefSettings)
            for x, mean, std in figure.gates.tolist():
                _draw_gate(context.ink, plot, x, mean, std, settings.gate_std)
            if figure.prior or settings.formula:
                _draw_formula(context.ink, plot.rect, context.fitted.scene.full_kernel.formula())
        elif not plot.far_past(figure.box):
            for i, (level, lines) in enumerate(figure.levels.items()):
                if lines:
                    label_line(context.ink, plot, max(lines, key=len), f"± {number(level)}", (0.15 + 0.23 * i) % 1)

    def key(self, context: PaintContext, figure: CurveBelief | PlaneBelief) -> list[KeyRow]:
        ink, theme, px = context.ink, context.theme, context.theme.px
        if isinstance(figure, PlaneBelief):
            text = f"standard deviation of f; the colour turns grey as it nears {number(figure.std.max(), 2)}"
            return [line_row(ink, "standard deviation of f" if theme.grey else text, theme.accent, 1, DASHED)]

        def patch(x: float, y: float) -> None:
            ink.box(Rect(x - px(10), y - px(5), px(20), px(10)), _band_tint(theme))

        rows = []
        if figure.band is not None:
            rows.append(KeyRow("mean of f ± 2 standard deviations", patch))
        if figure.samples:
            source = "prior" if figure.prior else "posterior"
            rows.append(line_row(ink, f"drawn from the {source}", _sample_tint(theme, 0), _sample_width(figure)))
        return rows

    def controls(self, editor: Editor) -> ControlList:
        scene, settings = editor.scene, editor.scene.view.get(BeliefSettings)
        if not scene.model.bayesian:
            return []
        curve = scene.data.dimension == 1
        parts = [
            Switch(
                "belief-uncertainty",
                "Uncertainty",
                "Show the standard deviation of f. That of a new y would add the noise.",
                lambda on: editor.adjust(BeliefSettings, uncertainty=on),
                settings.uncertainty,
            ),
            Switch(
                "belief-samples",
                "Samples",
                "Show functions that are drawn at random from what the model believes.",
                lambda on: editor.adjust(BeliefSettings, samples=BeliefSettings.samples if on else 0),
                settings.samples > 0,
                shown=curve,
            ),
            Button(
                "belief-draw",
                "Draw again",
                "Sample other functions.",
                lambda: editor.adjust(BeliefSettings, seed=(settings.seed + 1) % MAX_SEED),
                shown=curve and settings.samples > 0,
            ),
        ]
        return [ControlRow(parts, True, 10), evidence_button(editor)]


def _band_tint(theme: Theme) -> Colour:
    return colour(theme.accent, 0.2 if theme.dark else 0.15)


def _sample_tint(theme: Theme, index: int) -> Colour:
    tints = ramp_colour(theme, 0.75), theme.muted, ramp_colour(theme, 0.55), ramp_colour(theme, 1.0)
    return colour(theme.ink, 0.6) if theme.grey else colour(tints[index % len(tints)], 0.9)


def _sample_width(figure: CurveBelief) -> float:
    """They are the subject of a prior, and only the background of a fit."""
    return 2.2 if figure.prior else 1.0


def _draw_formula(ink: Ink, area: Rect, formula: str) -> None:
    px = ink.theme.px
    card = Rect(area.left + px(8), area.bottom - px(42), min(px(320), 0.48 * area.width), px(34))
    ink.box(card, colour(ink.theme.paper, 0.93), ink.theme.line, radius=6)
    html = f"k(<i>x</i>, <i>z</i>) = {formula}"
    ink.rich(card.centre_x, card.centre_y, html, size=15, align="centre", room=card.width - px(16))


def _draw_gate(ink: Ink, plot: Plot, x: float, mean: float, std: float, limit: float) -> None:
    """Two posts, with an opening as wide as the band would be at the limit. It is centred on the band."""
    theme, px = ink.theme, ink.theme.px
    tint = theme.good if std < limit else theme.alarm
    (across, top), (_, bottom) = plot.pixel(x, mean + 2 * limit), plot.pixel(x, mean - 2 * limit)
    for y, away in ((top, -1), (bottom, 1)):
        ink.line(across, y + away * px(2), across, y + away * px(26), tint, 4)
        ink.line(across - px(8), y + away * px(1), across + px(8), y + away * px(1), tint, 2)
    if plot.contains(np.array([across, top - px(48)])):
        draw_tag(ink, across, top - px(38), "band fits" if std < limit else "band too wide", tint, 12)


def _draw_uncertainty(ink: Ink, plot: Plot, found: PlaneBelief) -> None:
    if plot.far_past(found.box):
        return
    ink.veil(plot.cells_of(found.box, found.std), _MOST_FADING * found.std[::-1] / (found.std.max() or 1))
    ink.lines(plot.lines(line for lines in found.levels.values() for line in lines), ink.theme.accent, 1, DASHED)
