"""Kernels, explicit feature maps, and the small language in which users type them."""

from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.composite import Path, Product, Scaled, Sum, parts, replace_part
from kernel_explorer.kernels.dot_product import Linear, Polynomial, Sigmoid
from kernel_explorer.kernels.graph import Graph
from kernel_explorer.kernels.radial import RBF, Laplacian
from kernel_explorer.kernels.scale import scale_gamma
from kernel_explorer.kernels.table import KERNELS

__all__ = [
    "KERNELS",
    "RBF",
    "Graph",
    "Kernel",
    "Laplacian",
    "Linear",
    "Path",
    "Polynomial",
    "Product",
    "Scaled",
    "Sigmoid",
    "Sum",
    "parts",
    "replace_part",
    "scale_gamma",
]
