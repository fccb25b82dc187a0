"""The one place where a kernel's route is chosen."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from kernel_explorer import jit, routes
from kernel_explorer.arrays import Array

ROUTES = {
    "formula": "`evaluate`. For a sum, the matrix of values times the coefficients, a tile at a time.",
    "loop": "The formula as a compiled loop.",
    "scipy": "The formula with SciPy's distances.",
    "products": "Distances in many dimensions from a matrix product, and the rest by a compiled loop.",
    "numpy products": "Distances in many dimensions from a matrix product, and the rest by NumPy.",
    "interpolation": "A sum of wide RBF bumps from its values at a few nodes.",
    "convolution": "A sum of narrow RBF bumps at scattered points, by way of a lattice.",
    "factors": "A grid as a matrix product of one factor for each axis.",
    "spreading": "Each narrow RBF bump added only to the nodes of the grid that are near it.",
    "blurring": "Narrower RBF bumps spread on a coarse lattice, and then blurred onto the grid.",
    "sweeps": "A sum of Laplacian peaks carried from node to node of the grid.",
    "quadrants": "A sum of Laplacian peaks at scattered points, from running sums over the four quadrants.",
    "quotients": "A grid of sigmoid kernels with one division for each term and node.",
    "monomials": "A grid of a polynomial from its coefficients.",
    "weights": "A sum of linear kernels as w·x.",
    "features": "A feature map applied only once to the centres.",
    "circles": "The periodic kernel as the RBF kernel between points wound round circles.",
    "parts": "Each part of a sum, product or multiple by its own route.",
    "whole rows": "A given matrix times coefficients that are padded with zeros.",
    "sparse": "Sparse rows, such as bags of words or of neighbourhoods, in NumPy.",
    "known pairs": "The subsequence kernel only for the pairs of texts that it has not met.",
}

Blocks = Callable[[Array | slice, slice], Array]  # from rows and columns to that block of a matrix


class Route(NamedTuple):
    """One way to do one piece of work."""

    name: str  # in ROUTES
    cost: float  # a guess, in nanoseconds
    run: Callable[[], Any]
    compiled: bool = False  # it needs the compiled loops
    prepare: Callable[[], bool] | None = None  # what is too slow to check before the route wins; false rules it out
    blocks: Callable[[], Blocks] | None = None  # for a matrix whose blocks can share their preparation


_COST = attrgetter("cost")


def choose_route(formula: Route, offers: Iterable[Route]) -> Route:
    """The cheapest route that can do the work, or the forced one if that can. The formula always can."""
    candidates = sorted([formula, *offers], key=_COST)
    if forced := routes.forced().kernel:
        if forced not in ROUTES:
            raise ValueError(f"No route of the kernels is called {forced!r}. They are: {', '.join(ROUTES)}.")
        candidates.sort(key=lambda route: route.name != forced)
    if not jit.ready():
        jit.spend(max(0.0, next(route.cost for route in candidates if not route.compiled) - candidates[0].cost))
    compiled = jit.ready()
    for route in candidates:
        if (compiled or not route.compiled) and (route.prepare is None or route.prepare()):
            return route
    return formula
