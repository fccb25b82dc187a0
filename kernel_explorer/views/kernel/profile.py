"""k against the distance or the angle between two points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.profiles import along_line, round_circle, sigma
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, DOTTED, Stroke
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.theme import colour, plain_tint
from kernel_explorer.drawing.words import draw_heading, draw_line_key, draw_tag
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.formatting import number
from kernel_explorer.kernels import (
    RBF,
    Kernel,
    Linear,
    Polynomial,
    Product,
    Scaled,
    Sigmoid,
    Sum,
    Taylor,
    computes,
    parts,
)
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.common.pairs import data_kernel
from kernel_explorer.views.kernel.settings import KernelSettings

DEGREES = range(1, 11)
_ANGLES = [(angle, f"{number(angle)}°") for angle in range(-180, 181, 90)]


@dataclass(frozen=True, eq=False)
class Profile:
    kernel: Kernel
    centre: float | None  # where x is on the line; None against the angle
    xs: Array  # places on the line, or degrees
    values: Array
    parts: list[tuple[Kernel, Array]]  # of a kernel made of others
    degrees: list[Array]  # the same polynomial at each of DEGREES; then every curve is divided by its largest size
    sigma: float | None


def by_angle(scene: Scene, settings: KernelSettings) -> bool:
    if settings.against != "auto":
        return settings.against == "angle"
    if scene.feature_map and (scene.data.dimension == 1 or isinstance(scene.feature_map, Taylor)):
        return False
    kinds = Linear, Polynomial, Sigmoid, Scaled
    return all(any(computes(part, kind) for kind in kinds) for _, part in parts(scene.kernel))


def compute(request: Request) -> Iterator[Profile]:
    scene, settings = request.fitted.scene, request.view.get(KernelSettings)
    kernel, dimension, angle = data_kernel(request.fitted), scene.data.dimension, by_angle(scene, settings)
    if angle and dimension == 1 and scene.feature_map:
        raise Unavailable("This map takes a single coordinate, which leaves no angle to turn. Switch By angle off.")
    width = sigma(kernel.gamma) if computes(kernel, RBF) and not angle else None
    xs = np.linspace(-180, 180, 361) if angle else _line(scene, settings.centre, width)

    def traced(each: Kernel) -> Array:
        with np.errstate(all="ignore"):
            return (
                round_circle(each, max(2, dimension), xs) if angle else along_line(each, dimension, settings.centre, xs)
            )

    values, family = traced(kernel), []
    if not (np.abs(values) < 1e100).any():
        raise Unavailable("The kernel is not a finite number here. Lower γ or the degree.")
    if settings.degrees and computes(kernel, Polynomial):
        values, family = _relative(values), [_relative(traced(replace(kernel, degree=degree))) for degree in DEGREES]
    pieces = [(piece, traced(piece)) for piece in _pieces(kernel)]
    yield Profile(kernel, None if angle else settings.centre, xs, values, pieces, family, width)


def _pieces(kernel: Kernel) -> tuple[Kernel, ...]:
    """The kernels that this one adds, multiplies or scales."""
    if isinstance(kernel, Sum | Product):
        return kernel.parts
    return (kernel.kernel,) if isinstance(kernel, Scaled) else ()


def _relative(values: Array) -> Array:
    return values / (np.abs(values[np.isfinite(values)]).max(initial=0) or 1)


def _line(scene: Scene, centre: float, width: float | None) -> Array:
    """About as long as the data, so that γ visibly changes the shape, unless a Gaussian would then be lost."""
    span = float(np.ptp(scene.inputs[:, 0])) if len(scene.data) else 0.0
    half = 2.0 ** round(np.log2(0.7 * span)) if span > 1e-100 else 2.0
    half = max(half if width is None else min(max(half, 2.5 * width), 12 * width), 1e-9 * abs(centre))
    middle = centre - float(np.clip(centre, -half / 2, half / 2))
    return np.union1d(np.linspace(middle - half, middle + half, 481), [centre])


def draw_profile(context: PaintContext, profile: Profile) -> None:
    ink, theme = context.ink, context.theme
    rect = draw_heading(ink, context.rect, *_words(profile), share=0.14)
    tints = [plain_tint(theme, 1 + i) for i in range(len(profile.parts))]
    key = [(f"k = {profile.kernel.formula()}", Stroke(theme.accent, 2.4))]
    key += [(part.formula(), Stroke(tint, 1.4, DASHED)) for (part, _), tint in zip(profile.parts, tints, strict=True)]
    if profile.degrees:
        key.append((f"degrees {DEGREES[0]} (faint) to {DEGREES[-1]}, each scaled to reach ±1", Stroke(theme.muted, 1)))
    area = inside_axes(draw_line_key(ink, rect, key).adjusted(0, 0, -theme.px(8), 0), theme, 6)  # room for "180°"
    heights = np.concatenate([[0], profile.values, *profile.degrees, *(values for _, values in profile.parts)])
    heights = heights[np.abs(heights) < 1e100]
    span = Box.around(np.column_stack([heights, heights]), 0.07)
    plot = Plot(area, Box(profile.xs[0], profile.xs[-1], span.bottom, span.top))
    up = "k, rescaled" if profile.degrees else "k(x, z)"
    if profile.centre is None:
        draw_axes(ink, plot, "angle between x and z", up, _ANGLES)
    else:
        across = "where z is, in standardised units" if context.fitted.scene.scaled else "where z is"
        draw_axes(ink, plot, across, up)

    def path(values: Array) -> list[Array]:
        return [plot.pixels(np.column_stack([profile.xs, values]))]

    with ink.clipped(area):
        zero = plot.pixel(0, 0)[1]
        ink.line(area.left, zero, area.right, zero, theme.faint)
        for i, values in enumerate(profile.degrees):
            ink.lines(path(values), colour(theme.ink, 0.18 + 0.06 * i))
        for (_, values), tint in zip(profile.parts, tints, strict=True):
            ink.lines(path(values), tint, 1.4, DASHED)
        if profile.sigma:
            ink.fill(
                np.vstack([*path(profile.values), (area.right, zero), (area.left, zero)]), colour(theme.accent, 0.1)
            )
        ink.lines(path(profile.values), theme.accent, 2.4)
        if profile.centre is not None:
            _draw_centre(context, plot, profile.centre, profile.sigma)


def _draw_centre(context: PaintContext, plot: Plot, centre: float, sigma: float | None) -> None:
    ink, theme, x = context.ink, context.theme, plot.pixel(centre, 0)[0]
    ink.line(x, plot.rect.top, x, plot.rect.bottom, theme.muted, 1, DOTTED)
    draw_tag(ink, x, plot.rect.bottom - theme.px(11), f"x = {number(centre)}")
    if sigma:
        end, y = plot.pixel(centre + sigma, float(np.exp(-0.5)))
        ink.line(x, y, end, y, theme.ink, 1.6)
        ink.circle(end, y, 3, theme.ink)
        ink.text(end + theme.px(8), y - theme.px(3), f"σ = {number(sigma)}")


def _words(profile: Profile) -> list[str]:
    kernel = profile.kernel
    if profile.sigma and computes(kernel, RBF):
        return [
            f"γ = {number(kernel.gamma)} is a width of σ = {number(profile.sigma)}",
            "γ = 1/(2σ²), so a larger γ makes a narrower bump.",
            "At a distance of σ the similarity is down to 0.61.",
        ]
    known = profile.values[np.abs(profile.values) < 1e100]
    span = f"k runs from {number(round(known.min(), 12), 2)} to {number(known.max(), 2)}"
    if profile.centre is not None:
        flat = any(np.ptp(values) == 0 for values in (profile.values, *(values for _, values in profile.parts)))
        why_flat = "At x = 0 every dot product is 0." if flat and profile.centre == 0 else ""
        return [
            "Higher degrees grow faster" if profile.degrees else f"{span} along this line",
            "x stays put while z slides along the first axis.",
            why_flat,
        ]
    cosine = "For the linear kernel that gives the cosine." if kernel == Linear() else ""
    return [
        "Higher degrees are choosier" if profile.degrees else f"{span} as z turns",
        "x and z have length 1, and z turns away from x.",
        cosine,
    ]
