"""The one table of kernels. Menus, sliders, options, saved scenes and the contract tests all follow from it."""

from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.dot_product import Linear, Polynomial, Sigmoid
from kernel_explorer.kernels.radial import RBF, Laplacian

KERNELS: dict[str, type[Kernel]] = {
    "linear": Linear,
    "poly": Polynomial,
    "rbf": RBF,
    "sigmoid": Sigmoid,
    "laplacian": Laplacian,
}
