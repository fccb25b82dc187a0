"""The reproducing property: ⟨g, k(u,·)⟩, taken coordinate by coordinate, is g(u). Here g = f − b."""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.spectrum import spectrum
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_verdict
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.contest.bands import draw_arrow
from kernel_explorer.views.probe.terms import Probe

MOST_BUMPS = 500


@dataclass(frozen=True, eq=False)
class Reproduction:
    """The axes are orthonormal: those that the points' bumps span, then one for what is left of k(u,·)."""

    coordinates: Array  # of g, and of k(u,·)
    value: float  # g(u), as the model computes it
    intercept: float

    @property
    def dot(self) -> float:
        return math.fsum(self.coordinates.prod(axis=0))

    @property
    def agrees(self) -> bool:
        return abs(self.dot - self.value) <= 1e-6 * float(np.linalg.norm(self.coordinates, axis=1).prod())


def reproduction(probe: Probe) -> Reproduction:
    """With K = V diag(μ) Vᵀ, the functions Σⱼ Vⱼₘ k(xⱼ,·)/√μₘ are orthonormal."""
    fitted = probe.pair.fitted
    fit, scene, order = fitted.fit, fitted.scene, np.argsort(probe.rows)
    if not fit.valid_kernel:
        raise Unavailable("This is not a valid kernel, so its functions have no inner product.")
    if not 0 < len(order) <= MOST_BUMPS:
        raise Unavailable(f"The coordinates are written out for models with 1 to {MOST_BUMPS} support vectors.")
    found, u = spectrum(fit.kernel, scene.inputs[probe.rows[order]]), scene.scaler(probe.item)
    kept = found.values > found.noise
    roots, axes = np.sqrt(found.values[kept]), found.vectors[:, kept]
    g, bump = roots * (probe.coef[order] @ axes), probe.similarities[order] @ axes / roots
    rest = math.sqrt(max(0.0, float(fit.kernel(u, u)[0, 0] - bump @ bump)))
    coordinates = np.array([[*np.abs(g), 0.0], [*bump * np.where(g < 0, -1, 1), rest]])  # each axis points along g
    return Reproduction(coordinates, probe.value - probe.intercept, probe.intercept)


def draw_reproduction(context: PaintContext, found: Reproduction) -> None:
    ink, theme, px = context.ink, context.theme, context.theme.px
    name = "g" if found.intercept else "f"
    verdict = "This is the reproducing property: functions are vectors."
    parted = f"Equal in theory; here rounding has parted them by {number(abs(found.dot - found.value), 2)}."
    rect = draw_verdict(
        ink, context.rect, verdict if found.agrees else parted, theme.good if found.agrees else theme.muted
    )
    words = f"{name} and the bump k(u,·) at the probe, as arrows with their true lengths and angle."
    note = "g is f without b." if found.intercept else ""
    rect = draw_heading(
        ink, rect, f"The dot product reads off {name}(u) = {number(found.value)}", words, note, share=0.18
    )
    length, bump = np.linalg.norm(found.coordinates, axis=1).tolist()
    shadow = found.dot / bump if bump else 0.0
    rect = rect.adjusted(px(MARGIN), px(4), -px(MARGIN), 0)
    card = rect.below(rect.bottom - px(30))
    ink.box(card, theme.soft, radius=5)
    product = f"shadow × ‖<i>k</i>(<i>u</i>,·)‖ = {number(shadow)} × {number(bump)} = <b>{number(found.dot)}</b>"
    ink.rich(card.centre_x, card.centre_y, product, size=13, align="centre", room=card.width - px(12))
    _draw_arrows(ink, rect.adjusted(0, px(16), 0, -px(46)), name, length, bump, shadow)


def _draw_arrows(ink: Ink, rect: Rect, name: str, length: float, bump: float, shadow: float) -> None:
    """In the plane that the two span. The bump points up, so that the function's shadow on it is a height."""
    theme, px = ink.theme, ink.theme.px
    unit = max(4.0, min(rect.height / 2, rect.width - px(110))) / (max(length, bump) or 1.0)
    origin = np.array([rect.centre_x - unit * length / 2 + px(26), rect.centre_y])
    x, y = origin.tolist()
    tip = origin + unit * np.array([math.sqrt(max(0.0, length**2 - shadow**2)), -shadow])
    turns = np.linspace(0, np.pi, 65)
    ink.lines([origin + unit * length * np.column_stack([np.sin(turns), np.cos(turns)])], theme.line)
    ink.line(x, y - unit * length, x, y + unit * length, theme.faint)
    ink.box(Rect.between(x - px(6), y, x + px(6), tip[1]), colour(theme.ink, 0.22))
    ink.line(x, tip[1], tip[0], tip[1], theme.muted, 1, DASHED)
    draw_arrow(ink, origin, origin - (0, unit * bump), theme.accent, 3)
    draw_arrow(ink, origin, tip, theme.ink, 3)
    middle, top = (y + tip[1]) / 2, y - unit * bump
    ink.text(x - px(11), middle, "shadow", theme.muted, align="right")
    ink.text(x - px(11), top if abs(top - middle) > px(20) else middle - px(20), "k(u,·)", theme.accent, 13, "right")
    ink.text(tip[0] + px(8), tip[1], name, size=14)
