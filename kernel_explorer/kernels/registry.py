"""Every kernel and every feature map, by name.

Menus, sliders, options, saved scenes and the contract tests all follow from them.
"""

from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.custom import Custom
from kernel_explorer.kernels.dot_product import Linear, Polynomial, Sigmoid
from kernel_explorer.kernels.graph import WeisfeilerLehman
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.kernels.maps.appending import AddGaussian, AddSquare, FormulaMap
from kernel_explorer.kernels.maps.approximating import Fourier, Nystroem
from kernel_explorer.kernels.maps.polynomial import LinearQuadratic, Powers, Quadratic, Taylor
from kernel_explorer.kernels.matern import Matern32, Matern52
from kernel_explorer.kernels.periodic import Periodic
from kernel_explorer.kernels.precomputed import Precomputed
from kernel_explorer.kernels.radial import RBF, Laplacian
from kernel_explorer.kernels.text import Subsequence, Words

KERNELS: dict[str, type[Kernel]] = {
    "linear": Linear,
    "poly": Polynomial,
    "rbf": RBF,
    "sigmoid": Sigmoid,
    "laplacian": Laplacian,
    "matern32": Matern32,
    "matern52": Matern52,
    "periodic": Periodic,
    "custom": Custom,
    "words": Words,
    "subsequence": Subsequence,
    "wl": WeisfeilerLehman,
    "precomputed": Precomputed,
}

MAPS: dict[str, type[FeatureMap]] = {
    "powers": Powers,
    "square": AddSquare,
    "gaussian": AddGaussian,
    "quadratic": Quadratic,
    "linear-quadratic": LinearQuadratic,
    "taylor": Taylor,
    "fourier": Fourier,
    "nystroem": Nystroem,
    "formula": FormulaMap,
}


def kernels_for(kind: str) -> dict[str, type[Kernel]]:
    """The kernels that compare this kind of item: vector, text, graph or matrix."""
    return {name: cls for name, cls in KERNELS.items() if cls().domain == kind}


def default_kernel_name(kind: str) -> str:
    return "rbf" if kind == "vector" else next(iter(kernels_for(kind)))
