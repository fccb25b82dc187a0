"""The two ways to train ridge on a polynomial's features: an equation for each feature, or for each point."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import draw_heading, draw_verdict
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.formatting import counted, number
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.kernel import count

_MOST = 10**90  # features whose cube a float can hold
_WORTH_SAYING = 1.5  # times
_LEAST_CELL = 3  # pixels


@dataclass(frozen=True)
class Equations:
    """A square, symmetric table of dot products, and the equations that it makes."""

    size: int
    length: int  # of the vectors in each dot product

    @property
    def work(self) -> float:
        """The products that fill half the table and solve it by Cholesky's method, to leading order."""
        return self.size**2 * self.length / 2 + self.size**3 / 6


@dataclass(frozen=True)
class TwoWays:
    degree: int
    primal: Equations
    dual: Equations

    @property
    def saving(self) -> float:
        return self.primal.work / self.dual.work


def compute(request: Request) -> Iterator[TwoWays]:
    counts = next(count.compute(request))
    degree = counts.degree or 1
    features = counts.counts[counts.dimension][degree - 1]
    if not counts.points:
        raise Unavailable("There are no training points.")
    if features > _MOST:
        raise Unavailable("There are too many features to draw. Lower the degree.")
    yield TwoWays(degree, Equations(features, counts.points), Equations(counts.points, counts.dimension))


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value < 1e13 else number(float(value))


def _roughly(value: float) -> str:
    rounded = float(f"{value:.2g}")
    return _amount(rounded) if rounded >= 10 else number(rounded)


def verdict(saving: float) -> str:
    if saving >= _WORTH_SAYING:
        return f"The primal takes {_roughly(saving)} times the dual's work."
    if saving <= 1 / _WORTH_SAYING:
        return f"The dual takes {_roughly(1 / saving)} times the primal's work."
    return "The two take about the same work."


def draw_two_ways(context: PaintContext, figure: TwoWays) -> None:
    ink, theme, primal, dual = context.ink, context.theme, figure.primal, figure.dual
    rect = draw_heading(
        ink,
        context.rect,
        f"Degree {figure.degree}: {_amount(primal.size)} features, {counted(dual.size, 'point')}",
        "Ridge on the monomials fills and solves one of these two tables. Both are drawn to one scale.",
        share=0.17,
    )
    rect = draw_verdict(ink, rect, verdict(figure.saving), theme.good if figure.saving >= _WORTH_SAYING else theme.ink)
    gap = theme.px(14)
    width = (rect.width - 3 * gap) / 2
    largest, most = max(primal.size, dual.size), max(primal.work, dual.work)
    ways = (("Primal", "feature", primal, theme.muted), ("Dual", "point", dual, theme.accent))
    for index, (name, row, way, tint) in enumerate(ways):
        left, top, line = rect.left + gap + index * (width + gap), rect.top + theme.px(16), theme.px(20)
        side = min(width, rect.height - 7.5 * line)
        if side <= 0:
            return
        ink.text(left, top, name, tint, 13, bold=True, room=width)
        ink.text(left, top + line, f"a row for each {row}", theme.muted, room=width)
        _draw_table(ink, left, top + 2 * line, side * way.size / largest, way.size, tint)
        foot = top + 3 * line + side
        ink.text(left, foot, f"Stores {_amount(way.size**2)} numbers", room=width)
        ink.text(left, foot + 1.5 * line, f"Work: {_roughly(way.work)} products", room=width)
        bar = Rect(left, foot + 2.2 * line, width, theme.px(12))
        ink.box(bar, theme.grid)
        ink.box(bar._replace(width=max(1, width * way.work / most)), tint)


def _draw_table(ink: Ink, left: float, top: float, side: float, size: int, tint: str) -> None:
    """Its cells are ruled where they can be seen. A table too small to see is a ringed dot."""
    ink.box(Rect(left, top, max(side, 1.5), max(side, 1.5)), tint)
    if side / size >= _LEAST_CELL:
        for offset in (side * cell / size for cell in range(1, size)):
            ink.line(left + offset, top, left + offset, top + side, ink.theme.paper, 0.5)
            ink.line(left, top + offset, left + side, top + offset, ink.theme.paper, 0.5)
    if side < ink.theme.px(8):
        ink.circle(left + side / 2, top + side / 2, 9, None, tint)
