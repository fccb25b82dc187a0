"""The reproducing property in numbers: ⟨g, k(u,·)⟩, taken coordinate by coordinate, is g(u). Here g = f − b."""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.spectrum import spectrum
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.products import draw_products
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_verdict
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext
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
    """With K = VΛVᵀ, the functions Σⱼ Vⱼₘ k(xⱼ,·)/√λₘ are orthonormal."""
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
    words = f"{name} and the bump k(u,·) at the probe, as coordinates. Multiply them in pairs, and add up."
    note = "g is f without b." if found.intercept else ""
    rect = draw_heading(
        ink, rect, f"The dot product reads off {name}(u) = {number(found.value)}", words, note, share=0.18
    )
    names = [*(f"axis {i}" for i in range(1, found.coordinates.shape[1])), "all others"]
    results = (
        (f"⟨<i>{name}</i>, <i>k</i>(<i>u</i>,·)⟩, their sum", found.dot),
        (f"<i>{name}</i>(<i>u</i>), its height", found.value),
    )
    inner = rect.adjusted(px(MARGIN), px(4), -px(MARGIN), 0)
    draw_products(ink, inner, ("along", name, "k(u,·)"), names, found.coordinates, results)
