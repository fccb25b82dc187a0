"""The representer theorem: a part g that is 0 at every training point leaves the loss alone, and adds to the penalty.

g is a multiple of the bump k(u,·) less its projection on the training points' bumps. So ⟨g, k(xᵢ,·)⟩ = g(xᵢ) = 0, which
puts it at right angles to f too, and ‖f + g‖² = ‖f‖² + ‖g‖².
"""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.spectrum import OVERFLOWS, spectrum
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.handles import draw_handle
from kernel_explorer.drawing.ink import DASHED, DOTTED, Ink, Stroke
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_line_key, draw_verdict
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels import Kernel
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.thumbnail import curve_places
from kernel_explorer.views.contest.bands import draw_arrow
from kernel_explorer.views.probe.terms import MOST_EXTRA, ProbeSettings, probe_item

MOST_POINTS = 200
_LEAST_LEFT = 1e-8  # of ‖k(u,·)‖², after the projection. Less would be mostly rounding error


@dataclass(frozen=True, eq=False)
class ExtraPart:
    u: float
    xs: Array
    f: Array
    direction: Array  # g at `xs` for a length of 1. It is 0 where the points' bumps leave no room for any
    length: float  # of g, with its sign
    norm: float  # ‖f‖, without b
    loss: float  # of f + g

    @property
    def g(self) -> Array:
        return self.length * self.direction

    @property
    def penalty(self) -> float:
        """‖f + g‖²."""
        return self.norm**2 + self.length**2


def extra_part(fitted: SceneFit, view: ViewState) -> ExtraPart:
    scene, fit, settings = fitted.scene, fitted.fit, view.get(ProbeSettings)
    if scene.data.dimension != 1 or scene.task != "regression" or len(scene.data.train) > MOST_POINTS:
        raise Unavailable(f"This page needs a regression on one feature, with at most {MOST_POINTS} training points.")
    if not fit.has_model:
        raise Unavailable(fit.message)
    if not fit.valid_kernel:
        raise Unavailable("This is not a valid kernel, so its functions have no lengths or right angles.")
    u, box = probe_item(scene, settings)[0], Box.around(scene.positions, 0.25)
    u = u.clip(box.left, box.right)
    xs = np.union1d(curve_places(scene, box, 500), u)
    centres = np.vstack([fit.items, scene.scaler(u)])
    with np.errstate(all="ignore"):
        coef = _unit_remainder(fit.kernel, centres)
        f, direction = fitted.outputs(xs[:, None])[:, 0], fit.kernel(scene.scaler(xs[:, None]), centres) @ coef
    if not np.abs([f, direction]).max() < 1e150:
        raise InputError(OVERFLOWS)
    length = settings.extra if coef.any() else 0.0
    at_points = fit.values[:, 0] + length * (fit.kernel(fit.items, centres) @ coef)
    loss = float((fit.model.loss(at_points, fit.targets) * fit.all_loss_weights).sum())
    return ExtraPart(float(u[0, 0]), xs, f, direction, length, float(fit.norms[0]), loss)


def _unit_remainder(kernel: Kernel, centres: Array) -> Array:
    """The weights on these bumps that give the part of the last at right angles to the others, at length 1; or 0s."""
    found, similar = spectrum(kernel, centres[:-1]), kernel(centres, centres[-1:])[:, 0]
    kept = found.values > found.noise
    coef = np.append(-found.vectors[:, kept] @ (similar[:-1] @ found.vectors[:, kept] / found.values[kept]), 1)
    values = kernel(centres, centres) @ coef
    squared = float(coef @ values)
    sure = squared > _LEAST_LEFT * similar[-1] > 0 and np.abs(values[:-1] * coef[:-1]).sum() <= 1e-6 * squared
    vanishes = sure and np.abs(values[:-1]).max() <= 1e-6 * values[-1]
    return coef / math.sqrt(squared) if vanishes else np.zeros(len(coef))


def draw_extra_part(view: View, context: PaintContext, part: ExtraPart) -> Plot:
    """Returns the plot of the curves."""
    ink, theme, px = context.ink, context.theme, context.theme.px
    if not part.direction.any():
        verdict = "The bump at u is all but a sum of the points' bumps, so no g is left. Try u further from the points."
    elif part.length:
        verdict = f"The loss is the same, and the penalty is {number(part.length**2)} more. So f beats f + g."
    else:
        verdict = "With g = 0, the curve is a sum of bumps at the training points."
    rect = draw_verdict(ink, context.rect, verdict, theme.muted)
    note = "Lengths leave out b." if context.fitted.fit.intercepts[0] else ""
    words = "g is the bump at u, bent to be 0 at every point.", note, ink.hint("Drag u to reshape it.")
    rect = draw_heading(ink, rect, "f, plus a part g that is 0 at every training point", *words, share=0.12)
    if rect.width > px(560):
        side = Rect(rect.right - 0.3 * rect.width, rect.top, 0.3 * rect.width - px(MARGIN), rect.height)
        _draw_bars(ink, side._replace(height=0.52 * side.height), part)
        if side.height > px(300):
            _draw_triangle(ink, side.below(side.top + 0.56 * side.height), part)
        rect = rect.adjusted(0, 0, -0.3 * rect.width, 0)
    else:
        bars = rect.below(rect.bottom - 0.3 * rect.height).adjusted(px(MARGIN), 0, -px(MARGIN), 0)
        _draw_bars(ink, bars, part)
        rect = rect.adjusted(0, 0, 0, -bars.height)
    return _draw_curves(view, context, rect, part)


def _draw_curves(view: View, context: PaintContext, rect: Rect, part: ExtraPart) -> Plot:
    ink, theme, scene = context.ink, context.theme, context.fitted.scene
    extra = ("<i>g</i>, the extra part", Stroke(theme.accent, 2.2), part.g)
    if not part.length:
        extra = ("the shape of <i>g</i>, not yet added", Stroke(theme.accent, 1.5, DOTTED), part.direction)
    curves = [
        ("<i>f</i>, a sum of the points' bumps", Stroke(theme.muted, 1.5, DASHED), part.f),
        extra,
        ("<i>f</i> + <i>g</i>", Stroke(theme.ink, 2.4), part.f + part.g),
    ]
    rect = draw_line_key(ink, rect, [(name, stroke) for name, stroke, _ in curves])
    rows, swing = scene.data.train, max(MOST_EXTRA, abs(part.length)) * np.abs(part.direction)
    heights = np.concatenate([part.f + swing, part.f - swing, swing, -swing, scene.positions[rows, 1]])
    padding = 0.04 * float(np.ptp(heights)) or 1.0
    plot = Plot(
        inside_axes(rect, theme, 6), Box(part.xs[0], part.xs[-1], heights.min() - padding, heights.max() + padding)
    )
    draw_axes(ink, plot, scene.data.features[0], scene.data.target, dated=(scene.dated_axes[0], False))
    with ink.clipped(plot.rect):
        points, feet = plot.pixels(scene.positions[rows]), plot.pixels(scene.positions[rows] * (1, 0))
        ink.line(plot.rect.left, feet[0, 1], plot.rect.right, feet[0, 1], theme.faint)
        ink.segments(feet, points, theme.faint, 1, DOTTED)
        for _, stroke, values in curves:
            ink.lines([plot.pixels(np.column_stack([part.xs, values]))], *stroke)
        fitted = plot.pixels(np.column_stack([scene.positions[rows, 0], context.fitted.fit.values[:, 0]]))
        ink.segments(points, fitted, theme.alarm, 3)
        for x, y in feet.tolist():
            ink.circle(x, y, 3, theme.paper, theme.accent, 1.5)
        view.draw_points(context, plot.rect, points, scene.data.ids[rows], marks(scene, None).take(rows))
    draw_handle(ink, np.array(plot.pixel(part.u, 0)), "u", plot.rect)
    return plot


def _draw_bars(ink: Ink, rect: Rect, part: ExtraPart) -> None:
    """On one scale, which has room for the slider's ends."""
    theme, px = ink.theme, ink.theme.px
    area = rect.adjusted(0, px(22), 0, -px(22))
    unit = area.height / max(part.loss, part.penalty, part.norm**2 + MOST_EXTRA**2)
    stacks = (
        ("loss", [(part.loss, theme.alarm)]),
        ("penalty ‖f + g‖²", [(part.norm**2, theme.muted), (part.length**2, theme.accent)]),
    )
    for share, (name, pieces) in zip((0.2, 0.68), stacks, strict=True):
        x, top, half = area.left + share * area.width, area.bottom, min(px(30), 0.14 * area.width)
        for value, tint in pieces:
            top -= value * unit
            ink.box(Rect(x - half, top, 2 * half, value * unit), tint)
        ink.text(x, top - px(11), number(sum(value for value, _ in pieces)), size=13, align="centre", bold=True)
        ink.text(x, area.bottom + px(12), name, align="centre", room=0.62 * area.width)
    ink.line(area.left, area.bottom, area.right, area.bottom, theme.faint)


def _draw_triangle(ink: Ink, rect: Rect, part: ExtraPart) -> None:
    """f, g and their sum as vectors, to scale."""
    theme, px = ink.theme, ink.theme.px
    ink.text(rect.centre_x, rect.top + px(8), "The same, as vectors", theme.muted, align="centre", room=rect.width)
    area = rect.adjusted(px(12), px(26), -px(24), -px(10))
    unit = min(area.width / max(part.norm, 1e-9), area.height / 2 / max(MOST_EXTRA, abs(part.length)))
    start = np.array([area.centre_x - unit * part.norm / 2, area.centre_y])
    corner = start + np.array([unit * part.norm, 0])
    tip, up = corner - (0, unit * part.length), math.copysign(1, part.length)
    ink.line(rect.left, start[1], rect.right, start[1], colour(theme.muted, 0.4))
    draw_arrow(ink, start, corner, theme.muted, 2.4)
    ink.text((start[0] + corner[0]) / 2, start[1] + up * px(13), "f", theme.muted, 13, "centre")
    if min(abs(part.length), part.norm) * unit > px(12):
        ink.box(Rect.between(corner[0], corner[1], corner[0] - px(9), corner[1] - up * px(9)), None, theme.muted)
        ink.text(corner[0] + px(9), (corner[1] + tip[1]) / 2, "g", theme.accent, 13)
        ink.text((start[0] + tip[0]) / 2 - px(4), (start[1] + tip[1]) / 2 - up * px(12), "f + g", None, 13, "right")
    if part.length:
        draw_arrow(ink, corner, tip, theme.accent, 2.4)
        draw_arrow(ink, start, tip, theme.ink, 2.4)
