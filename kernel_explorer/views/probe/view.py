"""Why this prediction: the terms of f at the probe, or the functions that add up to f."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from kernel_explorer.analysis.contours import Lines
from kernel_explorer.analysis.field import Field, kernel_field
from kernel_explorer.analysis.surface import Surface, grid_size, surface
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dates import date_text
from kernel_explorer.drawing.bars import Bar, bars_that_fit, draw_bars
from kernel_explorer.drawing.ink import DOTTED
from kernel_explorer.drawing.items import draw_greys, draw_point, has_pictures
from kernel_explorer.drawing.markers import Marks
from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_level_lines, draw_shade, sign_tints
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import MARGIN, draw_heading
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.wording import item_label
from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Subsequence
from kernel_explorer.models import Fit, Role
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.items import point_bar
from kernel_explorer.views.common.marks import marks, pair_marks
from kernel_explorer.views.common.pairs import Pair, chosen_pair, pair_menu
from kernel_explorer.views.common.panels import (
    draw_field,
    draw_panel_frame,
    draw_signed_key,
    panel_area,
    panel_box,
    panel_key,
    panel_plots,
    passes,
    signed_table,
)
from kernel_explorer.views.controls import ControlList
from kernel_explorer.views.gestures import ARROWS, Drag, Editor, Hover, Pointer
from kernel_explorer.views.probe.representer import ExtraPart, draw_extra_part, extra_part
from kernel_explorer.views.probe.reproducing import Reproduction, draw_reproduction, reproduction
from kernel_explorer.views.probe.terms import Probe, ProbeSettings, new_item_control, probe, probe_selected, summing

_MOST_BARS = 16
_LEAST_SHARED = 5  # letters
_PICTURE = 52  # pixels, of u


@dataclass(frozen=True, eq=False)
class RunningSum:
    pair: Pair
    rows: Array  # of the points whose functions are in the sum, in the order of adding
    count: int  # of all the functions
    latest: Field | None  # the last one added
    surface: Surface  # of b plus those added
    goal: Lines  # the boundary of f itself
    stacked: bool


ProbeFigure = Probe | RunningSum | Reproduction | ExtraPart


def depends_on(request: Request) -> object:
    settings = request.view.get(ProbeSettings)
    subject = (settings.added, panel_key(request)) if summing(request.fitted.scene, request.view) else settings
    return request.fitted, request.view.get(PairSettings), subject


def compute(request: Request) -> Iterator[ProbeFigure]:
    if summing(request.fitted.scene, request.view):
        yield from _running_sums(request)
    elif request.view.get(ProbeSettings).page == "representer":
        yield extra_part(request.fitted, request.view)
    else:
        found = probe(request.fitted, request.view)
        yield reproduction(found) if request.view.get(ProbeSettings).page == "dot" else found


def partial_sum(fit: Fit, added: float) -> tuple[Fit, Array]:
    """A one-output fit with only this share of its terms, the largest |β| first, and their indices in that order."""
    order = np.argsort(-np.abs(fit.coef[:, 0]), kind="stable")[: np.count_nonzero(fit.coef)]
    kept = order[: round(added * len(order))]
    if len(kept) == len(order):
        return fit, kept
    coef = np.zeros_like(fit.coef)
    coef[kept] = fit.coef[kept]
    return replace(fit, compact_coef=coef, flat=np.zeros(1, bool), solved_weights=None), kept


def _running_sums(request: Request) -> Iterator[RunningSum]:
    if not request.fitted.fit.has_model:
        raise Unavailable(request.fitted.fit.message)
    pair, scene = chosen_pair(request.fitted, request.view), request.fitted.scene
    fit, (box, stacked) = pair.fitted.fit, panel_box(request, 2)
    partial, kept = partial_sum(fit, request.view.get(ProbeSettings).added)
    for fine in passes(request):
        size = grid_size(fit, *((500, 500) if fine else (120, 120)), fine)
        so_far = surface(partial, scene.scaler, box, *size)
        goal = [] if partial is fit else surface(fit, scene.scaler, box, *size).boundary
        last = kept[-1:]
        latest = (
            kernel_field(fit.kernel, scene.scaler, fit.items[last], fit.coef[last, 0], box, fine) if len(last) else None
        )
        yield RunningSum(pair, scene.data.train[kept], int(np.count_nonzero(fit.coef)), latest, so_far, goal, stacked)


class ProbeView(View[ProbeFigure]):
    listing = Listing("Why?", "What each point adds to a prediction.", "Ctrl+U", "Why?", "probe")
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    selected = staticmethod(probe_selected)
    settings = ProbeSettings
    has_axes = False
    curves: Plot | None = None  # of the representer theorem, as last drawn
    _u = 0.0

    def area(self, rect: Rect, theme: Theme) -> Rect:
        return panel_area(rect, theme, 120 if rect.width > rect.height else 180)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return scene.view.get(ProbeSettings).page == "representer" if name == "extra" else summing(scene, scene.view)

    def forget(self) -> None:
        super().forget()
        self.curves = None

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        if not ((plot := self.curves) and plot.contains(pointer.at)):
            return super().press(pointer, editor)

        def drag(to: Pointer) -> None:
            _move_u(editor, plot, to.at)

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        found = super().hover(pointer, editor)
        found.grab = bool(self.curves and self.curves.contains(pointer.at))
        return found

    def key_pressed(self, name: str, editor: Editor) -> bool:
        nudge = ARROWS.get(name.removeprefix("Shift+"))
        if nudge and self.curves:
            u = next(iter(editor.scene.view.get(ProbeSettings).position), self._u)
            _move_u(editor, self.curves, np.array(self.curves.pixel(u, 0)) + 8 * np.array(nudge))
        return bool(nudge and self.curves)

    def controls(self, editor: Editor, figure: ProbeFigure | None) -> ControlList:
        return [pair_menu(editor, offers_all=not summing(editor.scene, editor.scene.view)), new_item_control(editor)]

    def subject(self, context: PaintContext, figure: object) -> list[str]:
        return ["the terms that add up to one prediction"] if figure and not isinstance(figure, ExtraPart) else []

    def draw(self, context: PaintContext, figure: ProbeFigure) -> None:
        match figure:
            case Probe():
                self._draw_terms(context, figure)
            case RunningSum():
                self._draw_sum(context, figure)
            case ExtraPart():
                self.curves, self._u = draw_extra_part(self, context, figure), figure.u
            case _:
                draw_reproduction(context, figure)

    def _draw_terms(self, context: PaintContext, probe: Probe) -> None:
        scene, theme = context.fitted.scene, context.theme
        side = (
            theme.px(_PICTURE) if has_pictures(scene.data) and (probe.row is not None or scene.data.pixel_shape) else 0
        )
        words = _answer(context, probe), *_explanation(context, probe)
        rect = draw_heading(
            context.ink, context.rect.adjusted(side and side + theme.px(10), 0, 0, 0), *words, share=0.18
        )
        if side:
            place = Rect(context.rect.left + theme.px(MARGIN), context.rect.top + theme.px(10), side, side)
            if probe.row is None:
                draw_greys(context.ink, place, scene.data, probe.item[0])
            else:
                draw_point(context.ink, place, scene.data, probe.row)
            rect = context.rect.below(max(rect.top, place.bottom))
        (negative, positive), styles = sign_tints(theme, probe.pair.fitted.fit), marks(scene, None).styles
        room = max(1, min(_MOST_BARS, bars_that_fit(rect, theme, has_pictures(scene.data)) - 3))
        shown = len(probe.terms) if len(probe.terms) <= room + 1 else room  # "1 more" would take as much room
        if probe.terms.any():
            shown = min(shown, int(np.count_nonzero(probe.terms)))

        def bar(label: str, value: float, total: bool = False) -> Bar:
            return Bar(label, value, positive if value > 0 else negative, total=total)

        bars = []
        for i in np.argsort(-probe.terms[:shown], kind="stable"):
            row, term = int(probe.rows[i]), float(probe.terms[i])
            detail = f"{number(probe.coef[i])} × {number(probe.similarities[i])}"
            own = point_bar(scene.data, row, styles[row], term, positive if term > 0 else negative)
            shared = _shared_stretch(own.label, probe.item[0]) if _matches_stretches(scene) else (0, 0)
            bars.append(replace(own, detail=detail, marked=shared))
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
            roles = np.where(np.isin(pair.rows, rows), Role.FREE, Role.NONE)
            return replace(looks, roles=roles, wrong=np.zeros_like(looks.wrong))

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


def _move_u(editor: Editor, plot: Plot, pixel: Array) -> None:
    u = plot.data(plot.clamped(pixel)).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)[0]
    editor.adjust(ProbeSettings, position=(float(u),))


def _matches_stretches(scene: Scene) -> bool:
    return isinstance(scene.kernel, Subsequence) and scene.kernel.length > 1


def _shared_stretch(label: str, text: str) -> tuple[int, int]:
    """The longest run of letters that it has in common with the text, if that is long enough to mean anything."""
    found = SequenceMatcher(None, label.casefold(), text[:2000].casefold(), autojunk=False).find_longest_match()
    return (found.a, found.a + found.size) if found.size >= _LEAST_SHARED else (0, 0)


def _answer(context: PaintContext, probe: Probe) -> str:
    fit, classes, text = probe.pair.fitted.fit, context.fitted.scene.data.classes, f"f(u) = {number(probe.value)}"
    if fit.task == "classification":
        negative, positive = np.asarray(fit.classes).tolist()
        winner = with_minus(classes[positive if probe.value > fit.threshold else negative])
        if fit.threshold:
            text += f", against {number(fit.threshold)},"
        if probe.pair.name:
            return f"{text}, a vote for “{winner}”"
        return f"{text} predicts {context.fitted.scene.data.target} “{winner}”"
    return text if fit.task == "regression" else f"{text}, so u is {'inside' if probe.predicted > 0 else 'outside'}"


def _explanation(context: PaintContext, probe: Probe) -> list[str]:
    scene, item = context.fitted.scene, probe.item[0]
    if scene.data.kind == "text":
        subject = f"u is “{item if len(item) < 70 else item[:68] + '…'}”."
    elif probe.row is None and scene.data.dimension > 2:
        subject = "u is your drawing." if scene.data.pixel_shape else "u is the row that you made up."
    elif probe.row is None:
        limits = context.scene.view.limits
        axes = zip(item, scene.dated_axes, (limits.width, limits.height), strict=False)
        place = [date_text(value, size / 500) if dated else number(value) for value, dated, size in axes]
        subject = f"The probe u is at ({', '.join(place)})."
    else:
        subject = f"u is {item_label(scene.data, probe.row)}{context.ink.hint('; select another to ask about it')}."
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
        "Marked: a long stretch shared with u." if _matches_stretches(scene) else "",
        votes,
        "No point with a say resembles u at all, so b alone decides." if not probe.terms.any() else "",
        "Each point adds its weight β times its similarity k to u.",
    ]
