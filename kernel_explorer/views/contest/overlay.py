"""Beat the SVM: lines to drag, their scores, and the optimum's normal and ruler."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from kernel_explorer.analysis.bands import Band
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.theme import colour, plain_tint
from kernel_explorer.drawing.words import draw_notice, draw_tag
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import MAX_LINES, Line, LinesSettings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import Overlay, PaintContext
from kernel_explorer.views.contest import edits
from kernel_explorer.views.contest.bands import Straight, draw_arrow, draw_band, draw_ruler
from kernel_explorer.views.contest.figure import Contest, Optimum, compute
from kernel_explorer.views.contest.scoreboard import draw_scoreboard
from kernel_explorer.views.controls import Button, ControlList, ControlRow, Switch
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer

_NAMES = "ABCDEF"
_MOST_CROSSES = 300
_ARROW_SCALE = 1 / 80  # w spans a quarter of the picture when the margin spans a tenth


class _Grip(NamedTuple):
    line: int  # its index
    handles: list[int]  # those that a drag moves: one to turn the line, or both to move it


class ContestOverlay(Overlay[Contest]):
    compute = staticmethod(compute)

    def under(self, context: PaintContext, plot: Plot, figure: Contest) -> None:
        for i, band in enumerate(figure.bands):
            straight = Straight.of(band, context.fitted.scene.scaler, plot)
            if figure.settings.bands:
                draw_band(context.ink, straight, _tint(context, i))
            context.ink.lines([straight.ends()], _tint(context, i), 2.2)

    def over(self, context: PaintContext, plot: Plot, figure: Contest) -> None:
        ink, theme, settings = context.ink, context.theme, figure.settings
        if settings.lines and not figure.bands:
            draw_notice(ink, plot.rect, "Your lines need exactly two classes to separate.", at_top=False)
        if len(figure.mistaken) <= _MOST_CROSSES:
            for x, y in plot.pixels(context.fitted.scene.positions[figure.mistaken]).tolist():
                draw_marker(ink, x + theme.px(6.5), y - theme.px(6.5), 5, None, wrong=True)
        best = None if settings.hides_model else figure.optimum
        if best:
            _draw_optimum(context, plot, best, settings)
        for i, line in enumerate(settings.lines[: len(figure.bands)]):
            for x, y in _handles(plot, line).tolist():
                ink.circle(x, y, 9, theme.paper, _tint(context, i), 2)
                ink.text(x, y, _NAMES[i], _tint(context, i), 11, "centre", bold=True)
        if figure.bands and settings.bands:
            entries = [(_NAMES[i], _tint(context, i), band) for i, band in enumerate(figure.bands)]
            if best:
                entries.append(("SVM", theme.ink, best.band))
            key_height = theme.px(32) if context.scene.pinned else 0
            room = plot.rect.adjusted(8, 8, -8, -8 - key_height)
            note = _note(context.fitted.scene, figure.bands, best)
            soft = bool(np.isfinite(context.fitted.scene.model.values().get("C", 1.0)))
            draw_scoreboard(ink, room, entries, note, plot.pixels(context.scene.positions), soft)

    def hover(self, pointer: Pointer, plot: Plot, editor: Editor) -> Hover | None:
        if (grip := _grip(pointer, plot, editor)) is None:
            return None
        verb = "move" if len(grip.handles) == 2 else "turn"
        return Hover([f"Drag to {verb} line {_NAMES[grip.line]}. Right-click removes it."], grab=True)

    def press(self, pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
        if (grip := _grip(pointer, plot, editor)) is None:
            return None
        (index, held), lines = grip, editor.scene.view.get(LinesSettings).lines

        def replaced_by(*new: Line) -> Callable[[Scene], Scene]:
            return lambda scene: adjust(scene, LinesSettings, lines=(*lines[:index], *new, *lines[index + 1 :]))

        if pointer.right:
            editor.apply(replaced_by())
            return lambda _: None
        last = pointer.at

        def drag(to: Pointer) -> None:
            nonlocal last
            ends = np.reshape(lines[index], (2, 2)).astype(float)
            ends[held] += plot.data(to.at) - plot.data(pointer.at)
            if (to.at != last).any() and np.hypot(*(plot.pixels(ends[0]) - plot.pixels(ends[1]))) > 2:
                last = to.at
                editor.apply(replaced_by(tuple(ends.ravel().tolist())), merge="line")

        return drag

    def controls(self, editor: Editor) -> ControlList:
        def toggle() -> None:
            editor.change_view(lambda scene: edits.reveal(scene, not settings.revealed))

        def rebuild(on: bool) -> None:
            editor.adjust(LinesSettings, rebuilt=on)

        settings = editor.scene.view.get(LinesSettings)
        if not (settings.in_use and editor.scene.data.dimension == 2):
            return []
        count, verb = len(settings.lines), "Hide" if settings.revealed else "Reveal"
        add = partial(editor.apply, edits.add_line)
        finish = partial(editor.apply, partial(edits.finish, history=editor.history))
        reveals = "Show the SVM's own line, or hide it again."
        builds = "Build w from the support vectors, arrow by arrow."
        parts = [
            Button("lines-add", "Add line", "Another line of your own.", add, enabled=count < MAX_LINES),
            Button("lines-reveal", verb, reveals, toggle, primary=True, shown=count > 0),
            Button(
                "lines-done",
                "End game",
                "Remove your lines, and return to the model that you had.",
                finish,
                shown=not editor.in_lesson,
            ),
        ]
        return [
            ControlRow(parts),
            Switch("lines-rebuilt", "w = Σ αyx", builds, rebuild, settings.rebuilt, shown=not settings.hides_model),
        ]


def _tint(context: PaintContext, index: int) -> str:
    return plain_tint(context.theme, index)


def _handles(plot: Plot, line: Line) -> Array:
    return plot.pixels(np.reshape(line, (2, 2)))


def _grip(pointer: Pointer, plot: Plot, editor: Editor) -> _Grip | None:
    """The line under the pointer, and which of its handles would move. A point on a line stays within reach."""
    scene, px = editor.scene, editor.theme.px
    lines = scene.view.get(LinesSettings).lines
    if not lines or scene.data.dimension != 2 or scene.classes is None or len(scene.classes) != 2:
        return None
    handles = np.array([_handles(plot, line) for line in lines]) - pointer.at
    distances = np.linalg.norm(handles, axis=2)
    if distances.min() <= px(11):
        index, end = divmod(int(distances.argmin()), 2)
        return _Grip(index, [end])
    a, b = handles[:, 0], handles[:, 1]
    aside = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / np.maximum(np.hypot(*(b - a).T), 1e-9)
    on_point = np.hypot(*(plot.pixels(scene.positions) - pointer.at).T).min() <= px(8)
    return _Grip(int(aside.argmin()), [0, 1]) if aside.min() <= px(5) and not on_point else None


def _draw_optimum(context: PaintContext, plot: Plot, best: Optimum, settings: LinesSettings) -> None:
    ink, theme, scaler = context.ink, context.theme, context.fitted.scene.scaler
    straight, size = Straight.of(best.band, scaler, plot), min(plot.rect.width, plot.rect.height)
    if settings.ruler:
        at = straight.foot - 0.22 * size * straight.along
        draw_ruler(ink, straight, at, theme.ink)
        text = f"2/‖w‖ = {number(2 * best.band.half_width, 4)}"
        if plot.contains(beside := at + 0.5 * min(straight.half_width, size / 2) * straight.across):
            _label(context, plot, beside, -straight.along, text, theme.ink)
    if not (settings.normal or settings.rebuilt):
        return
    terms = best.terms if settings.rebuilt else best.weights[None]
    chain = np.vstack([np.zeros(2), np.cumsum(terms, axis=0)]) * _pixels_per_weight(plot, scaler)
    room = 0.4 * plot.rect.width - (chain @ straight.along).max()
    chain += straight.foot + np.clip(room, -0.1 * size, 0.18 * size) * straight.along
    if settings.rebuilt:
        apart = np.hypot(*(chain[-1] - chain[0])) > theme.px(30)  # or the labels would lie on one another
        for i, ((name, style), start, end) in enumerate(zip(best.names, chain[:-1], chain[1:], strict=True)):
            seen = _draw_vector(ink, plot, start, end, theme.classes[style], 1.8)
            if seen is not None and (length := np.hypot(*(seen[1] - seen[0]))) > theme.px(50) and apart:
                middle, aside = seen.mean(axis=0), (seen[1] - seen[0])[::-1] * (1, -1) / length
                outwards = np.sign(aside @ (start - chain.mean(axis=0))) or (-1) ** i
                _label(context, plot, middle, outwards * aside, name, theme.classes[style], 10)
    if context.spotlight == "w":
        ink.lines([chain[[0, -1]]], colour(theme.accent, 0.35), 14)
    if (seen := _draw_vector(ink, plot, chain[0], chain[-1], theme.accent, 3)) is not None:
        name = "w = Σ αyx" if settings.rebuilt else "w"
        text = f"{name} = ({number(best.weights[0])}, {number(best.weights[1])})"
        if not plot.contains(chain[-1]):
            text += ", off the picture"
        _label(context, plot, seen[1], straight.across, text, theme.accent)


def _pixels_per_weight(plot: Plot, scaler: Scaler) -> Array:
    """Along each axis. It depends on the window and never on w, so an arrow's length is in proportion to its norm."""
    spans = np.array([plot.box.width, plot.box.height]) / (1 if scaler.spread is None else scaler.spread)
    return np.array([plot.rect.width, -plot.rect.height]) / spans * spans.min() ** 2 * _ARROW_SCALE


def _draw_vector(ink: Ink, plot: Plot, start: Array, end: Array, tint: str, width: float) -> Array | None:
    """The part that is in the picture, whose two ends it returns. It has a head only if it ends there."""
    corners = plot.rect.corners
    with np.errstate(all="ignore"):
        crossings = (corners - start) / (end - start)
    enters, leaves = max(0.0, crossings.min(axis=0).max()), min(1.0, crossings.max(axis=0).min())
    if not (np.isfinite(end - start).all() and enters < leaves):
        return None
    seen = start + np.outer((enters, leaves), end - start)
    if leaves < 1:
        ink.lines([seen], tint, width)
    else:
        draw_arrow(ink, seen[0], seen[1], tint, width)
    return seen


def _label(
    context: PaintContext, plot: Plot, at: Array, towards: Array, text: str, tint: str, size: float = 12
) -> None:
    """A tag just clear of a place, in this direction, and inside the picture."""
    half = np.array([context.ink.width_of(text, size) / 2 + context.theme.px(12), context.theme.px(14)])
    low, high = plot.rect.corners
    x, y = (at + towards * (half / np.maximum(np.abs(towards), 1e-9)).min()).clip(low + half, high - half).tolist()
    draw_tag(context.ink, x, y, text, tint, size)


def _note(scene: Scene, bands: list[Band], best: Optimum | None) -> str:
    C = scene.model.values().get("C", 1.0)
    text = (
        "The widest band with no errors wins." if np.isinf(C) else f"The lowest cost, ½‖w‖² + {number(C)}·hinge, wins."
    )
    if any(band.errors for band in bands) and not best:
        text += " A line with errors has no empty band, and shows the one that costs least."
    if best and not scene.model.values()["intercept"]:
        text += " With b = 0, the SVM's line must pass through the origin."
    if scene.scaled:
        text += " Widths are in standardised units."
    return text
