"""What explicit polynomial features cost, against the kernel's work for one point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.profiles import polynomial_features
from kernel_explorer.drawing.ink import DASHED, Stroke
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes, log_ticks, ticks
from kernel_explorer.drawing.words import draw_heading, draw_line_key, draw_tag, draw_verdict
from kernel_explorer.engine.frame import Request
from kernel_explorer.formatting import number
from kernel_explorer.kernels import parts
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.kernel.settings import KernelSettings

_DIMENSIONS = (2, 10, 100)
_MOST = 10**300  # monomials that a float can count
_WORTH_SAYING = 1.5  # times


@dataclass(frozen=True, eq=False)
class Counts:
    points: int
    dimension: int
    degree: int | None  # the scene's own
    counts: dict[int, list[int]]  # by dimension: the features at degree 1, 2…


def compute(request: Request) -> Iterator[Counts]:
    scene = request.fitted.scene
    owners = [scene.feature_map, *(part for _, part in parts(scene.kernel))]
    degree = next((owner.values()["degree"] for owner in owners if owner and owner.values().get("degree")), None)
    degrees, dimension = range(1, max(10, degree or 0) + 1), scene.data.dimension
    others = [] if request.view.get(KernelSettings).bare else [p for p in _DIMENSIONS if not 0.6 < p / dimension < 1.6]
    counts = {p: [polynomial_features(p, d) for d in degrees] for p in sorted([dimension, *others])}
    yield Counts(len(scene.data.train), dimension, degree, counts)


def _verdict(saving: float) -> str:
    """`saving` is the work of the explicit features, as a multiple of the kernel's."""
    if saving < _WORTH_SAYING:
        return "Here the kernel saves no work." if saving <= 1 else "Here the kernel saves little work."
    ratio = float(f"{saving:.2g}")
    times = f"{ratio:,.0f}" if 10 <= ratio < 1e12 else number(ratio)
    return f"The features take {times} times the kernel's work."


def draw_counts(context: PaintContext, figure: Counts) -> None:
    ink, theme, own = context.ink, context.theme, figure.counts[figure.dimension]
    degree = figure.degree or len(own)
    count = min(own[degree - 1], _MOST)
    amount = f"{count:,}" if count < 10**9 else number(float(count))
    title = f"Degree {degree} takes {'over ' if count == _MOST else ''}{amount} monomials"
    rect = draw_heading(
        ink,
        context.rect,
        title,
        "The monomials of p coordinates multiply quickly as the degree d rises.",
        "The kernel takes n × p products, whatever d is, so it wins once p is large.",
        share=0.17,
    )
    work = figure.points * figure.dimension
    mine, kernel = f"monomials at p = {figure.dimension}, as in this data", f"the kernel: n × p = {work:,}"
    rect = draw_line_key(ink, rect, [(mine, Stroke(theme.accent, 2.4)), (kernel, Stroke(theme.ink, 1.6, DASHED))])
    if figure.degree and work:
        saving = count / work
        rect = draw_verdict(ink, rect, _verdict(saving), theme.good if saving >= _WORTH_SAYING else theme.muted)
    area, last = inside_axes(rect, theme, 8), len(own)
    top = max(10.5, 1.15 * math.log10(own[-1]))
    plot = Plot(area, Box(0.6, last + 0.4, 0, top))
    degrees = [(d, text) for d, text in ticks(1, last, area.width, theme.px(36)) if float(d).is_integer()]
    powers = log_ticks(0, top, area.height, theme.px(36))
    draw_axes(ink, plot, "degree d", "products per point", degrees, powers)
    with ink.clipped(area):
        if work:
            y = plot.pixel(0, math.log10(work))[1]
            ink.line(area.left, y, area.right, y, theme.ink, 1.6, DASHED)
        for dimension, counts in figure.counts.items():
            pixels = plot.pixels(np.array([(d, math.log10(count)) for d, count in enumerate(counts, 1)]))
            if dimension != figure.dimension:
                ink.lines([pixels], theme.muted, 1.2)
                inside = int((pixels[:-1, 1] > area.top + theme.px(12)).sum())
                x, y = pixels[max(0, inside - 1)].tolist()
                draw_tag(ink, x, y, f"p = {dimension}", theme.muted)
                continue
            ink.lines([pixels], theme.accent, 2.4)
            if figure.degree:
                x, y = pixels[figure.degree - 1].tolist()
                ink.circle(x, y, 4.5, theme.accent, theme.paper)
